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
    files: ['*.js', 'www/*.js', 'scripts/**', 'tests/{install,node}/**', 'tests/playground/**'],
    ignores: ['scripts/page/**'],
    languageOptions: { globals: globals.node },
  },
  {
    files: ['bench/**', 'scripts/page/**', 'tests/browser/**', 'tests/random/**'],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ['tests/browser/**'],
    languageOptions: { globals: { ...globals.mocha, testOptions: 'readonly' } },
  },
);
