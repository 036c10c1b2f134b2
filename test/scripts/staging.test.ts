import assert from 'node:assert/strict';
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { stagedPackages, stagePackages } from '../../scripts/staging.ts';
import { folderOf, writeFiles } from '../support/folders.ts';

test('only the listed packages stay staged, whatever an earlier build left', (t) => {
  t.mock.method(console, 'error', () => {});
  const manifests = stagedPackages.map((name) => `node_modules/${name}/package.json`);
  const root = folderOf(Object.fromEntries(manifests.map((path) => [path, '{}'])));
  stagePackages(root);
  writeFiles(root, { 'dist/node_modules/old/package.json': '{}', 'dist/node_modules/@vscode/old/package.json': '{}' });
  stagePackages(root);
  assert.deepEqual(
    globSync('**/package.json', { cwd: join(root, 'dist') }).sort(),
    manifests.map((path) => join(path)).sort(),
  );
});
