import assert from 'node:assert/strict';
import { test } from 'node:test';
import { emptyStats } from '../../src/answer/ask.ts';
import { joinAnswers, questionParts } from '../../src/answer/compound.ts';

function answerOf(path, text, confidence) {
  return {
    outcome: text ? 'answered' : 'abstained',
    answer: text ?? 'Nothing was found.',
    confidence,
    sentences: text ? [{ text }] : [],
    sources: [1, 9].map((line) => ({ root: '/project', path, startLine: line, endLine: line })),
    understanding: { meaning: path, corrections: [], terms: [] },
    ...{ withheld: [], notes: [], caveats: [], ms: 1, stats: emptyStats() },
  };
}

test('two questions in one are split, and one question is not', () => {
  assert.deepEqual(questionParts("What's the default port, and where is the retry delay computed?"), [
    "What's the default port",
    'where is the retry delay computed?',
  ]);
  assert.equal(questionParts('Which Node version is needed? Also, how do I run tests?').length, 2);
  for (const one of [
    'What is the default port, and why?',
    'How do reads and writes differ?',
    'It hangs and how can I fix that',
  ])
    assert.deepEqual(questionParts(one), [one]);
});

test('both answers are given, with sources from both files and the lower confidence', () => {
  const joined = joinAnswers(['a', 'b'], [answerOf('a.md', 'It is 80.', 0.9), answerOf('b.js', 'In `wait`.', 0.6)]);
  assert.deepEqual(
    [joined.answer, joined.confidence, joined.sources.map(({ path }) => path)],
    ['It is 80. In `wait`.', 0.6, ['a.md', 'b.js', 'a.md', 'b.js']],
  );
});

test('a part with no answer is named', () => {
  const joined = joinAnswers(
    ['port?', 'delay?'],
    [answerOf('a.md', undefined, 0.1), answerOf('b.js', 'It is 5.', 0.8)],
  );
  assert.deepEqual([joined.outcome, joined.answer, joined.confidence], ['answered', 'It is 5.', 0.8]);
  assert.match(joined.caveats[0], /incomplete.*"port\?"/);
});
