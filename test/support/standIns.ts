/** Passages, readings and models whose behaviour a test decides, for the logic around the real models. */
import { loosePassage } from '../../models/data/publicSets.ts';
import { splitUnits } from '../../src/retrieval/units.ts';

export function passageOf(text, fields = {}) {
  return { ...loosePassage(0, 'docs/pool.md', text), root: '/project', ...fields };
}

/** A reranked passage whose units score 0.9 where they match `telling`. */
export function readOf(text, telling, fields = {}, score = 0) {
  const passage = passageOf(text, fields);
  const units = splitUnits(passage).map((unit) => ({ ...unit, score: telling.test(unit.text) ? 0.9 : 0 }));
  return { passage, score, reading: { logit: score, uncertainty: 0, units } };
}

/** As `readOf`, after the extractor has found what `telling` matches. */
export function extractedOf(text, telling, fields = {}, score = 0) {
  const read = readOf(text, telling, fields, score);
  for (const unit of read.reading.units) {
    const spans = [...(telling.exec(unit.text) ?? [])].map((found) => ({ text: found, share: 1 }));
    unit.extraction = { logit: spans.length > 0 ? 5 : -5, evidence: 0, spans };
  }
  return { ...read, signals: { bestUnit: 0.9, neutral: 0.8, coverage: 0.5 } };
}

export function excerptOf(text, telling, fields = {}) {
  const read = readOf(text, telling, fields);
  return { ...read, units: read.reading.units.filter(({ score }) => score > 0.5) };
}

export const characters = {
  encode: (text) => Array.from(text, (character) => character.codePointAt(0)),
  decode: (ids) => String.fromCodePoint(...ids),
  special: () => 0,
};

/** A verifier whose verdict, 0 to 2, `judge` gives for the claim and the evidence. */
export function verifierOf(judge) {
  const identity = (rows) => ({
    shape: [rows, 3],
    data: Float32Array.from({ length: rows * 3 }, (_, i) => (i % 4 ? 0 : 9)),
  });
  const zeros = (rows) => ({ shape: [rows], data: new Float32Array(rows) });
  const heads = Object.entries({ pooler: 3, verdict: 3, piece: 1 }).flatMap(([name, rows]) => [
    [`${name}.weight`, identity(rows)],
    [`${name}.bias`, zeros(rows)],
  ]);
  return {
    tokenizer: characters,
    width: 3,
    heads: new Map(heads),
    async run(ids) {
      const [, claim, evidence] = characters.decode(ids).split('\0');
      const hidden = new Float32Array(ids.length * 3).fill(-1);
      hidden[judge(claim, evidence)] = 1;
      return hidden;
    },
  };
}

/** Writes the next of `replies` on each call, a word at a time, and keeps the prompts. */
export function writerOf(...replies) {
  const prompts = [];
  return {
    prompts,
    device: 'cpu',
    mode: 'expert',
    calibrated: false,
    maxPieces: 40,
    promptLength: () => 0,
    async *write(prompt) {
      for (const text of replies[prompts.push(prompt) - 1].match(/\s*\S+/g).slice(0, 40))
        yield { text, probability: 0.9 };
    },
  };
}

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}
