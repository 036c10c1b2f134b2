/** Claims with their evidence, for the verifier: the labelled answers, minimal edits of real sentences, and public sets. */
import { join } from 'node:path';
import { selectEvidence, unitText, type Excerpt, type ReadCandidate } from '../../src/answer/evidence.ts';
import { rankUnits } from '../../src/answer/selector.ts';
import { evidencePieces, verdicts, verifierInput } from '../../src/answer/guard.ts';
import type { Tokenizer } from '../../src/inference/networks.ts';
import { maxFirstTokens } from '../../src/inference/pairs.ts';
import type { Verdict } from '../../src/protocol/answers.ts';
import { splitUnits } from '../../src/retrieval/units.ts';
import { roughStems, tellingWords } from '../../src/retrieval/words.ts';
import type { StoredPassage } from '../../src/store/reader.ts';
import { unitLabels, type Collection, type TrainingQuestion } from './collection.ts';
import { readJsonLines } from './jsonLines.ts';
import { minimalEdit } from './edits.ts';
import type { Split } from './packages.ts';
import { pick, random, sample } from './random.ts';

interface Example {
  set: string;
  split: Split;
  claim: string;
  pieces: string[];
  verdict: Verdict;
  /** For each piece, whether it is the evidence; -1 where that is not known. */
  cited: number[];
}

const minedSentences = 250;
const publicSets = { 'wiki-nli': 16_000, 'snli-counterfactual': 4000, begin: 2400 };

export function verifierExamples(collections: Collection[], publicFolder: string, tokenizer: Tokenizer): object[] {
  const examples = [
    ...collections.flatMap((collection) => [...answerExamples(collection), ...sentenceExamples(collection)]),
    ...Object.entries(publicSets).flatMap(([set, count]) => publicExamples(publicFolder, set, count)),
  ];
  return examples
    .map(({ claim, pieces, verdict, ...rest }) => ({
      ...verifierInput(
        tokenizer,
        claim,
        pieces.map((text) => ({ text })),
      ),
      ...rest,
      verdict: verdicts.indexOf(verdict),
    }))
    .filter(({ first }) => first.length <= maxFirstTokens);
}

function answerExamples({ passages, questions }: Collection): Example[] {
  const stems = passages.map(({ text }) => new Set(roughStems(text)));
  return questions.flatMap((question) => {
    const { right, wrong, split, positives, nearMisses, excluded } = question;
    if (!wrong) return [];
    const wanted = tellingWords(`${question.question} ${right ?? wrong}`).flatMap(roughStems);
    const alike = passages
      .filter(({ id }) => !excluded.includes(id) && !nearMisses.includes(id))
      .map((passage) => ({
        passage,
        shared: wanted.filter((stem) => stems[passage.id]!.has(stem)).length / Math.log(20 + stems[passage.id]!.size),
      }))
      .sort((a, b) => b.shared - a.shared)
      .slice(0, 6)
      .map(({ passage }) => passage);
    const example = (set: string, claim: string, verdict: Verdict, sources: StoredPassage[]): Example => {
      const pieces = evidencePieces(plausibleEvidence(question, wanted, sources));
      const cited = pieces.map(({ unit, excerpt }) =>
        unit && verdict !== 'unsupported' ? citedLabel(question, claim, excerpt, unit) : -1,
      );
      return { set, split, claim, verdict, cited, pieces: pieces.map(({ text }) => text) };
    };
    const withGold = (): StoredPassage[] =>
      sample([passages[(positives[0] ?? nearMisses[0])!], ...sample(alike, pick([0, 1, 2, 3])!)], 4).filter(
        (passage) => passage !== undefined,
      );
    if (!right) return [example('invented', wrong, 'unsupported', [...withGold(), alike[0]!])];
    const sources = withGold();
    const edited = minimalEdit(right, sources.map(({ text }) => text).join('\n'));
    return [
      example('answers', right, 'supported', sources),
      example('answers', wrong, 'contradicted', sources),
      example('more answers', right, 'supported', withGold()),
      edited && random() < 0.6
        ? example('more answers', edited, 'contradicted', withGold())
        : example('more answers', right, 'unsupported', sample(alike.slice(1), 3)),
    ];
  });
}

/** Stands in for the reranker: the labelled units are always kept, and others by the words that they share. */
function plausibleEvidence(question: TrainingQuestion, wanted: string[], sources: StoredPassage[]): Excerpt[] {
  const candidates = [...new Set(sources)].map((passage): ReadCandidate => {
    const units = splitUnits(passage);
    const labels = unitLabels(question, passage.path, units);
    const scored = units.map((unit, at) => {
      const shared = roughStems(unit.text).filter((stem) => wanted.includes(stem)).length;
      return { ...unit, score: labels[at] ? 0.5 + labels[at] / 2 : (random() * Math.min(shared, 6)) / 12 };
    });
    return { passage, score: 0, reading: { logit: 0, uncertainty: 0, units: scored } };
  });
  return selectEvidence(rankUnits(candidates, question.question), 700 + 600 * random());
}

/** A labelled span holds more lines than a sentence needs, so a unit must also share its words. */
function citedLabel(
  question: TrainingQuestion,
  claim: string,
  { passage, reading }: Excerpt,
  unit: Excerpt['units'][number],
): number {
  const label = unitLabels(question, passage.path, reading.units)[reading.units.indexOf(unit)]!;
  const said = tellingWords(claim).flatMap(roughStems);
  const shared = new Set(roughStems(unit.text).filter((stem) => said.includes(stem))).size;
  return label === 1 || (label > 0 && shared >= 2) ? 1 : label > 0 ? 0.2 : 0;
}

/** A sentence of the docs supports itself, and contradicts its minimal edit. */
function sentenceExamples({ passages, questions }: Collection): Example[] {
  const split = questions[0]!.split;
  const prose = passages.filter((passage) => passage.kind === 'prose' && passage.class === 'docs');
  return sample(prose, split === 'train' ? minedSentences : 30).flatMap((passage) => {
    const units = splitUnits(passage).map((unit) => ({ ...unit, score: 0 }));
    const unit = pick(units.filter(({ kind, text }) => kind !== 'code' && text.length > 40 && text.length < 260));
    const edited = unit && minimalEdit(unit.text, passage.text);
    if (!unit || !edited) return [];
    const near = units.filter((other) => Math.abs(units.indexOf(other) - units.indexOf(unit)) <= 5);
    const pieces = evidencePieces([{ passage, score: 0, reading: { logit: 0, uncertainty: 0, units }, units: near }]);
    const shared = {
      set: 'sentences',
      split,
      pieces: pieces.map(({ text }) => text),
      cited: pieces.map((piece) => (piece.unit ? Number(piece.unit === unit) : -1)),
    };
    return [
      { ...shared, claim: unitText(unit), verdict: 'supported' },
      { ...shared, claim: edited, verdict: 'contradicted' },
    ];
  });
}

function publicExamples(folder: string, set: string, count: number): Example[] {
  const rows = (split: Split): { source: string; claim: string; label: Verdict | 'partial' }[] =>
    readJsonLines(join(folder, set, `${split}.jsonl.gz`));
  const all = rows('train');
  return (['train', 'dev'] as const).flatMap((split) =>
    sample(rows(split), split === 'train' ? count : 400).map(({ source, claim, label }): Example => {
      // Other rows' sources pad the evidence, as the rest of a document would.
      const sources = sample([source, ...Array.from({ length: pick([0, 0, 2, 5])! }, () => pick(all)!.source)], 6);
      const verdict = label === 'partial' ? 'unsupported' : label;
      const cited = sources.map((text) => (verdict === 'unsupported' ? -1 : Number(text === source)));
      return { set, split, claim, verdict, pieces: ['source :', ...sources], cited: [-1, ...cited] };
    }),
  );
}
