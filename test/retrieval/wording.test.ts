import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { combineClues } from '../../src/retrieval/clues.ts';
import { checkQuestion, readWording, understand } from '../../src/retrieval/query.ts';
import { correctSpelling, withLastWordFinished } from '../../src/retrieval/spelling.ts';
import { possibleNames } from '../../src/retrieval/words.ts';

const names = ['--save-dev', 'package.json', 'timeout', 'connection', 'retryy', 'configuration', 'callback'];
const exists = (name) => names.includes(name);
const reader = {
  passageFrequency: (word) => Number(exists(word)),
  vocabulary: (initial) => names.filter((word) => word.startsWith(initial)).map((word) => ({ word, passages: 1 })),
};

test('an empty or huge question is refused with its cause', () => {
  assert.throws(() => checkQuestion({ question: ' \n' }), { code: 'bad-input', message: /empty/ });
  assert.throws(() => checkQuestion({ question: 'x'.repeat(100_000) }), {
    code: 'bad-input',
    message: /limit is 8000/,
  });
});

test('spoken forms become written ones', () => {
  const read = (spoken) => readWording(spoken, exists).text;
  assert.equal(read('uh what does dash dash save dev do'), 'what does --save-dev do');
  assert.equal(read('where is package dot json'), 'where is package.json');
  assert.equal(read('what is the header size, uh, I mean the body limit'), 'what is the body limit');
  assert.equal(read('what does the dot mean'), 'what does the dot mean');
  assert.ok(possibleNames('what is the body limit').includes('bodylimit'));
});

test('a pasted error loses its paths, ids and times and keeps its message and frames', () => {
  const { text, phrases, frames } = readWording(
    '2026-03-01T10:11:12Z Error: pool is already closed for 3f2b8c1e-0000-4000-8000-123456789abc\n    at Pool.get (C:\\Users\\me\\app\\src\\pool.js:41:9)',
    exists,
  );
  assert.equal(text, 'Error: pool is already closed for');
  assert.deepEqual(phrases, ['pool is already closed for']);
  assert.deepEqual(frames, [{ path: 'C:/Users/me/app/src/pool.js', line: 41 }]);
});

test('a long description becomes weighted clues without its pleasantries', () => {
  const { text, clues, excluded } = readWording(
    'Hi all, sorry to bother you. There was a setting that closed sockets nobody had used for a while. I think it took a number of minutes, from memory. It is not the server one. It sat near the pool size. Does that ring a bell?',
    exists,
  );
  assert.doesNotMatch(text, /sorry|bell/);
  assert.deepEqual(
    clues.map(({ weight }) => weight),
    [1, 0.5, 1],
  );
  assert.deepEqual(excluded, ['server']);
  assert.equal(combineClues(clues, [0.8, 0.8, -1]).toFixed(3), '0.800');
});

test('typos are corrected beside the typed word, and names never', () => {
  const correct = (question) => correctSpelling(question, reader).text;
  assert.equal(correct('conenction timout'), 'conenction connection timout timeout');
  assert.equal(correct('confugiration'), 'confugiration configuration');
  for (const kept of ['retryy', 'fallback', '`timout`', 'timOut', '--timout', 'a.timout', 'timout_ms', 'timout()'])
    assert.equal(correct(kept), kept);
});

test('a half-typed last word is finished, and a whole one is left', () => {
  const finish = (text) => withLastWordFinished(text, reader);
  assert.equal(finish('the timeo'), 'the timeout');
  assert.equal(finish('maxConnec'), 'maxConnection');
  for (const kept of ['timeo ', 'timeo?', 'timeo now', 'connect', 'timeout', 'zzz', ''])
    assert.equal(finish(kept), kept);
});

test('"it" leans on the turn before, unless that asked about the whole project', async () => {
  const earlier = async (turn) =>
    (await understand({ question: 'how do I install it', history: [turn] }, reader, undefined, 1)).earlier;
  assert.deepEqual(await earlier('Is there a plugin?'), ['Is there a plugin?']);
  for (const turn of ['What does this project do?', "what's this"]) assert.deepEqual(await earlier(turn), []);
});

test('any text can be read, and a plain question is left as it is', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 200 }), (text) => {
      assert.ok(correctSpelling(readWording(text, exists).text, reader).text.length <= 3 * text.length + 20);
    }),
    { seed: 1 },
  );
  assert.equal(readWording('Why is there an error at startup?', exists).text, 'Why is there an error at startup?');
});
