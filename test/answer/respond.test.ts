import assert from 'node:assert/strict';
import { test } from 'node:test';
import { emptyStats } from '../../src/answer/ask.ts';
import { respond } from '../../src/answer/respond.ts';
import { defaultSettings } from '../../src/protocol/settings.ts';
import { extractedOf, verifierOf, writerOf } from '../support/standIns.ts';

/** The question asks for a summary unless a threshold is given, so that no fitted weight decides the outcome. */
async function run(guard, reply, abstainThreshold) {
  const retrieval = {
    query: { text: 'size?', earlier: [], corrections: [] },
    candidates: [{ ...extractedOf('The pool holds 10 sockets.', /10/, {}, 1), pinned: true }],
    summary: !abstainThreshold,
  };
  const context = {
    settings: { ...defaultSettings, abstainThreshold },
    networks: { encoder: async () => verifierOf(() => 0) },
    workspace: { reader: () => ({ passageFrequency: () => 1 }) },
  };
  const [events, writer] = [[], writerOf(reply)];
  const turn = {
    request: { guard, question: 'size?' },
    retrieval,
    writer,
    onEvent: (event) => events.push(event),
    stats: emptyStats(),
  };
  const { sentences, withheld, quoted } = await respond(context, turn);
  return {
    shown: sentences.map(({ text }) => text),
    withheld: withheld.map(({ text }) => text),
    quoted,
    prompts: writer.prompts,
    streamed: JSON.stringify(events),
  };
}

test('strict never shows an unsupported sentence, not even while streaming', async () => {
  const { shown, withheld, streamed } = await run('strict', 'It holds 10. It waits 99 s.');
  assert.deepEqual([shown, withheld], [['It holds 10.'], ['It waits 99 s.']]);
  assert.doesNotMatch(streamed, /waits/);
});

test('flag shows it, with its verdict', async () => {
  const { shown, streamed } = await run('flag', 'It holds 10. It waits 99 s.');
  assert.equal(shown.length, 2);
  assert.match(streamed, /"draft".*"verdict":"unsupported"/);
});

test('when nothing survives, the evidence is quoted', async () => {
  const { shown, quoted } = await run('strict', 'It holds 99.');
  assert.deepEqual([shown, quoted], [['The pool holds 10 sockets.'], true]);
});

test('below the threshold Footnote abstains without writing, unless the guard is off', async () => {
  const { shown, prompts } = await run('strict', 'It holds 10.', 1);
  assert.deepEqual([shown, prompts], [[], []]);
  assert.deepEqual((await run('off', 'It holds 10.', 1)).shown, ['It holds 10.']);
});
