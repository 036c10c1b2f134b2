/** The command line from the outside. Its model source is an empty folder, so every download fails. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { chatServer } from '../support/chatServer.ts';
import { cliSource, footnote, jsonLines, kettleFiles } from '../support/commandLine.ts';
import { folderOf } from '../support/folders.ts';

const cwd = folderOf({ ...kettleFiles, 'alarm.txt': 'The whistle \x1b[2J\x1b]0;title\x07 is \u009b31m loud.\n' });
const env = { FOOTNOTE_HOME: folderOf(), FOOTNOTE_MODEL_SOURCE: folderOf() };
const cli = (...args: string[]) => footnote(args, { cwd, env });

test('when the download fails, index and search work by keyword and say why', async () => {
  const index = await cli('index', '--json');
  assert.equal(index.code, 0);
  assert.partialDeepStrictEqual(jsonLines(index.stdout), [{ files: 3, embedded: 0, skipped: [] }]);
  assert.match(index.stderr, /Downloading \d+(\.\d)? [MG]B[^]*keyword only/);

  appendFileSync(join(cwd, 'README.md'), '\n## Cosy\n\nKnit a cosy for it.\n');
  const search = await cli('search', 'knit a cosy', '--json', '--top', '1');
  const [{ results, ms }] = jsonLines(search.stdout);
  assert.deepEqual([results.length, results[0].path, results[0].endLine, typeof ms], [1, 'README.md', 15, 'number']);

  assert.partialDeepStrictEqual(jsonLines((await cli('status', '--json')).stdout), [
    { files: 3, models: { state: 'missing' } },
  ]);
});

test("a file's control characters do not reach the terminal", async () => {
  const { stdout } = await cli('search', 'whistle', '--no-download');
  assert.match(stdout, /^1\. alarm\.txt:1\n.*whistle.*loud/);
  assert.doesNotMatch(stdout, /(?!\n)\p{Cc}/u);
});

test('asking without models fails, with an error object under --json', async () => {
  const { code, stdout, stderr } = await cli('ask', 'Which port?', '--json', '--no-download');
  assert.equal(code, 1);
  assert.equal(jsonLines(stdout)[0].error.code, 'models-missing');
  assert.match(stderr, /footnote models download/);
});

test('a bad batch line gets an error object, and the rest go on', async () => {
  const lines = [
    '{"id":1,"question":"limescale"}',
    '',
    '{"id":',
    '{"id":"b","question":7}',
    '[]',
    '{"id":0,"question":"boilWater","history":null}',
  ];
  const { code, stdout } = await footnote(['search', '--batch', '-'], {
    cwd,
    env,
    input: `\ufeff${lines.join('\r\n')}\r\n`,
  });
  const summary = jsonLines(stdout).map(({ id, line, error, results }) => [id, line, error?.code ?? results[0].path]);
  assert.deepEqual(summary, [
    [1, undefined, 'README.md'],
    [null, 3, 'bad-input'],
    ['b', 4, 'bad-input'],
    [null, 5, 'bad-input'],
    [0, undefined, 'src/boil.js'],
  ]);
  assert.equal(code, 1);
});

test('bad usage is refused with exit code 2 before anything is downloaded', async () => {
  const cases: [string[], RegExp][] = [
    [['ask'], /Give either the question/],
    [['ask', ' '], /question is empty/],
    [['search', 'x'.repeat(100_000)], /longer than 8000/],
    [['search', 'x', '--top', '0'], /whole number/],
    [['search', 'x', '--dir', 'README.md'], /not a folder/],
    [['search', 'x', '--include-folder', 'scr'], /scr is not there/],
    [['verify', '--batch', 'absent.jsonl'], /Cannot read the batch file/],
    [['ask', 'x', '--endpoint-model', 'tiny'], /together/],
  ];
  for (const [args, message] of cases) {
    const { code, stdout, stderr } = await cli(...args);
    assert.deepEqual([code, stdout], [2, '']);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /Downloading/);
  }
});

test('models lists what is missing', async () => {
  assert.match((await cli('models')).stdout, /MB {2}missing {2}.*generator/);
});

function start(...args: string[]) {
  const child = spawn(process.execPath, [cliSource, ...args], { cwd, env: { ...process.env, ...env } });
  return { child, ended: Promise.all([once(child, 'close'), text(child.stderr)]) };
}

test('a closed pipe ends the run quietly', async () => {
  const { child, ended } = start('search', '--batch', '-', '--no-download');
  child.stdout.destroy();
  child.stdin.end('{"question":"port"}\n'.repeat(50));
  const [[code], stderr] = await ended;
  assert.equal(code, 0);
  assert.doesNotMatch(stderr, /EPIPE|Error|Cancelled/);
});

test('Ctrl-C during a download exits with 130', { skip: process.platform === 'win32' }, async (t) => {
  const mirror = await chatServer(t, () => child.kill('SIGINT'));
  const { child, ended } = start('index', '--model-source', mirror);
  const [[code], stderr] = await ended;
  assert.equal(code, 130);
  assert.match(stderr, /^Downloading [^\n]*\n(Downloading models[^\n]*\n)*$/);
});
