/** The real base models, compiled for the CPU, against what PyTorch computes in 32-bit floats. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import type { DecodedToken } from '../../src/inference/networks.ts';
import { repository } from '../support/commandLine.ts';
import { folderOf } from '../support/folders.ts';
import { assertClose, fixtures, generate, tinyLibrary } from '../support/tinyModels.ts';

interface Case {
  text: string;
  ids: number[];
  first: number[];
  mean: number[];
  next: number[][];
  probabilities: number[][];
}

const home = folderOf();
const withoutParts = folderOf({ 'manifest.json': readFileSync(join(repository, 'models/manifest.json')) });

async function baseModels(t: TestContext) {
  assert.ok(process.env.FOOTNOTE_HOME, 'Set FOOTNOTE_HOME to a home that has the models.');
  const settings = { modelSource: join(process.env.FOOTNOTE_HOME, 'models') };
  return (await tinyLibrary(t, { home, modelsFolder: withoutParts, settings })).library;
}

function cases(role: string): Case[] {
  return JSON.parse(readFileSync(join(fixtures, 'expected', `${role}.json`), 'utf8'));
}

for (const role of ['encoder', 'reranker', 'extractor'] as const) {
  test(`the ${role} gives PyTorch's ids and hidden states`, async (t) => {
    const network = (await (await baseModels(t)).encoder(role))!;
    for (const { text, ids, first, mean } of cases(role)) {
      assert.deepEqual(network.tokenizer.encode(text), ids.slice(1, -1));
      const hidden = await network.run(ids);
      const meanOf = (channel: number) =>
        ids.reduce((sum, _, i) => sum + hidden[i * network.width + channel]!, 0) / ids.length;
      assertClose(hidden.subarray(0, network.width), first, 0.04);
      assertClose(
        mean.map((_, channel) => meanOf(channel)),
        mean,
        0.04,
      );
    }
  });
}

test("the generator gives PyTorch's ids, likeliest tokens and probabilities", async (t) => {
  const decoder = (await (await baseModels(t)).decoder())!;
  for (const { text, ids, next, probabilities } of cases('generator')) {
    assert.deepEqual(decoder.tokenizer.encode(text), ids);
    assert.equal(decoder.tokenizer.decode(ids), text);
    const picks: DecodedToken[] = [];
    for (const [i, id] of ids.entries())
      picks.push(...(await generate(decoder, { context: ids.slice(0, i), lead: [id], maxTokens: 1 })));
    const agreement = picks.filter(({ id }, i) => id === next[i]![0]).length / ids.length;
    t.diagnostic(`top token agrees at ${agreement.toFixed(3)} of ${ids.length} positions`);
    assert.ok(agreement > 0.9);
    assert.ok(
      picks.every(({ id }, i) => id === next[i]![0] || probabilities[i]![0]! - probabilities[i]![1]! < 0.2),
      'Only near ties may flip.',
    );
    assertClose(
      picks.map(({ probability }) => probability),
      probabilities.map(([best]) => best!),
      0.06,
    );
  }
});

test('drafts leave the tokens and probabilities of greedy decoding as they are', async (t) => {
  const decoder = (await (await baseModels(t)).decoder())!;
  const [prose, code] = cases('generator').map(({ ids }) => ids) as [number[], number[]];
  const request = { context: [...code, ...code, ...code, ...prose], lead: prose.slice(0, 6), maxTokens: 40 };
  assert.deepEqual(await generate(decoder, { ...request, draftSource: prose }), await generate(decoder, request));
});
