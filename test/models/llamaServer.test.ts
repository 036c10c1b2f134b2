/** The endpoint generator against llama.cpp's own server, on loopback. `LLAMA_SERVER` names it if PATH does not. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { hubFolder } from '../../bench/hubFolder.ts';
import { convertToGguf } from '../../bench/peers/gguf.ts';
import { defaultHome } from '../../src/client/home.ts';
import { footnote, kettleFiles, kettleQuestion } from '../support/commandLine.ts';
import { folderOf } from '../support/folders.ts';

const key = 'key-for-tests';

async function startServer(t: TestContext) {
  const model = join(folderOf(), 'model.gguf');
  const name = 'HuggingFaceTB/SmolLM2-135M-Instruct';
  await convertToGguf(
    await hubFolder(name, process.env.FOOTNOTE_MODEL_SOURCE, join(defaultHome(), 'test-weights')),
    model,
  );
  const args = [
    '--model',
    model,
    '--host',
    '127.0.0.1',
    '--port',
    '0',
    '--api-key',
    key,
    '--ctx-size',
    '2048',
    '--threads',
    '1',
  ];
  const server = spawn(process.env.LLAMA_SERVER ?? 'llama-server', args, { stdio: ['ignore', 'ignore', 'pipe'] });
  t.after(() => server.kill('SIGKILL'));
  let log = '';
  const origin = await new Promise<string>((resolve, reject) => {
    server.stderr.on('data', (data) => {
      const found = /listening on (http:\/\/127\.0\.0\.1:[1-9]\d*)\s/.exec((log += data))?.[1];
      if (found) resolve(found);
    });
    server.on('error', reject).on('exit', () => reject(new Error(log)));
  });
  while (!(await fetch(`${origin}/health`)).ok) await setTimeout(100);
  return { server, url: `${origin}/v1` };
}

test('answers through llama-server, and says so when the key is wrong or the server has gone', async (t) => {
  const { server, url } = await startServer(t);
  const cwd = folderOf(kettleFiles);
  const ask = async (FOOTNOTE_API_KEY: string) => {
    const args = ['ask', kettleQuestion, '--json', '--guard', 'flag', '--endpoint', url, '--endpoint-model', 'smol'];
    return JSON.parse((await footnote(args, { cwd, env: { FOOTNOTE_API_KEY } })).stdout);
  };

  const answer = await ask(key);
  assert.partialDeepStrictEqual(answer, { outcome: 'answered', quoted: false, device: new URL(url).host });
  assert.match(answer.answer, /4180/);

  assert.match((await ask('another-key')).error.message, /401/);

  server.kill('SIGKILL');
  await once(server, 'exit');
  assert.match((await ask(key)).error.message, /could not be reached/);
});
