import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { pickByContrast } from '../../src/inference/run/contrast.ts';
import { DecoderSession } from '../../src/inference/run/decoderSession.ts';
import { lookUpDraft } from '../../src/inference/run/generate.ts';
import { generationModes } from '../../src/protocol/settings.ts';
import { softmax } from '../../src/inference/heads.ts';
import { watchRuns } from '../support/runtimeSpy.ts';
import { decodeRequest, expected, generate, idsOf, tinyLibrary, tinyModelsFolder } from '../support/tinyModels.ts';

async function tinyDecoder(t: TestContext) {
  return (await (await tinyLibrary(t)).library.decoder())!;
}

test("each mode's first token and its probability follow from PyTorch's logits", async (t) => {
  const decoder = await tinyDecoder(t);
  const ids = await expected('llama', 'ids');
  const last = async (sigma: number) => softmax((await expected('llama', `logits.${sigma}`)).slice(-264));
  const [expert, base, anti] = [await last(-1), await last(0), await last(1)];
  const contrast = base.map((p, id) => (p >= 0.1 * Math.max(...base) ? p ** 2 / anti[id]! : 0));
  for (const [mode, scores, probabilities] of [
    ['expert', expert, expert],
    ['base', base, base],
    ['anti-expert', anti, anti],
    ['contrast', contrast, base],
  ] as const) {
    const [token] = await generate(decoder, { context: ids.slice(0, 16), lead: ids.slice(16), mode, maxTokens: 1 });
    assert.equal(token!.id, scores.indexOf(Math.max(...scores)), mode);
    assert.ok(Math.abs(token!.probability / probabilities[token!.id]! - 1) < 0.15, mode);
  }
});

test('drafts and the cache never change a token or its probability', async (t) => {
  const [decoder, other] = [await tinyDecoder(t), await tinyDecoder(t)];
  const tokens = (maxLength: number) => fc.array(fc.nat(255), { minLength: 1, maxLength, size: 'max' });
  const shared = decodeRequest().context;
  await fc.assert(
    fc.asyncProperty(
      tokens(300),
      tokens(4),
      fc.constantFrom(...generationModes),
      fc.nat(19),
      async (rest, lead, mode, flaw) => {
        const request = { context: [...shared, ...rest], lead, mode };
        await generate(other, { context: [], maxTokens: 1 });
        const greedy = await generate(other, request);
        const draftSource = [...lead, ...idsOf(greedy).with(flaw, 7)];
        assert.deepEqual(await generate(decoder, { ...request, draftSource }), greedy);
      },
    ),
    { seed: 1, numRuns: 25, endOnFailure: true },
  );
});

test('a right draft saves most steps, and a shared context is read once for all modes', async (t) => {
  const decoder = await tinyDecoder(t);
  const greedy = idsOf(await generate(decoder));
  const runs = watchRuns(t);
  await generate(decoder, { draftSource: [5, 6, ...greedy] });
  assert.ok(runs.length <= 3, `${runs.length} runs`);
  for (const mode of generationModes) await generate(decoder, { mode });
  const { context } = decodeRequest();
  assert.ok(runs.every(({ start }) => start >= context.length));
});

test('a stop token ends the answer and is left out, even inside a draft', async (t) => {
  const decoder = await tinyDecoder(t);
  const greedy = idsOf(await generate(decoder));
  const stop = greedy.findLast((id, i) => greedy.indexOf(id) === i)!;
  const stopped = await generate(decoder, { stopTokens: [stop], draftSource: [6, ...greedy] });
  assert.deepEqual(idsOf(stopped), greedy.slice(0, greedy.indexOf(stop)));
});

test('answers that are asked for at once come out whole, one after the other', async (t) => {
  const decoder = await tinyDecoder(t);
  const requests = [{ lead: [1] }, { context: [9, 9, 9], mode: 'contrast' as const }, { lead: [3] }];
  const alone = [];
  for (const request of requests) alone.push(await generate(decoder, request));
  const order: number[] = [];
  const together = requests.map((request, index) =>
    Array.fromAsync(decoder.generate(decodeRequest(request)), (token) => (order.push(index), token)),
  );
  assert.deepEqual(await Promise.all(together), alone);
  assert.deepEqual(order, order.toSorted());
});

test('leaving early, or stopping an answer that is no longer read, lets the next one start', async (t) => {
  const decoder = await tinyDecoder(t);
  const whole = await generate(decoder);
  for await (const token of decoder.generate(decodeRequest())) if (token) break;
  const stop = new AbortController();
  const abandoned = decoder.generate(decodeRequest({ signal: stop.signal }));
  await abandoned[Symbol.asyncIterator]().next();
  const waitingStop = new AbortController();
  const waiting = generate(decoder, { signal: waitingStop.signal });
  const next = generate(decoder);
  waitingStop.abort();
  await assert.rejects(waiting, { name: 'AbortError' });
  stop.abort();
  assert.deepEqual(await next, whole);
});

test('a stop is heard between the chunks of a long prompt', async (t) => {
  const decoder = await tinyDecoder(t);
  const stop = new AbortController();
  const runs = watchRuns(t, () => void setImmediate(() => stop.abort()));
  await assert.rejects(generate(decoder, { context: Array(1000).fill(1), signal: stop.signal }), {
    name: 'AbortError',
  });
  assert.equal(runs.length, 1);
});

test('a prompt past the limit is refused, and an answer ends at the limit', async (t) => {
  const decoder = await tinyDecoder(t);
  await assert.rejects(generate(decoder, { context: Array(1022).fill(1) }), { code: 'bad-input' });
  assert.equal((await generate(decoder, { context: Array(1019).fill(1), draftSource: Array(99).fill(6) })).length, 3);
});

test('without a unit every mode is the base', async (t) => {
  const { library } = await tinyLibrary(t, { modelsFolder: tinyModelsFolder({}) });
  const decoder = (await library.decoder())!;
  const base = await generate(await tinyDecoder(t), { mode: 'base' });
  assert.equal(decoder.hasUnit, false);
  for (const mode of generationModes) assert.deepEqual(await generate(decoder, { mode }), base);
});

test('an idle generator is released, and goes on with its answer when it is next read', async (t) => {
  const whole = await generate(await tinyDecoder(t));
  const decoder = (await (await tinyLibrary(t, { idleMs: 1 })).library.decoder())!;
  const release = t.mock.method(DecoderSession.prototype, 'release');
  const paused = await Array.fromAsync(decoder.generate(decodeRequest()), (token, i) =>
    i === 4 ? setTimeout(5, token) : token,
  );
  assert.ok(release.mock.callCount() > 0);
  assert.deepEqual(paused, whole);
});

test('a draft follows the longest match, and grows with it', () => {
  const source = [2, 50, 51, 52, 53, 1, 2, 60, 61, 62, 63, 64, 65, 66];
  assert.deepEqual(lookUpDraft([9, 2], source), [50, 51, 52]);
  assert.deepEqual(lookUpDraft([1, 2], source), [60, 61, 62, 63, 64, 65]);
  assert.deepEqual(lookUpDraft([1, 9], source), []);
});

test('contrast passes over a token that the base finds implausible', () => {
  const logits = (probabilities: number[]) => Float32Array.from(probabilities, (p) => Math.log(p) + 3);
  const pick = pickByContrast(logits([0.6, 0.35, 0.05]), logits([0.9, 0.0999, 0.0001]));
  assert.equal(pick.id, 1);
  assert.ok(Math.abs(pick.probability - 0.35) < 1e-6);
});
