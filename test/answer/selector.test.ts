import assert from 'node:assert/strict';
import { test } from 'node:test';
import { answerShare, likelyAnswers, rankUnits } from '../../src/answer/selector.ts';
import { extract } from '../../src/retrieval/extractor.ts';
import { splitUnits } from '../../src/retrieval/units.ts';
import { characters, extractedOf, passageOf } from '../support/standIns.ts';

/** Starts an answer at each `start`, ends it at each `end`, and takes a unit with "!" in it for evidence. */
function extractorOf(start, end) {
  const head = (rows, weights) => [
    { shape: [rows, 3], data: Float32Array.from(weights) },
    { shape: [rows], data: new Float32Array(rows) },
  ];
  const heads = { span: head(2, [20, 0, 0, 0, 20, 0]), piece: head(1, [0, 0, 20]) };
  return {
    tokenizer: characters,
    width: 3,
    heads: new Map(
      Object.entries(heads).flatMap(([name, [weight, bias]]) => [
        [`${name}.weight`, weight],
        [`${name}.bias`, bias],
      ]),
    ),
    run: async (ids) =>
      Float32Array.from(ids.flatMap((id) => [start, end, '!'].map((mark) => Number(mark.codePointAt(0) === id)))),
  };
}

async function spansOf(extractor, text, trail = []) {
  const passage = passageOf(text, { trail });
  const extractions = await extract(extractor, [], passage, splitUnits(passage));
  return extractions.map(({ logit, spans }) => (logit > 10 ? spans.map((span) => span.text) : []));
}

test('a span grows to whole words, without code marks', async () => {
  assert.deepEqual(await spansOf(extractorOf('Z', 'Q'), 'One. Set `aZb` `cQd` now.'), [[], ['aZb cQd']]);
});

test('an answer in the heading counts for the unit that is evidence', async () => {
  assert.deepEqual(await spansOf(extractorOf('Z', 'Q'), 'One. It waits! Two.', ['aZQ']), [[], ['aZQ'], []]);
});

test('passages that agree add up, and a text earns the answers that it holds whole', () => {
  const sources = ['It holds 10.', 'It holds 20.', 'It holds 20!'].map((text) => extractedOf(text, /\d+/));
  const answers = likelyAnswers(rankUnits(sources, ''));
  assert.deepEqual([...answers.keys()], ['20', '10']);
  assert.deepEqual(
    ['Up to 20.', 'Up to 200.', '10 or 20'].map((text) => answerShare(text, answers).toFixed(2)),
    ['0.67', '0.00', '1.00'],
  );
});
