// Bundles the pages that tests and benchmarks run in, and the drivers that open them on another machine.
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as esbuild from 'esbuild';
import { WASM_FILE } from './build.js';
import { announce } from './main.js';
import { packageIn, projectWithPackage } from './package.js';
import { root, temporaryFolder } from './paths.js';

/** The command-line options of `runOrBundle`. */
export const siteOptions = { dist: { type: 'boolean' }, bundle: { type: 'string' } };

const PAGE = `<!doctype html>
<meta charset="utf-8" />
<link rel="icon" href="data:," />
<title>kernelgraph</title>
<body></body>`;

// Without this, the name would resolve to this checkout, which is also called kernelgraph.
const resolvePackageFrom = (project) => ({
  name: 'installed-package',
  setup(build) {
    build.onResolve({ filter: /^kernelgraph($|\/)/ }, ({ path, kind, resolveDir }) =>
      resolveDir === project ? undefined : build.resolve(path, { kind, resolveDir: project }),
    );
  },
});

async function buildSite(site, pageSource, project) {
  rmSync(site, { recursive: true, force: true });
  await esbuild.build({
    stdin: { contents: pageSource, resolveDir: root },
    outdir: site,
    entryNames: 'page',
    bundle: true,
    splitting: true,
    format: 'esm',
    target: 'es2022',
    tsconfigRaw: {},
    loader: { '.wgsl': 'text' },
    plugins: [resolvePackageFrom(project)],
    logLevel: 'error',
  });
  cpSync(join(packageIn(project), 'dist', WASM_FILE), join(site, WASM_FILE));
  writeFileSync(join(site, 'index.html'), PAGE);
}

/** Writes the driver called `name` into `folder`, as one file that runs on the site beside it. */
export async function bundleDriver(name, folder) {
  const contents = `
    import { fileURLToPath } from 'node:url';
    import { drive, parseOptions } from './scripts/drivers/${name}.js';
    import { main } from './scripts/lib/main.js';
    const site = fileURLToPath(new URL('${name}-site', import.meta.url));
    await main(() => drive(site, parseOptions({ gpuByDefault: true })));`;
  await esbuild.build({
    stdin: { contents, resolveDir: root },
    outfile: join(folder, `${name}.mjs`),
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    // Some of puppeteer's dependencies are CommonJS, and require Node.js's own modules.
    banner: {
      js: `import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);`,
    },
    logLevel: 'error',
  });
  announce(`Run it anywhere with: node ${join(folder, `${name}.mjs`)}`);
}

/**
 * Builds a site whose page.js is `pageSource`, and calls `drive` on it. With `options.bundle` it writes the site
 * and the driver called `name` into that folder instead. Each of `subsites` is a `folder` of the site, with a
 * `pageSource` of its own and the package of its own `project`.
 */
export async function runOrBundle({ name, pageSource, subsites = [], drive, options }) {
  const folder = options.bundle ? resolve(options.bundle) : temporaryFolder();
  const site = join(folder, `${name}-site`);
  await buildSite(site, pageSource, projectWithPackage(options));
  for (const subsite of subsites)
    await buildSite(join(site, subsite.folder), subsite.pageSource, subsite.project);
  if (!options.bundle) return drive(site, options);
  await bundleDriver(name, folder);
}
