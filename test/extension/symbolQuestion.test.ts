import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseSymbolQuestion } from '../../src/extension/symbolQuestion.ts';

test('recognises questions about references and definitions', () => {
  const cases = [
    ['Who calls this?', 'references', 'cursor'],
    ['where is this function used', 'references', 'enclosing'],
    ['And where is it defined?', 'definition', 'cursor'],
    ["where's `queue.drain()` declared?", 'definition', { name: 'drain' }],
    ['find all callers of the $fetch function', 'references', { name: '$fetch' }],
  ] as const;
  for (const [question, relation, subject] of cases) {
    assert.deepEqual(parseSymbolQuestion(question, false), { relation, subject }, question);
  }
});

test('leaves other questions to the engine', () => {
  for (const question of [
    'Where is the default timeout defined?',
    'what uses the most memory?',
    'What does this do?',
  ]) {
    assert.equal(parseSymbolQuestion(question, false), undefined, question);
  }
});

test('after another question, "it" is not the cursor', () => {
  assert.equal(parseSymbolQuestion('where is it defined?', true), undefined);
  assert.equal(parseSymbolQuestion('where is this defined?', true)?.subject, 'cursor');
});
