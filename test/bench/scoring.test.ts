import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { stockText } from '../../bench/quality.ts';
import { hitRate, isHit, isRight, quantile, scoreAnswers, share, withTypos } from '../../bench/scoring.ts';

const asked = { id: 'q', workspace: 'w', kind: 'fact', history: [], question: 'Which port?' };
const answerable = { ...asked, evidence: [{ path: 'a.md', start: 60, end: 69 }], answers: ['80', 'a.b()'] };
const unanswerable = { ...asked, evidence: [], answers: [] };
const lines = (startLine: number, endLine: number, path = 'a.md') => ({ path, startLine, endLine });

test('a hit shares three lines, or all of the shorter span, within its first fifty', () => {
  const hits = [lines(50, 62), lines(65, 65), lines(13, 200)];
  const misses = [lines(50, 61), lines(12, 200), lines(60, 69, 'b.md'), lines(70, 70)];
  assert.deepEqual(
    [...hits, ...misses].filter((result) => isHit(result, answerable)),
    hits,
  );
  assert.ok(isHit(lines(1, 20), { evidence: [{ path: 'a.md', start: 20, end: 20 }] }));
});

test('hit@k counts answerable questions only', () => {
  const searches = [answerable, unanswerable].map((labelled) => ({ labelled, results: [lines(1, 5), lines(60, 69)] }));
  assert.deepEqual(
    [1, 2].map((k) => hitRate(searches, k).value),
    [0, 1],
  );
});

test('a right answer has the literal text in any case, whole numbers, in its first 120 words', () => {
  const right = ['It is 80.', 'Call A.B()', `${'word '.repeat(119)}80`];
  const wrong = ['It is 8080.', 'It is 180', 'Call axb()', `${'word '.repeat(120)}80`];
  assert.deepEqual(
    [...right, ...wrong].filter((answer) => isRight(answer, answerable)),
    right,
  );
});

test('each score has its own denominator', () => {
  const { right, misleading, declined, medianWords } = scoreAnswers([
    { labelled: answerable, answer: 'Port 80' },
    { labelled: answerable, answer: 'It is port 81' },
    { labelled: answerable, answer: undefined },
    { labelled: unanswerable, answer: 'It is 80' },
    { labelled: unanswerable, answer: undefined },
  ]);
  assert.deepEqual([right.value, misleading.value, declined.value, medianWords], [1 / 3, 2 / 5, 1 / 2, 3]);
});

test("the interval is Wilson's", () => {
  const { low, high } = share([...Array(263).keys()], (item) => item < 81);
  assert.deepEqual([low.toFixed(4), high.toFixed(4)], ['0.2553', '0.3662']);
});

test('quantiles interpolate', () => {
  assert.deepEqual(
    [0, 0.5, 1].map((fraction) => quantile([40, 10, 20, 30], fraction)),
    [10, 25, 40],
  );
});

test('typos fall in the two longest words and only reorder letters', () => {
  assert.equal(withTypos('what is the default timeout?'), 'what is the deafult tiemout?');
  const letters = (text: string) => text.split('').sort();
  fc.assert(
    fc.property(fc.string(), (text) => assert.deepEqual(letters(withTypos(text)), letters(text))),
    { seed: 1 },
  );
});

test("the stock recipe's refusals are recognised, and never cost it a right answer", () => {
  const text = (answer: string) =>
    stockText({ answer, sources: [], promptTokens: 0, generatedTokens: 0, generateMs: 0 }, answerable);
  assert.equal(text("The answer is:\n\n- I don't know"), undefined);
  assert.equal(text('The excerpts above do not mention a port.'), undefined);
  assert.equal(text('It is 81.'), 'It is 81.');
  assert.equal(text("I'm not sure, but 80."), "I'm not sure, but 80.");
});
