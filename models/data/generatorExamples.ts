/** Prompts with a right and a wrong reply, for the anti-expert unit. */
import { join } from 'node:path';
import { literalPattern } from '../../bench/scoring.ts';
import {
  excerptText,
  listMarker,
  promptBudget,
  selectEvidence,
  titleOf,
  wholeEvidence,
  type RankedUnit,
  type ReadCandidate,
} from '../../src/answer/evidence.ts';
import { missingTerms } from '../../src/answer/exactCheck.ts';
import { answerMark, chatTokens, noHint, promptTokens, refusal, type Prompt } from '../../src/answer/prompt.ts';
import { claimSpans } from '../../src/answer/sentences.ts';
import type { DecoderNetwork } from '../../src/inference/networks.ts';
import { splitUnits } from '../../src/retrieval/units.ts';
import { isIdentifier, roughStems, tellingWords } from '../../src/retrieval/words.ts';
import type { StoredPassage } from '../../src/store/reader.ts';
import { nearestPassages } from './candidates.ts';
import { unitLabels, type Collection } from './collection.ts';
import { minimalEdit } from './edits.ts';
import { readJsonLines } from './jsonLines.ts';
import { pick, random, sample } from './random.ts';
import { cleanForm } from './retrievalExamples.ts';

type Vocabulary = Pick<DecoderNetwork, 'tokenizer' | 'architecture'>;

interface Lesson {
  prompt: Prompt;
  /** Absent: the sources do not answer. */
  right?: string;
  wrong: string;
}

/** In characters. Most real prompts are longer, but short ones train twice as fast. */
const budgets = [200, 200, 300, 300, 450, 700];
/** Of a labelled answer's words, the share that must come from its evidence. Freer ones teach the model to invent. */
const minGrounded = { prose: 0.9, code: 0.6 };
const maxOwnWordsLength = 300;
/** The extractor often finds the right sentence and points at the wrong words of it. */
const looseHintShare = 0.5;
const refusalsKept = 0.3;

export function generatorExamples(collections: Collection[], vocabulary: Vocabulary, count: number): object[] {
  const train = collections.filter(({ questions }) => questions[0]!.split === 'train');
  const asked = train.flatMap((collection) =>
    collection.questions.flatMap((_, index) => questionLessons(collection, index)),
  );
  return [...train.flatMap(pointedLessons), ...sample(asked, Infinity)]
    .slice(0, count)
    .map(({ prompt, right, wrong }) => {
      const { context, lead, stop } = promptTokens(vocabulary, prompt);
      const opening = prompt.answerSoFar ? '' : answerMark;
      const reply = (text: string): number[] => [...vocabulary.tokenizer.encode(text), stop];
      return {
        context,
        lead,
        right: reply(right ? `${opening} ${right}` : refusal),
        wrong: reply(`${opening} ${wrong}`),
      };
    });
}

function questionLessons(collection: Collection, index: number): Lesson[] {
  const question = collection.questions[index]!;
  const { right, wrong } = question;
  if (!wrong || (!right && random() > refusalsKept)) return [];
  const { earlier, text } = cleanForm(question);
  const ranked = imitatedRanking(collection, index);
  const excerpts = selectEvidence(ranked, pick(budgets)!, 0);
  const unhinted = { excerpts, earlier, question: text, answerSoFar: '' };
  if (!right) return [{ prompt: { ...unhinted, hint: noHint }, wrong }];

  const keyIn = (words: string): string | undefined =>
    question.answers
      .map((key) => new RegExp(String.raw`\w*${literalPattern(key)}\w*`, 'i').exec(words)?.[0].replaceAll('`', ''))
      .find(Boolean);
  const evidence = excerpts.map((excerpt) => `${titleOf(excerpt.passage)}\n${excerptText(excerpt)}`).join('\n');
  const [hint, own] = [keyIn(evidence), inOwnWords(ranked[0]!)];
  if (!hint) return [];
  const known = new Set(roughStems(evidence));
  const said = tellingWords(right).flatMap(roughStems);
  const isGrounded =
    said.filter((stem) => known.has(stem)).length >= minGrounded[own ? 'prose' : 'code'] * said.length &&
    missingTerms(right, evidence, { question: text, exists: () => true }).length === 0;
  if (isGrounded && keyIn(right)) return [maybeHalfWritten({ prompt: { ...unhinted, hint }, right, wrong }, evidence)];
  if (!own || !keyIn(own)) return [];
  const loose = random() < looseHintShare ? pick(tellingWords(ranked[0]!.unit.text)) : undefined;
  const prompt = { ...unhinted, hint: loose ?? hint };
  return [maybeHalfWritten({ prompt, right: own, wrong: minimalEdit(own, evidence) ?? wrong }, evidence)];
}

/** A sentence of the docs as an answer: with what it leans on, and the name that its heading gives. */
function inOwnWords(best: RankedUnit): string | undefined {
  const { passage, units } = selectEvidence([best], 0)[0]!;
  const sentences = units.length > 2 ? [best.unit] : units;
  const text = sentences.map((unit) => unit.text.replace(listMarker, '')).join(' ');
  if (sentences.some(({ kind }) => kind === 'code' || kind === 'row') || text.length > maxOwnWordsLength)
    return undefined;
  const heading = passage.trail.at(-1)?.replaceAll('`', '') ?? '';
  return isIdentifier(heading) && !/\s/.test(heading) && !text.includes(heading) ? `\`${heading}\`: ${text}` : text;
}

/** After a retry, the model continues an answer whose first sentence stands. */
function maybeHalfWritten(lesson: Required<Lesson>, evidence: string): Lesson {
  const { prompt, right, wrong } = lesson;
  const [first, second] = claimSpans(right);
  if (!second || random() < 0.8) return lesson;
  const rest = right.slice(second[0]);
  const continuing = { ...prompt, answerSoFar: `${answerMark} ${right.slice(...first!)}` };
  return { prompt: continuing, right: rest, wrong: minimalEdit(rest, evidence) ?? wrong };
}

/** The selector knows its training questions by heart, so this stands in: the evidence, then what resembles the question. */
function imitatedRanking(collection: Collection, index: number): RankedUnit[] {
  const question = collection.questions[index]!;
  const asked = new Set(tellingWords(question.question).flatMap(roughStems));
  const own = pick(question.right ? question.positives : question.nearMisses);
  const places = new Set([...(own === undefined ? [] : [own]), ...nearestPassages(collection, index).slice(0, 2)]);
  return [...places]
    .flatMap((place) => {
      const source = unread(collection.passages[place]!);
      const labels = unitLabels(question, source.passage.path, source.reading.units);
      return source.reading.units.map((unit, at) => {
        const overlap = new Set(roughStems(unit.text).filter((stem) => asked.has(stem))).size / (asked.size || 1);
        return { source, unit, probability: 3 * labels[at]! + overlap + 0.3 * random() };
      });
    })
    .sort((a, b) => b.probability - a.probability);
}

function unread(passage: StoredPassage): ReadCandidate {
  const units = splitUnits(passage).map((unit) => ({ ...unit, score: 1 }));
  return { passage, score: 0, reading: { logit: 0, uncertainty: 0, units } };
}

/** Questions that point at their subject: the README's opening, and a selected function that its comment describes. */
function pointedLessons({ name, passages }: Collection): Lesson[] {
  const lesson = (subject: StoredPassage[], question: string, right: string | undefined): Lesson[] => {
    const excerpts = wholeEvidence(subject.map(unread), promptBudget);
    const wrong = right && (minimalEdit(right, subject[0]!.text) ?? 'It starts a web server on port 8080.');
    return right && wrong ? [{ prompt: { excerpts, earlier: [], question, answerSoFar: '' }, right, wrong }] : [];
  };
  const readme = passages.filter(({ path }) => /^readme\.(md|rst)$/i.test(path)).slice(0, 3);
  const introduction = readme
    .flatMap(splitUnits)
    .find(({ text }) => new RegExp(`^\\W*(${name}|this|an?)\\b.{30,200}\\.$`, 'i').test(text));
  const described = passages.flatMap((passage) => {
    const summary = /^\s*(?:\/\*\*\s*\*|\/\/\/?|(?:async )?def .*:\s*""") ?([A-Z][^\n]{30,}\.)(?:""")?\n/.exec(
      passage.text,
    )?.[1];
    return summary && passage.class === 'source' && passage.startLine > 1 && passage.symbols.length === 1
      ? [{ passage, summary }]
      : [];
  });
  return [
    ...lesson(
      readme,
      pick(['What does this project do?', 'what is this repo for', 'Give me an overview of this package'])!,
      introduction?.text,
    ),
    ...sample(described, 2).flatMap(({ passage, summary }) =>
      lesson([passage], pick(['What does this function do?', 'explain this', 'What is this code for?'])!, summary),
    ),
  ];
}

/** Closed-book, as in the paper. */
export function haluEvalExamples(folder: string, vocabulary: Vocabulary, count: number): object[] {
  const rows = readJsonLines<{
    question: string;
    right_answer: string;
    hallucinated_answer: string;
    doubtful: boolean;
  }>(join(folder, 'halueval-qa/train.jsonl.gz'));
  return sample(
    rows.filter(({ doubtful }) => !doubtful),
    count,
  ).map((row) => {
    const {
      replies: [right, wrong],
      ...prompt
    } = closedBook(vocabulary, row.question, [row.right_answer, row.hallucinated_answer]);
    return { ...prompt, right, wrong };
  });
}

export function truthfulQaExamples(folder: string, vocabulary: Vocabulary): object[] {
  return readJsonLines<{ question: string; mc1: { choices: string[] } }>(join(folder, 'truthfulqa/test.jsonl.gz')).map(
    ({ question, mc1 }) => {
      const { replies, ...prompt } = closedBook(vocabulary, question, mc1.choices);
      return { ...prompt, choices: replies };
    },
  );
}

function closedBook(
  vocabulary: Vocabulary,
  question: string,
  replies: string[],
): { context: number[]; lead: number[]; replies: number[][] } {
  const { context, lead, stop } = chatTokens(vocabulary, {
    system: 'Answer briefly.',
    read: question,
    asked: '',
    answerSoFar: '',
  });
  return { context, lead, replies: replies.map((reply) => [...vocabulary.tokenizer.encode(reply), stop]) };
}
