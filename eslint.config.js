import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  globalIgnores(['.*/', '**/dist/', 'js/wasm/', 'target/']),
  js.configs.recommended,
  {
    files: ['**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  {
    // Classes take on members that exist only for TypeScript: see js/argument-types.ts.
    files: ['js/buffer.ts', 'js/call.ts'],
    rules: {
      '@typescript-eslint/no-empty-object-type': 'off',
      '@typescript-eslint/no-unsafe-declaration-merging': 'off',
    },
  },
  {
    files: [
      '*.js',
      'www/*.js',
      'www/manual/*.js',
      'cli/**',
      'scripts/**',
      'tests/{install,node}/**',
      'tests/playground/**',
    ],
    ignores: ['scripts/page/**'],
    languageOptions: { globals: globals.node },
  },
  {
    files: ['bench/**', 'scripts/page/**', 'tests/browser/**', 'tests/random/**', 'www/suite/**'],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ['tests/browser/**'],
    languageOptions: { globals: { ...globals.mocha, testOptions: 'readonly' } },
  },
);
