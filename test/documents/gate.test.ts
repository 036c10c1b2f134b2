import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { openGate, type GateSettings } from '../../src/documents/gate.ts';
import { folderOf, writeFiles } from '../support/folders.ts';

const named = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, 'text']));
const admitted = (root: string, settings?: GateSettings) =>
  [...openGate(root, settings).list()].flatMap(({ path, reason }) => (reason ? [] : path));
const reasons = (root: string, settings?: GateSettings) =>
  Object.fromEntries(
    [...openGate(root, settings).list()].flatMap(({ path, reason }) => (reason ? [[path, reason]] : [])),
  );

test('nested ignore files agree with git, in the listing and for single paths', () => {
  const folders = ['', 'a/', 'b/', 'a/b/', 'a/b/c d/', 'b/a/'];
  const paths = folders.flatMap((folder) => ['x.md', 'y.log', 'é.txt'].map((name) => folder + name));
  const root = folderOf(named(...paths));
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, encoding: 'utf8' });
  git('init', '-q');
  const patterns = [
    '*',
    '*/',
    'a',
    'b/',
    '/b',
    'a/b',
    'a/*',
    'b/**',
    '**/x.md',
    '*.log',
    '/x.md',
    'c d',
    '[xy].*',
    'é.txt',
    '# a',
  ];
  const rules = fc.array(
    fc.tuple(fc.constantFrom('', '!'), fc.constantFrom(...patterns)).map((rule) => rule.join('')),
    { maxLength: 3 },
  );
  const ignoreFiles = ['.git/info/exclude', '.gitignore', 'a/.gitignore', 'a/b/.gitignore'];
  const property = fc.property(fc.tuple(...ignoreFiles.map(() => rules)), (chosen) => {
    writeFiles(root, Object.fromEntries(ignoreFiles.map((path, at) => [path, chosen[at]!.join('\r\n')])));
    const expected = git('ls-files', '-z', '--others', '--exclude-standard').split('\0').filter(Boolean);
    assert.deepEqual(admitted(root).sort(), expected.sort());
    const gate = openGate(root);
    for (const path of paths) assert.equal(gate.reasonAgainst(path) === undefined, expected.includes(path), path);
  });
  fc.assert(property, { seed: 7, numRuns: 80 });
});

test("a repository's rules reach a root inside it, unless they ignore that root", () => {
  const top = folderOf({
    '.git/HEAD': '',
    '.gitignore': '*.log\nscratch/',
    ...named('app/a.md', 'app/b.log', 'scratch/c.md'),
  });
  assert.deepEqual(admitted(join(top, 'app')), ['a.md']);
  assert.deepEqual(admitted(join(top, 'scratch')), ['c.md']);
});

test('everything left out has a reason', () => {
  const deep = `${'d/'.repeat(65)}`;
  const root = folderOf({
    '.gitignore': 'build/\nnotes.md',
    'docs/.footnoteignore': 'draft.md\n!notes.md',
    '.footnoteignore': '!.env',
    ...named(
      'build/a.js',
      'docs/draft.md',
      'docs/notes.md',
      'node_modules/a/i.js',
      '.env',
      '.env.example',
      'a.pem',
      'yarn.lock',
    ),
    ...named('a.png', 'a.min.js', 'env/pyvenv.cfg', 'old/a.md', 'x.tmp', `${deep}a.md`),
  });
  assert.deepEqual(reasons(root, { exclude: ['**/old/**', '**/*.{tmp,bak}'] }), {
    '.env': 'may hold secrets',
    'a.min.js': 'minified or generated',
    'a.pem': 'may hold secrets',
    'a.png': 'binary file',
    'build/': 'ignored by .gitignore',
    [deep]: 'nested more than 64 folders deep',
    'docs/draft.md': 'ignored by docs/.footnoteignore',
    'docs/notes.md': 'ignored by .gitignore',
    'env/': 'installed dependencies',
    'node_modules/': 'installed dependencies',
    'old/': 'excluded in the settings',
    'x.tmp': 'excluded in the settings',
    'yarn.lock': 'lock file',
  });
});

test('only the chosen folders are listed', () => {
  const root = folderOf(named('a.md', 'packages/one/a.md', 'packages/one-more/a.md'));
  assert.deepEqual(admitted(root, { includeFolders: [join(root, 'packages/one')] }), ['packages/one/a.md']);
});

test('a link is read only if it leads to a file that may be read', () => {
  const outside = folderOf(named('private.md'));
  const root = folderOf(named('a.md', '.env'));
  const links = {
    'alias.md': 'a.md',
    'env.md': '.env',
    'out.md': join(outside, 'private.md'),
    out: outside,
    loop: '.',
    'gone.md': 'none',
    self: 'self',
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  assert.deepEqual(admitted(root), ['a.md', 'alias.md']);
  assert.match(reasons(root)['out.md']!, /outside/);
  for (const path of [
    'out/private.md',
    'loop/a.md',
    '../private.md',
    'x/../.env',
    join(outside, 'private.md'),
    '.git/config',
    '',
  ]) {
    assert.ok(openGate(root).reasonAgainst(path), path);
  }
});

test('globs are read as the editor reads them', () => {
  const root = folderOf(named('app/(admin)/a.md', 'app/admin/a.md', 'app/Copy (1).md', 'b.md', 'b.sd'));
  const exclude = ['**/(admin)/**', '**/Copy (1).md', '*.[!m]d'];
  assert.deepEqual(admitted(root, { exclude }), ['app/admin/a.md', 'b.md']);
});

test('a glob with a condition leaves out only the files that have that sibling', () => {
  const root = folderOf(named('src/a.js', 'src/a.ts', 'src/b.js', 'b.ts'));
  const excludeByRoot = { [root]: [{ glob: '**/*.js', when: '$(basename).ts' }] };
  assert.deepEqual(admitted(root, { excludeByRoot }), ['b.ts', 'src/a.ts', 'src/b.js']);
});

test("a folder opened through a link keeps its repository's ignore files", () => {
  const repository = folderOf({ '.gitignore': 'private.md', ...named('.git/HEAD', 'app/a.md', 'app/private.md') });
  const link = join(folderOf(), 'app');
  symlinkSync(join(repository, 'app'), link);
  assert.deepEqual(admitted(link), ['a.md']);
});

test('backups and variants of secret files are left out', () => {
  const secrets = ['.env~', '.env_prod', 'prod.tfvars.json', 'kubeconfig', '.vault-token', 'client_secret_1.json'];
  assert.deepEqual(admitted(folderOf(named(...secrets, '.environment.md', 'kubeconfig.md'))), [
    '.environment.md',
    'kubeconfig.md',
  ]);
});
