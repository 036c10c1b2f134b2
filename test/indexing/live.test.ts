import assert from 'node:assert/strict';
import { mkdirSync, renameSync, rmSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderOf, writeFiles } from '../support/folders.ts';
import { builtStore, openIndex, pathsWith, until } from '../support/indexes.ts';

const root = folderOf({
  'a.md': '# A\n\nalpha',
  'docs/b.md': '# B\n\nbravo',
  '.env': 'KEY=hidden',
  'huge.txt': '',
  '.gitignore': 'private.md',
});
truncateSync(join(root, 'huge.txt'), 5 * 2 ** 20);
const home = join(root, 'footnote-home');
const index = openIndex(root, home);
const finds = (word: string) => pathsWith(index.reader(), word).join();
const hint = (...paths: string[]) => index.hint({ changed: paths.map((path) => join(root, path)) });

test('the first sync counts what it read, embedded and skipped', async () => {
  const { files, passages, embedded, skipped, bytes } = await index.sync('complete');
  assert.deepEqual([files, passages, embedded, bytes > 0], [3, 3, 3, true]);
  assert.deepEqual(
    skipped.map(({ path, reason }) => `${path}: ${reason}`),
    ['.env: may hold secrets', "footnote-home/: Footnote's own data", 'huge.txt: larger than 4 MB'],
  );
  assert.equal(index.progress().phase, 'ready');
});

test('a restart, a moved folder and a return to earlier text embed nothing', async () => {
  assert.equal((await openIndex(root, home).sync('complete')).embedded, 0);
  writeFiles(root, { 'a.md': '# A\n\nother' });
  const { embedded } = await index.sync('complete');
  assert.deepEqual([embedded, finds('alpha'), finds('other')], [4, '', 'a.md']);
  writeFiles(root, { 'a.md': '# A\n\nalpha' });
  renameSync(join(root, 'docs'), join(root, 'guide'));
  assert.equal((await index.sync('complete')).embedded, 4);
  assert.deepEqual([finds('alpha'), finds('bravo')], ['a.md', 'guide/b.md']);
});

test('hints apply saves, renamed folders and new ignore rules', async () => {
  writeFiles(root, { 'guide/c.md': 'charlie' });
  hint('guide/c.md', '.git/index', '../elsewhere.md');
  await until(() => finds('charlie') === 'guide/c.md');
  renameSync(join(root, 'guide'), join(root, 'docs'));
  hint('guide', 'docs', 'docs/c.md');
  await until(() => finds('charlie') === 'docs/c.md');
  writeFiles(root, { '.footnoteignore': 'c.md' });
  hint('.footnoteignore');
  await until(() => finds('charlie') === '');
  assert.ok(
    index.report().skipped.some(({ path, reason }) => path === 'docs/c.md' && reason.includes('.footnoteignore')),
  );
});

test('refresh notices what no hint told of, even at the same size and time', async () => {
  const file = { root, path: 'a.md' };
  utimesSync(join(root, 'a.md'), 1000, 1000);
  assert.equal(await index.refresh([file, file]), false);
  writeFiles(root, { 'a.md': '# A\n\ndelta' });
  utimesSync(join(root, 'a.md'), 1000, 1000);
  assert.deepEqual([await index.refresh([file]), finds('delta')], [true, 'a.md']);
  rmSync(join(root, 'a.md'));
  mkdirSync(join(root, 'a.md'));
  assert.deepEqual([await index.refresh([file]), finds('delta')], [true, '']);
});

test('one gate guards documents, attachments and buffers', async () => {
  writeFiles(root, {
    'private.md': 'mine',
    'key.txt': `-----BEGIN ${'PRIVATE'} KEY-----\nabc`,
    'new.md': 'one\r\ntwo',
  });
  const barred = [
    ...['.env', 'private.md', 'key.txt', 'huge.txt', '../x.md'].map((path) => ({ root, path })),
    { root: folderOf({ 'x.md': 'x' }), path: 'x.md' },
  ];
  const allowed = ['new.md', 'docs/b.md'].map((path) => ({ root, path }));
  assert.deepEqual(await index.admit([...barred, ...allowed]), allowed);
  for (const file of barred) await assert.rejects(index.readDocument(file), { code: 'bad-input' });
  assert.equal(await index.readDocument(allowed[0]!), 'one\ntwo');
  assert.equal(await index.splitBuffer(barred[1]!, 'mine'), undefined);
  assert.equal(await index.splitBuffer(allowed[0]!, 'a\0\0\0b'), undefined);
  for (const text of ['# B\n\nbravo', '# B\n\nunsaved'])
    assert.equal((await index.splitBuffer(allowed[1]!, text))?.[0]?.text, text);
});

test('pause, resume, clear and rebuild', async () => {
  await index.control('pause');
  writeFiles(root, { 'e.md': 'echo' });
  await index.sync('complete');
  assert.deepEqual([index.progress().phase, finds('echo')], ['paused', '']);
  await index.control('resume');
  await until(() => finds('echo') === 'e.md');
  await index.control('clear');
  assert.equal((await index.sync('complete')).passages, 0);
  await index.control('rebuild');
  await until(() => finds('echo') === 'e.md' && index.progress().phase === 'ready');
});

test('a worktree reuses the vectors of another, and a new exclusion removes its files', async () => {
  const [files, shared] = [{ 'a.md': 'alpha', 'b.md': 'bravo' }, folderOf()];
  const [first, second] = [folderOf(files), folderOf(files)];
  await builtStore(first, shared);
  const store = await builtStore(second, shared);
  assert.ok(store.vectorOf(store.searchWords(['alpha'], 1)[0]!.id));
  const narrowed = openIndex(first, shared, { settings: { exclude: ['b.md'], includeFolders: [] } });
  assert.deepEqual(pathsWith(narrowed.reader(), 'bravo'), [], 'hidden even before it is removed');
  assert.deepEqual([(await narrowed.sync('complete')).files, pathsWith(narrowed.reader(), 'bravo')], [1, []]);
  const third = openIndex(folderOf(files), shared);
  assert.deepEqual([(await third.sync('complete')).embedded, third.progress().passagesToEmbed], [0, 0]);
});

test('a root inside another is indexed once', async () => {
  const outer = folderOf({ 'inner/a.md': 'alpha' });
  assert.deepEqual(pathsWith(await builtStore([outer, join(outer, 'inner')]), 'alpha'), ['a.md']);
});
