import { fileURLToPath } from 'node:url';
import { build } from 'vite';

/** Builds the playground into `outDir`, on the package in the folder `kernelgraph`, and leaves other files there. */
export const buildPlayground = (kernelgraph, outDir, { minify = true } = {}) =>
  build({
    root: fileURLToPath(new URL('.', import.meta.url)),
    logLevel: 'warn',
    resolve: { alias: { kernelgraph } },
    build: { outDir, minify, emptyOutDir: false },
  });
