import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { EngineClient, type ClientEvents } from '../../src/client/engineClient.ts';
import { hasFullTextSearch } from '../../src/client/engineProcess.ts';
import type { EditorModel } from '../../src/protocol/engine.ts';
import { FootnoteError } from '../../src/protocol/errors.ts';
import { defaultSettings } from '../../src/protocol/settings.ts';

const options = { roots: ['/first'], home: '/home', settings: defaultSettings };

function standIn(t: TestContext, editorModel?: EditorModel, script = 'standInEngine.ts') {
  const client = new EngineClient(join(import.meta.dirname, script), options, editorModel);
  t.after(() => client.dispose());
  return {
    client,
    ask: (question: string, callOptions?: { signal?: AbortSignal; onEvent?: (event: unknown) => void }) =>
      client.request('ask', { question }, callOptions) as Promise<unknown>,
    next: (name: keyof ClientEvents) => new Promise((resolve) => client.on(name, resolve)),
  };
}

test('starts the engine on the first request, configured and without telemetry', async (t) => {
  const { client, ask } = standIn(t);
  await client.configure({ ...options, roots: ['/second'] });
  assert.equal(client.pid, undefined);
  assert.deepEqual(await ask('options'), { ...options, roots: ['/second'] });
  assert.equal(((await ask('environment')) as NodeJS.ProcessEnv).ORT_DISABLE_TELEMETRY, '1');
});

test('gives each request its own events, in order and before its result', async (t) => {
  const { ask } = standIn(t);
  const heard: unknown[][] = [[], []];
  await Promise.all(heard.map((events) => ask('count', { onEvent: (event) => events.push(event) })));
  const counted = [...Array(100).keys()];
  assert.deepEqual(heard, [counted, counted]);
});

test('keeps the code of a FootnoteError, and gives none to a fault', async (t) => {
  const { ask } = standIn(t);
  await assert.rejects(ask('refuse'), new FootnoteError('no-folder', 'Open a folder.'));
  await assert.rejects(
    ask('fail'),
    (error: Error) => error.message === 'A fault.' && !(error instanceof FootnoteError),
  );
});

test('cancelling fails the request, silences its events and reaches the engine', async (t) => {
  const { ask, next } = standIn(t);
  const stop = new AbortController();
  const heard: unknown[] = [];
  const logged = next('log');
  const onEvent = (event: unknown) => {
    heard.push(event);
    stop.abort();
  };
  await assert.rejects(ask('wait', { signal: stop.signal, onEvent }), { code: 'cancelled' });
  assert.equal(await logged, 'aborted');
  assert.deepEqual(heard, ['waiting']);
  await assert.rejects(ask('options', { signal: stop.signal }), { code: 'cancelled' });
});

test('fails every pending request when the engine dies, and restarts it with the latest options', async (t) => {
  const { client, ask, next } = standIn(t);
  const [logged, died] = [next('log'), next('died')];
  const waiting = assert.rejects(ask('wait'), { code: 'engine-died' });
  await client.configure({ ...options, home: '/moved' });
  await assert.rejects(ask('crash'), { code: 'engine-died', message: /try again/ });
  await Promise.all([waiting, died]);
  assert.equal(await logged, 'last words');
  assert.deepEqual(await ask('options'), { ...options, home: '/moved' });
});

test('an engine that cannot start fails each request instead of hanging', async (t) => {
  const { ask } = standIn(t, undefined, 'missing.ts');
  await assert.rejects(ask('options'), { code: 'engine-died' });
  await assert.rejects(ask('options'), { code: 'engine-died' });
});

test("streams the editor's model to the engine, and says when there is none", async (t) => {
  const heard: unknown[] = [];
  const { ask } = standIn(t, async ({ model }, onText) => [model, ' says'].forEach((text) => onText(text)));
  assert.equal(await ask('relay', { onEvent: (text) => heard.push(text) }), 'relayed');
  assert.deepEqual(heard, ['m', ' says']);
  await assert.rejects(standIn(t).ask('relay'), { code: 'unsupported' });
});

test("cancelling a question cancels the editor's model", async (t) => {
  const stop = new AbortController();
  const { promise: modelStopped, resolve } = Promise.withResolvers<unknown>();
  const { ask } = standIn(t, async (_request, _onText, signal) => {
    signal.addEventListener('abort', resolve);
    stop.abort();
    await modelStopped;
  });
  await assert.rejects(ask('relay', { signal: stop.signal }), { code: 'cancelled' });
  await modelStopped;
});

test('disposing ends the process, cancels what is pending and refuses more', async (t) => {
  const { client, ask } = standIn(t);
  await ask('options');
  const pid = client.pid!;
  const waiting = assert.rejects(ask('wait'), { code: 'cancelled' });
  await client.dispose();
  await waiting;
  assert.throws(() => process.kill(pid, 0), { code: 'ESRCH' });
  await assert.rejects(ask('options'), { code: 'cancelled' });
  assert.equal(client.pid, undefined);
});

test('knows which versions of Node can run the engine', () => {
  const versions = ['20.20.2', '22.15.1', '22.16.0', '23.11.0', '24.0.0', '26.1.0'];
  assert.deepEqual(versions.filter(hasFullTextSearch), ['22.16.0', '24.0.0', '26.1.0']);
});
