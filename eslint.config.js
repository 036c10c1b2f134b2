import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** Imports point down this list only. */
const layers = ['client', 'engine', 'answer', 'retrieval', 'indexing', 'store', 'documents', 'inference', 'protocol'];
const shells = ['extension', 'cli'];

function mayImport(folder, allowed) {
  const barred = [...shells, ...layers].filter((layer) => !allowed.includes(layer));
  const patterns = [
    { regex: `(^\\.\\.|/src)/(${barred.join('|')})/`, message: 'See the layers in docs/architecture.md.' },
  ];
  const paths = allowed.includes('extension') ? [] : ['vscode'];
  return { files: [`${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns, paths }] } };
}

export default defineConfig(
  globalIgnores(['dist', '.cache', '**/.venv', 'test/fixtures']),
  js.configs.recommended,
  tseslint.configs.strict,
  {
    rules: {
      eqeqeq: 'error',
      // Numeric loops index within bounds that the type checker cannot see.
      '@typescript-eslint/no-non-null-assertion': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['src/**', 'webview/**'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
    },
  },
  ...shells.map((shell) => mayImport(`src/${shell}`, [shell, 'client', 'protocol'])),
  ...layers.map((layer, depth) =>
    mayImport(`src/${layer}`, layer === 'client' ? ['client', 'protocol'] : layers.slice(depth)),
  ),
  mayImport('webview', ['protocol']),
);
