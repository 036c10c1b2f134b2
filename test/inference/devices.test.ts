/** The choice of device, with the CPU standing in for a GPU. test/gpu has the same on a real adapter. */
import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import type { InferenceSession } from 'onnxruntime-node';
import { runtime } from '../../src/inference/run/runtime.ts';
import { watchRuns } from '../support/runtimeSpy.ts';
import { emptyLibrary, generate, tinyLibrary } from '../support/tinyModels.ts';

/** A machine on which only `present` GPUs open. Gives the providers that were asked for. */
function pretendGpus(t: TestContext, present: string[]): string[] {
  const { InferenceSession: factory } = runtime();
  const create = factory.create.bind(factory);
  const asked: string[] = [];
  t.mock.method(factory, 'create', async (model: string, options: InferenceSession.SessionOptions) => {
    const provider = String(options.executionProviders);
    if (provider !== 'cpu') asked.push(provider);
    if (provider !== 'cpu' && !present.includes(provider)) throw new Error('No supported adapters');
    return create(model, { ...options, executionProviders: ['cpu'] });
  });
  return asked;
}

test('without a GPU, auto takes the CPU quietly, and looks again only after a month', async (t) => {
  const asked = pretendGpus(t, []);
  const settings = { device: 'auto' } as const;
  const { library, home, notices } = await tinyLibrary(t, { settings });
  assert.equal((await library.decoder())!.device, 'cpu');
  await emptyLibrary(t, { home, settings }).library.decoder();
  assert.deepEqual([asked, notices], [['webgpu', 'cuda'], []]);
  t.mock.timers.enable({ apis: ['Date'], now: Date.now() + 31 * 24 * 3600_000 });
  await emptyLibrary(t, { home, settings }).library.decoder();
  assert.equal(asked.length, 4);
});

test('a forced GPU that is absent gives one notice and an answer', async (t) => {
  pretendGpus(t, []);
  const { library, notices } = await tinyLibrary(t, { settings: { device: 'webgpu' } });
  const [decoder] = await Promise.all([library.decoder(), library.encoder('encoder')]);
  assert.equal((await generate(decoder!)).length, 20);
  assert.deepEqual([library.status().device, notices.length], ['cpu', 1]);
});

test('a GPU that fails mid-answer hands the answer and the encoder over to the CPU', async (t) => {
  pretendGpus(t, ['cuda']);
  const { library, notices, settings } = await tinyLibrary(t, { settings: { device: 'cuda' } });
  const [decoder, encoder] = [(await library.decoder())!, (await library.encoder('encoder'))!];
  assert.equal(decoder.device, 'cuda');
  watchRuns(t, (_, index) => assert.notEqual(index, 5, 'out of memory'));
  const tokens = await generate(decoder);
  const hidden = await encoder.run([1, 2, 3]);
  assert.deepEqual([decoder.device, notices.length], ['cpu', 1]);

  await library.configure({ ...settings, device: 'cpu' });
  const lead = [5, 6, ...tokens.slice(0, 5).map(({ id }) => id)];
  assert.deepEqual(tokens.slice(5), await generate(decoder, { lead, maxTokens: 15 }));
  assert.deepEqual(hidden, await encoder.run([1, 2, 3]));
});
