import javascript from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const IN_BROWSER = ['abe/report/templates/*.js', 'abe/ui/static/*.js', 'abe/demo/static/*.js'];

export default defineConfig(
  globalIgnores(['abe/page/bundle.js', '.*/', 'abe-output/', 'benchmarks/installed/', 'build/', 'dist/', 'logs/', 'reports/']),
  javascript.configs.recommended,
  {
    files: ['abe/page/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked, typescript.configs.strict],
    languageOptions: { parserOptions: { project: 'tsconfig.json', tsconfigRootDir: import.meta.dirname } },
    // Keeping a browser's method apart from its object is what the wrappers are for.
    rules: { '@typescript-eslint/unbound-method': 'off' },
  },
  {
    files: IN_BROWSER,
    languageOptions: { sourceType: 'script', globals: globals.browser },
    // The window has many old names, such as `find`, that a script may well use for itself.
    rules: { 'no-redeclare': ['error', { builtinGlobals: false }] },
  },
  { files: ['**/*.{js,mjs}'], ignores: IN_BROWSER, languageOptions: { globals: globals.node } },
);
