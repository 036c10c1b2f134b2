/** The whole path on the real models, through each interface of the command line. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { chatServer, chunk, lastChunk } from '../support/chatServer.ts';
import {
  assertCitesPort,
  cliSource,
  footnote,
  jsonLines,
  kettleFiles,
  kettleQuestion,
  run,
} from '../support/commandLine.ts';
import { folderOf } from '../support/folders.ts';
import { connectMcp } from '../support/mcpClient.ts';

// Vectors are shared between workspaces, so only text that is new gets embedded.
const cwd = folderOf({ ...kettleFiles, 'serial.txt': `Built at ${Date.now()}.\n` });

before(async () => {
  const { code, stderr } = await footnote(['models', 'download']);
  assert.equal(code, 0, stderr);
});

test('indexing and asking open no network socket', { skip: process.platform !== 'linux' }, async (t) => {
  const trace = join(folderOf(), 'trace');
  // strace sees native code and child processes too.
  const traced = async (...args: string[]) => {
    const strace = ['strace', '--follow-forks', '--seccomp-bpf', '--trace=socket', '--output', trace];
    const { stdout, stderr, code } = await run([...strace, process.execPath, cliSource, ...args, '--json'], { cwd });
    assert.equal(code, 0, stderr);
    return { result: JSON.parse(stdout), sockets: readFileSync(trace, 'utf8').match(/socket\(AF_INET.*/g) ?? [] };
  };
  const index = await traced('index');
  assert.ok(index.result.embedded > 0);
  const ask = await traced('ask', kettleQuestion);
  assertCitesPort(ask.result);
  assert.deepEqual([...index.sockets, ...ask.sockets], []);

  // The same trace does see the one connection that a user can ask for.
  const url = await chatServer(t, (response) => response.end(chunk('The server listens on port 4180.') + lastChunk));
  const remote = await traced('ask', kettleQuestion, '--endpoint', url, '--endpoint-model', 'tiny');
  assert.ok(remote.sockets.length > 0);
  assert.equal(remote.result.device, new URL(url).host);
});

test('a batch answers what the workspace holds, and abstains from what it does not', async () => {
  const input = [kettleQuestion, 'How do I rotate the TLS certificate of a Kafka broker?']
    .map((question, id) => JSON.stringify({ id, question }))
    .join('\n');
  const [held, absent] = jsonLines((await footnote(['ask', '--batch', '-'], { cwd, input })).stdout);
  assertCitesPort(held);
  assert.deepEqual([absent.id, absent.outcome], [1, 'abstained']);
});

test("the guard withholds an endpoint's invention", async (t) => {
  const url = await chatServer(t, (response) => response.end(chunk('The server listens on port 9999.') + lastChunk));
  const { stdout } = await footnote(['ask', kettleQuestion, '--endpoint', url, '--endpoint-model', 'tiny'], { cwd });
  assert.match(stdout, /README\.md:/);
  assert.doesNotMatch(stdout, /9999/);
});

test('MCP answers and verifies', async (t) => {
  const { call } = await connectMcp(t, ['--dir', cwd]);
  assert.match((await call('ask', { question: kettleQuestion })).text, /4180[^]*\[1\] README\.md:/);
  const text = 'The server listens on port 4180 by default. The server listens on port 9999 by default.';
  for (const source of [undefined, kettleFiles['README.md']]) {
    assert.match(
      (await call('verify', { text, source })).text,
      /^Supported: .*4180[^]*\n(Not supported|Contradicted): .*9999/,
    );
  }
});
