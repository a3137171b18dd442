import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { promisify } from 'node:util';
import * as vite from 'vite';
import webpack from 'webpack';
import { packTarball } from '../../scripts/lib/package.js';
import { BrowserTab } from '../../scripts/lib/tab.js';
import { assertClaims } from '../node/support/snippets.js';
import { appWith, CLAIM_COUNT } from './app.js';

describe('from the tarball', { timeout: 600_000 }, () => {
  const app = appWith(packTarball());
  const forVite = { root: app, logLevel: 'warn' };
  const anyPort = { host: '127.0.0.1', port: 0 };
  let tab;
  before(async () => (tab = await BrowserTab.open(app, { browser: 'chromium', gpu: false, log() {} })));
  after(() => tab?.close());

  /** `address` is whole, or a path among the project's files. */
  async function expectExampleAt(address) {
    const page = await tab.page.browser().newPage();
    const reported = await new Promise((resolve, reject) => {
      page.on('pageerror', reject);
      page.on('response', (response) => {
        if (response.status() >= 400 && !response.url().endsWith('.ico'))
          reject(new Error(`${response.url()} gave ${response.status()}`));
      });
      page
        .exposeFunction('report', resolve)
        .then(() => page.goto(new URL(address, tab.page.url()).href))
        .catch(reject);
    }).finally(() => page.close());
    for (const claims of [reported.page, reported.worker]) {
      assert.equal(claims.length, CLAIM_COUNT);
      assertClaims(claims);
    }
  }

  describe("the README's example runs in a page and in a worker", () => {
    it('with no bundler', () => expectExampleAt('/plain/'));

    it("on Vite's development server", async (context) => {
      const server = await vite.createServer({ ...forVite, server: anyPort });
      context.after(() => server.close());
      await server.listen();
      await expectExampleAt(server.resolvedUrls.local[0]);
    });

    it('built by Vite', async (context) => {
      await vite.build(forVite);
      const server = await vite.preview({ ...forVite, preview: anyPort });
      context.after(() => server.close());
      await expectExampleAt(server.resolvedUrls.local[0]);
    });

    it('built by webpack', async () => {
      // These are its defaults when it runs in that folder.
      const stats = await promisify(webpack)({
        mode: 'production',
        context: app,
        output: { path: join(app, 'dist') },
      });
      assert.ok(!stats.hasErrors(), stats.toString('errors-only'));
      await expectExampleAt('/webpack.html');
    });
  });

  it("Vite's server rendering imports the package, and init refuses by name", async () => {
    const { module } = await vite.runnerImport('/src/server.js', forVite);
    await assert.rejects(module.init(), { name: 'KernelGraphError', code: 'no-webgpu' });
  });
});
