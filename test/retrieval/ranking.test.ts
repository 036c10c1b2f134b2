import assert from 'node:assert/strict';
import { test } from 'node:test';
import { random } from '../../models/data/random.ts';
import { collapseCopies } from '../../src/retrieval/collapse.ts';
import { preferredPackage } from '../../src/retrieval/pointers.ts';
import { dropoutDeviation } from '../../src/retrieval/reranker.ts';
import { passageOf } from '../support/standIns.ts';

const candidate = (path, text) => ({ passage: passageOf(text, { path }), copies: [] });

test('copies fold into the canonical passage, but not one with another value', () => {
  const text = 'The pool holds 10 sockets and closes the idle ones.';
  const kept = collapseCopies(
    [
      candidate('vendor/x/pool.md', text),
      candidate('docs/old.md', text.replace('10', '20')),
      candidate('docs/pool.md', text),
    ],
    10,
  );
  assert.deepEqual(
    kept.map(({ passage, copies }) => [passage.path, ...copies.map(({ path }) => path)]),
    [['docs/pool.md', 'vendor/x/pool.md'], ['docs/old.md']],
  );
});

test("a package that the question names wins over the active file's", () => {
  const reader = { packages: () => ['@acme/pool', 'queue'], packageOf: () => 'queue' };
  const editor = { root: '/project', path: 'queue/index.js' };
  assert.equal(preferredPackage({ question: 'timeout in @acme/pool?', editor }, reader), '@acme/pool');
  assert.equal(preferredPackage({ question: 'timeout?', editor }, reader), 'queue');
  assert.equal(preferredPackage({ question: 'timeout?' }, reader), undefined);
});

test("the head's uncertainty equals that of sampled dropout", () => {
  const [weights, inputs] = [0, 1].map(() => Float32Array.from({ length: 32 }, () => random() - 0.5));
  const samples = Array.from({ length: 20_000 }, () =>
    inputs.reduce((sum, input, i) => sum + (random() < 0.1 ? 0 : (input * weights[i]) / 0.9), 0),
  );
  const mean = samples.reduce((sum, value) => sum + value) / samples.length;
  const deviation = Math.sqrt(samples.reduce((sum, value) => sum + (value - mean) ** 2, 0) / samples.length);
  assert.ok(Math.abs(dropoutDeviation(weights, inputs) / deviation - 1) < 0.03);
});
