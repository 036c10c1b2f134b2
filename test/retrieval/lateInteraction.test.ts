import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lateInteraction } from '../../src/retrieval/lateInteraction.ts';
import { characters, passageOf } from '../support/standIns.ts';

const width = 128;
/** A token matches only itself. */
const encoder = {
  tokenizer: characters,
  firstControlToken: 1,
  width,
  run: async (ids) =>
    new Float32Array(ids.length * width).map((_, i) => Number(ids[Math.floor(i / width)] === i % width)),
};

test("only the last turn's tokens are matched", async () => {
  const passages = ['XY', 'X', 'ABC'].map((text) => passageOf(text));
  assert.deepEqual(await lateInteraction(encoder, { earlier: ['ABC'], text: 'XY' }, passages), [1, 0.5, 0]);
});
