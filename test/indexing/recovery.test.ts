import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { collectAbandoned, dayMs, indexFolder, markUsed } from '../../src/store/layout.ts';
import { tryLock } from '../../src/store/lock.ts';
import { VectorStore } from '../../src/store/vectorStore.ts';
import { folderOf, writeFiles } from '../support/folders.ts';
import { answersOf, builtStore, openIndex, pathsWith, sections, until } from '../support/indexes.ts';
import { wordVector } from '../support/wordVectors.ts';

const words = ['topic', 'w3', 'alpha'];
const root = folderOf({ 'a.md': `# Alpha\n\nalpha first\n\n${sections(60)}` });
const fresh = await answersOf(await builtStore(root), words);
const indexingProcess = join(import.meta.dirname, '../support/indexingProcess.ts');

async function builtHome(folder = root): Promise<string> {
  const home = folderOf();
  (await builtStore(folder, home)).close();
  return home;
}

function damage(home: string, pattern: RegExp, change: (bytes: Buffer) => Buffer): void {
  const names = readdirSync(home, { recursive: true, encoding: 'utf8' }).filter((name) => pattern.test(name));
  assert.ok(names.length > 0);
  for (const name of names) writeFileSync(join(home, name), change(readFileSync(join(home, name))));
}

test('after any damage to its files, the index returns what a fresh one does', async () => {
  const home = await builtHome();
  const steps: [RegExp, (bytes: Buffer) => Buffer][] = [
    [/\.hnsw$/, (bytes) => bytes.fill(0xa7, 500, 4000)],
    [/indexes.*sqlite$/, (bytes) => bytes.fill(0xa7, bytes.length / 2)],
    [/vectors.*sqlite$/, (bytes) => bytes.fill(0, bytes.length - 2000)],
    [/(sqlite|lock|hnsw|seal)$/, () => Buffer.alloc(5000, 'junk')],
  ];
  for (const [pattern, change] of steps) {
    damage(home, pattern, change);
    const index = openIndex(root, home);
    await index.sync('complete');
    assert.deepEqual(await answersOf(index.reader(), words), fresh, pattern.source);
    await index.close();
  }
});

test('damage that a search meets is reported once, and repaired', async () => {
  const home = await builtHome();
  damage(home, /indexes.*sqlite$/, (bytes) =>
    bytes.fill('x', bytes.indexOf('alpha first'), bytes.indexOf('alpha first') + 3),
  );
  const index = openIndex(root, home);
  assert.throws(() => pathsWith(index.reader(), 'first'), { code: 'damaged' });
  await until(() => pathsWith(index.reader(), 'first').length > 0);
});

test('a file that hangs or crashes its parser is skipped, and not tried again', async () => {
  const [folder, home] = [
    folderOf({ 'a.md': 'alpha', 'crashes.md': 'x', 'hangs.md': '7 bytes', 'z.md': 'zulu' }),
    folderOf(),
  ];
  const index = openIndex(folder, home);
  index.useEncoder(undefined);
  const report = await index.sync('keywords');
  assert.deepEqual([report.files, ...report.skipped.map(({ path }) => path)], [2, 'crashes.md', 'hangs.md']);
  assert.match(report.skipped[0]!.reason, /parser/);
  await index.close();
  const restarted = openIndex(folder, home, { workerPath: join(folder, 'no-worker.js') });
  restarted.useEncoder(undefined);
  assert.deepEqual((await restarted.sync('keywords')).skipped, report.skipped);

  writeFiles(folder, { 'b.md': 'bravo' });
  await assert.rejects(restarted.sync('keywords'), /could not start/);
  assert.equal(restarted.report().skipped.length, 2, 'a worker that cannot start is no fault of the file');
  writeFiles(folder, { 'a.md': 'changed' });
  assert.equal(await restarted.refresh([{ root: folder, path: 'a.md' }]), true);
  assert.deepEqual(pathsWith(restarted.reader(), 'alpha'), [], 'what cannot be brought up to date is not shown');
});

test('a full disk gives a clear error, and loses nothing', { skip: process.platform === 'win32' }, async () => {
  const folder = folderOf({ 'a.md': 'alpha' });
  const home = await builtHome(folder);
  writeFiles(folder, { 'large.txt': Array.from({ length: 30_000 }, (_, at) => `line${at} of text`).join('\n') });
  const args = ['-c', 'ulimit -f 500 && exec "$@"', 'bash', process.execPath, indexingProcess, folder, home, 'alpha'];
  const { failure, phase, keywords } = JSON.parse(execFileSync('bash', args, { encoding: 'utf8' }));
  assert.deepEqual([failure.code, phase, keywords], ['disk-full', 'failed', 1]);
  assert.match(failure.message, /Free some space/);
  rmSync(join(folder, 'large.txt'));
  assert.equal((await openIndex(folder, home).sync('complete')).files, 1);
});

test('without the native addon, vectors are searched exactly', async () => {
  const output = execFileSync(process.execPath, ['--no-addons', indexingProcess, root, await builtHome(), 'topic'], {
    encoding: 'utf8',
  });
  assert.deepEqual(JSON.parse(output), { phase: 'ready', keywords: 3, nearest: 3, hasAddon: false });
});

test('windows on one folder share the work, and follow a rebuild', async () => {
  const home = folderOf();
  const windows = [openIndex(root, home), openIndex(root, home), openIndex(root, home)];
  const reports = await Promise.all(windows.map((index) => index.sync('complete')));
  assert.equal(
    reports.reduce((sum, { embedded }) => sum + embedded, 0),
    61,
  );
  await windows[0]!.control('rebuild');
  await windows[0]!.control('pause');
  for (const index of windows.slice(1)) {
    await index.sync('complete');
    assert.deepEqual(await answersOf(index.reader(), words), fresh);
  }
});

test('a lock has one holder', () => {
  const file = join(folderOf(), 'a.lock');
  const release = tryLock(file)!;
  assert.equal(tryLock(file), undefined);
  release();
  tryLock(file)!();
});

test('abandoned indexes and unused vectors are collected', async (context) => {
  const home = folderOf();
  const idle = (folder: string, days: number) => {
    const stored = writeFiles(indexFolder(home, [folder]), { '1/data.sqlite': '' });
    markUsed(stored, [folder]);
    utimesSync(join(stored, 'last-used'), new Date(), new Date(Date.now() - days * dayMs));
    return stored;
  };
  const folders = [idle(folderOf(), 20), idle(folderOf(), 40), idle(join(home, 'gone'), 2)];
  collectAbandoned(home);
  assert.deepEqual(folders.map(existsSync), [true, false, false]);

  const store = await builtStore(folderOf({ 'a.md': 'alpha' }), home);
  const vectors = new VectorStore(home, 'words');
  vectors.put([{ input: 'old', vector: await wordVector('old') }]);
  context.mock.timers.enable({ apis: ['Date'], now: Date.now() + 40 * dayMs });
  Array.from(store.vectors!.links.tidy());
  assert.equal(vectors.get('old'), undefined);
  assert.ok(store.vectorOf(store.searchWords(['alpha'], 1)[0]!.id));
  vectors.close();
});
