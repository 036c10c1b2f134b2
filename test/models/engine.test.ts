/** What only the engine's protocol shows on the real models: streaming, stopping and the editor's model. */
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { EngineClient } from '../../src/client/engineClient.ts';
import { defaultHome } from '../../src/client/home.ts';
import type { AskEvent } from '../../src/protocol/answers.ts';
import { defaultSettings } from '../../src/protocol/settings.ts';
import { assertCitesPort, engineSource, kettleFiles, kettleQuestion } from '../support/commandLine.ts';
import { folderOf } from '../support/folders.ts';

const options = { roots: [folderOf(kettleFiles)], home: defaultHome(), settings: defaultSettings };
const engine = new EngineClient(engineSource, options, async (_request, onText) => {
  for (const text of ['The server listens ', 'on port 4180 by default.']) onText(text);
});
const request = { question: kettleQuestion };

before(async () => {
  await engine.request('downloadModels', null);
  await engine.request('syncIndex', { until: 'complete' });
  await engine.request('warm', null);
});
after(() => engine.dispose());

test('sends the sources first, and answers two questions at once alike', async () => {
  const events: AskEvent[] = [];
  const [first, second] = await Promise.all([
    engine.request('ask', request, { onEvent: (event) => events.push(event) }),
    engine.request('ask', request),
  ]);
  assertCitesPort(first);
  assert.equal(second.answer, first.answer);
  assert.equal(events[0]?.type, 'sources');
});

test('answers again after a stop, and after being killed in the middle of an answer', async () => {
  const stop = new AbortController();
  await assert.rejects(engine.request('ask', request, { signal: stop.signal, onEvent: () => stop.abort() }), {
    code: 'cancelled',
  });
  assertCitesPort(await engine.request('ask', request));

  const onEvent = ({ type }: AskEvent) => type === 'sources' && process.kill(engine.pid!, 'SIGKILL');
  await assert.rejects(engine.request('ask', { question: 'How often should I descale?' }, { onEvent }), {
    code: 'engine-died',
  });
  assertCitesPort(await engine.request('ask', request));
});

test("generates with the editor's model as soon as it is chosen", async () => {
  await engine.configure({
    ...options,
    settings: { ...defaultSettings, remoteGenerator: { kind: 'editor', model: 'chosen' } },
  });
  const answer = await engine.request('ask', request);
  assertCitesPort(answer);
  assert.deepEqual([answer.device, answer.answer], ['chosen', 'The server listens on port 4180 by default.']);
});
