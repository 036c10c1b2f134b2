/** Installs the command line as users do, outside the checkout and on the machine's own Node, and asks a question. */
import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { assertCitesPort, kettleFiles, kettleQuestion, repository, run } from '../support/commandLine.ts';
import { folderOf } from '../support/folders.ts';

/** Without what `npm run` adds: the checkout's Node on PATH, and its configuration. */
const env = {
  ...Object.fromEntries(
    Object.keys(process.env).flatMap((name) => (name.startsWith('npm_') ? [[name, undefined]] : [])),
  ),
  PATH: process.env
    .PATH!.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
};
const workspace = folderOf(kettleFiles);

async function succeed(cwd: string, ...command: string[]) {
  const result = await run(command, { cwd, env });
  assert.equal(result.code, 0, result.stderr);
  return result;
}

async function assertAnswers(footnote: string): Promise<void> {
  assertCitesPort(JSON.parse((await succeed(workspace, footnote, 'ask', kettleQuestion, '--json')).stdout));
}

test("from npm pack's tarball, and by keyword where the native libraries cannot load", async () => {
  const prefix = folderOf();
  await succeed(repository, 'npm', 'pack', '--pack-destination', prefix);
  await succeed(prefix, 'npm', 'install', '--global', '--prefix', prefix, `./${readdirSync(prefix)[0]}`);
  const footnote = join(prefix, 'bin/footnote');
  await assertAnswers(footnote);

  const staged = join(prefix, 'lib/node_modules/footnote/dist/node_modules');
  for (const binaries of ['onnxruntime-node/bin', 'hnswlib-node/build'])
    rmSync(join(staged, binaries), { recursive: true });
  const { stdout, stderr } = await succeed(folderOf(kettleFiles), footnote, 'search', 'limescale');
  assert.match(stdout, /^1\. README\.md/);
  assert.match(stderr, /keyword/i);
});

test('from a git URL, at the last commit', async () => {
  const project = folderOf({ 'package.json': '{}' });
  await succeed(project, 'npm', 'install', `git+${pathToFileURL(repository)}`);
  await assertAnswers(join(project, 'node_modules/.bin/footnote'));
});

test("npm start prints only results, and takes paths from the caller's folder", async () => {
  const { stdout } = await succeed(
    workspace,
    'npm',
    'start',
    '-s',
    '--prefix',
    repository,
    '--',
    'ask',
    kettleQuestion,
    '--json',
  );
  assertCitesPort(JSON.parse(stdout));
});
