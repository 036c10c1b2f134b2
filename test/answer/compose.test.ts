import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { emptyStats } from '../../src/answer/ask.ts';
import { compose } from '../../src/answer/compose.ts';
import { checkClaim } from '../../src/answer/guard.ts';
import { streamSentences } from '../../src/answer/sentences.ts';
import { collect, excerptOf, verifierOf, writerOf } from '../support/standIns.ts';

const excerpts = [excerptOf('Intro.\n\nThe pool holds 10 sockets.', /10/)];
const verifier = verifierOf((claim) => (claim.includes('never') ? 2 : 0));

async function claimsOf(writer, retrieveFor) {
  const composition = {
    writer,
    verifier,
    retrieveFor,
    prompt: { excerpts, earlier: [], question: 'size?' },
    stats: emptyStats(),
    onDraft() {},
  };
  return (await collect(compose(composition))).map(({ claim }) => claim);
}

test('each sentence gets its verdict, and a supported one its lines', async () => {
  const claims = await claimsOf(writerOf('> It holds 10. It holds 20. It never holds any.'));
  assert.deepEqual(
    claims.map(({ verdict }) => verdict),
    ['supported', 'unsupported', 'contradicted'],
  );
  assert.deepEqual(
    claims[0].citations.map(({ startLine, text }) => [startLine, text]),
    [[3, 'The pool holds 10 sockets.']],
  );
  assert.equal(claims[1].reason, 'Not in the sources: 20.');
});

test("an example's value does not pass for the default", async () => {
  const evidence = [excerptOf('`wait` defaults to 10.\n\n```\nrun({ wait: 50 })\n```', /wait/)];
  assert.equal(
    (await checkClaim(verifier, '`wait` defaults to 50.', evidence)).claim.reason,
    'Not in the sources: 50 as the default.',
  );
  assert.equal((await checkClaim(verifier, '`wait` defaults to 10.', evidence)).claim.verdict, 'supported');
});

test('a list marker and a mention of the source are no part of the claim', async () => {
  const exact = verifierOf((claim) => (claim === 'the pool holds 10 sockets.' ? 0 : 1));
  for (const text of [
    '3. Based on the provided passages, the pool holds 10 sockets.',
    'However, passage 2 states that the pool holds 10 sockets (Passages 2 and 3).',
  ]) {
    const { claim } = await checkClaim(exact, text, excerpts);
    assert.deepEqual([claim.text, claim.verdict], [text, 'supported']);
  }
});

test('a citation takes in the heading that names its option', async () => {
  const option = excerptOf('### `wait`\n\nOne.\n\nTwo.\n\nThree.\n\nDefault: 10.', /10/, { trail: ['`wait`'] });
  const { claim } = await checkClaim(verifier, '`wait` defaults to 10.', [option]);
  assert.deepEqual(
    claim.citations.map(({ text }) => text),
    ['### `wait`', 'Default: 10.'],
  );
});

test('a refusal or a repetition ends the answer, and a cut-off sentence is not supported', async () => {
  assert.deepEqual(await claimsOf(writerOf('Not in the sources.')), []);
  assert.equal((await claimsOf(writerOf('It holds 10. It holds 10. More.'))).length, 1);
  assert.equal((await claimsOf(writerOf('It holds '.repeat(50))))[0].reason, 'It was cut off.');
});

test('an unsupported sentence is written again once, from fresh evidence', async () => {
  const queries = [];
  const retrieveFor = async (draft) => (
    queries.push(draft),
    { excerpts: [excerptOf('It waits 30 s.', /30/)], hint: '30' }
  );
  const writer = writerOf('It holds 10. It waits 99 s.', 'It waits 30 s. It has 7 lives.');
  const claims = await claimsOf(writer, retrieveFor);
  assert.deepEqual(
    claims.map(({ text, verdict }) => `${text} ${verdict}`),
    ['It holds 10. supported', 'It waits 30 s. supported', 'It has 7 lives. unsupported'],
  );
  assert.deepEqual(queries, [' It waits 99 s.']);
  assert.equal(writer.prompts[1].answerSoFar, 'It holds 10.');
  assert.equal(writer.prompts[1].hint, '30');
});

test('sentences come out the same however the text is cut into pieces', async () => {
  const sentences = [
    'Set `a. B` to 1.5 in a.json.',
    'Then run it:',
    '```sh\nrun. It\n\nnow\n```',
    '- One thing',
    'Done, e.g. Now.',
  ];
  const text = `> ${sentences[0]} ${sentences[1]}\n${sentences[2]}\n${sentences[3]}\n\n${sentences[4]}`;
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(text.length), { maxLength: 80, size: 'max' }), async (cuts) => {
      const bounds = [0, ...cuts.sort((a, b) => a - b), text.length];
      const pieces = bounds.slice(1).map((end, at) => ({ text: text.slice(bounds[at], end), probability: 1 }));
      assert.deepEqual(
        (await collect(streamSentences(pieces, Infinity, () => {}))).map((sentence) => sentence.text),
        sentences,
      );
    }),
    { seed: 1 },
  );
});
