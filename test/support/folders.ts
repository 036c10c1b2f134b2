/** Temporary folders of files, removed when the test file ends. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export type Files = Record<string, string | Uint8Array>;

let parent: string | undefined;

export function folderOf(files: Files = {}): string {
  if (!parent) {
    parent = realpathSync(mkdtempSync(join(tmpdir(), 'footnote-index-')));
    process.on('exit', () => rmSync(parent!, { recursive: true, force: true, maxRetries: 3 }));
  }
  return writeFiles(mkdtempSync(join(parent, 'f')), files);
}

export function writeFiles(root: string, files: Files): string {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), contents);
  }
  return root;
}
