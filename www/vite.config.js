import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { manual } from './manual/plugin.js';

export default defineConfig({
  base: './',
  plugins: [manual()],
  resolve: { alias: { kernelgraph: fileURLToPath(new URL('../dist/index.js', import.meta.url)) } },
  server: { fs: { allow: ['.', '../dist', '../node_modules', '../bench', '../scripts'] } },
  worker: { format: 'es' },
  build: {
    // The components are one chunk, as all are on the first screen.
    chunkSizeWarningLimit: 1500,
    // Every browser with WebGPU preloads modules, and the pages would share this as one more file to fetch.
    modulePreload: { polyfill: false },
    // React libraries mark modules with "use client", which means nothing without a server.
    rolldownOptions: {
      input: ['index.html', 'suite.html'].map((page) => fileURLToPath(new URL(page, import.meta.url))),
      onLog: (level, log, print) => log.code === 'MODULE_LEVEL_DIRECTIVE' || print(level, log),
    },
  },
});
