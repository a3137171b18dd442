import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  resolve: { alias: { kernelgraph: fileURLToPath(new URL('../dist/index.js', import.meta.url)) } },
  server: { fs: { allow: ['.', '../dist'] } },
});
