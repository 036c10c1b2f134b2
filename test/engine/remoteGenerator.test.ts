import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { remoteWriter } from '../../src/answer/remoteWriter.ts';
import { defaultSettings } from '../../src/protocol/settings.ts';
import { chatServer, chunk, lastChunk } from '../support/chatServer.ts';

const prompt = { excerpts: [], earlier: [], question: 'Which port?', answerSoFar: '' };

function write(url: string, { silenceMs = 30_000, signal = new AbortController().signal } = {}) {
  const remote = { kind: 'endpoint' as const, url, model: 'tiny', apiKey: 'key-for-tests' };
  return remoteWriter(remote, defaultSettings, undefined, silenceMs).write(prompt, signal);
}

async function reply(...args: Parameters<typeof write>): Promise<string> {
  return (await Array.fromAsync(write(...args), ({ text }) => text)).join('');
}

test('sends the model, the key and the question, and reads a stream split anywhere', async (t) => {
  const seen: { path?: string; key?: string; body?: { model: string; messages: unknown } } = {};
  const url = await chatServer(t, async (response, request) => {
    Object.assign(seen, { path: request.url, key: request.headers.authorization, body: await json(request) });
    for (const byte of Buffer.from(`: keep-alive\r\n\r\n${chunk('Port ')}${chunk('4180 ☕')}${lastChunk}`)) {
      response.write(Buffer.of(byte));
    }
    response.end();
  });
  assert.equal(await reply(`${url}/`), 'Port 4180 ☕');
  assert.deepEqual([seen.path, seen.key, seen.body?.model], ['/v1/chat/completions', 'Bearer key-for-tests', 'tiny']);
  assert.match(JSON.stringify(seen.body?.messages), /Which port\?/);
});

const failures: [name: string, respond: (response: ServerResponse) => unknown, message: RegExp][] = [
  ['an error status', (response) => response.writeHead(404).end('no such model'), /404: no such model/],
  [
    'an error in the stream',
    (response) => response.end('data: {"error":{"message":"out of memory"}}\n\n'),
    /out of memory/,
  ],
  ['a stream that ends early', (response) => response.end(chunk('The port is')), /cut its reply off/],
  ['a dropped connection', (response) => response.write(chunk('The'), () => response.destroy()), /cut its reply off/],
  ['a page that is not a stream', (response) => response.end('<html>Sign in</html>'), /cut its reply off/],
  ['a redirect', (response) => response.writeHead(307, { location: '/elsewhere' }).end(), /could not be reached/],
];
for (const [name, respond, message] of failures) {
  test(`fails clearly on ${name}`, async (t) => {
    await assert.rejects(reply(await chatServer(t, respond)), { code: 'network', message });
  });
}

test('times out on a server that falls silent, before or during its reply', async (t) => {
  for (const respond of [() => {}, (response: ServerResponse) => response.write(chunk('The'))]) {
    await assert.rejects(reply(await chatServer(t, respond), { silenceMs: 100 }), {
      code: 'network',
      message: /timed out/,
    });
  }
});

test('hangs up when it is stopped', async (t) => {
  const stop = new AbortController();
  let hungUp: Promise<unknown> | undefined;
  const url = await chatServer(t, (response) => {
    hungUp = once(response, 'close');
    response.write(chunk('The'), () => stop.abort());
  });
  await assert.rejects(reply(url, { signal: stop.signal }), { name: 'AbortError' });
  await hungUp;
});
