/** Prompts with a right and a wrong reply, for the anti-expert unit. */
import { join } from 'node:path';
import {
  excerptText,
  promptBudget,
  selectEvidence,
  titleOf,
  wholeEvidence,
  type Excerpt,
  type ReadCandidate,
} from '../../src/answer/evidence.ts';
import { missingTerms } from '../../src/answer/exactCheck.ts';
import { answerMark, chatTokens, promptTokens, refusal, type Prompt } from '../../src/answer/prompt.ts';
import { claimSpans } from '../../src/answer/sentences.ts';
import type { DecoderNetwork, EncoderNetwork } from '../../src/inference/networks.ts';
import { wholeQuestion } from '../../src/retrieval/query.ts';
import { readPassage, rerankerQuestion } from '../../src/retrieval/reranker.ts';
import { splitUnits } from '../../src/retrieval/units.ts';
import type { StoredPassage } from '../../src/store/reader.ts';
import type { Collection, TrainingQuestion } from './collection.ts';
import { readJsonLines } from './jsonLines.ts';
import { minimalEdit } from './edits.ts';
import { pick, random, sample } from './random.ts';
import { cleanForm } from './retrievalExamples.ts';

type Vocabulary = Pick<DecoderNetwork, 'tokenizer' | 'architecture'>;

/** For each collection: its questions' nearest passages by vectors, and by words. */
export type Candidates = Record<string, [number[][], number[][]]>;

interface Lesson {
  prompt: Prompt;
  /** Absent: the sources do not answer. */
  right?: string;
  wrong: string;
}

const withoutAnswerShare = 0.03;

export async function generatorExamples(
  collections: Collection[],
  candidates: Candidates,
  reranker: EncoderNetwork,
  vocabulary: Vocabulary,
  count: number,
): Promise<object[]> {
  const asked = collections.flatMap((collection) =>
    collection.questions.map((question, place) => ({
      question,
      collection,
      nearest: candidates[collection.name]![0][place]!,
    })),
  );
  const lessons = collections.filter(({ questions }) => questions[0]!.split === 'train').flatMap(pointedLessons);
  for (const { question, collection, nearest } of sample(
    asked.filter(({ question: { split, wrong } }) => split === 'train' && wrong),
    Infinity,
  )) {
    if (lessons.length >= count) break;
    lessons.push(...(await questionLessons(question, collection.passages, nearest, reranker)));
  }
  return lessons.map(({ prompt, right, wrong }) => {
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

async function questionLessons(
  question: TrainingQuestion,
  passages: StoredPassage[],
  nearest: number[],
  reranker: EncoderNetwork,
): Promise<Lesson[]> {
  const { earlier, text } = cleanForm(question);
  const own = pick(question.right ? question.positives : question.nearMisses);
  // The candidates also name mined passages, which lie past the package's own.
  const places = nearest
    .filter((place) => passages[place] && place !== own && !question.excluded.includes(place))
    .slice(0, 3);
  // The reranker knows its training questions by heart, so the answer's rank is drawn as it falls on new ones.
  if (own !== undefined && random() > withoutAnswerShare) places.splice(pick([0, 0, 0, 0, 0, 0, 0, 1, 1, 2])!, 0, own);
  const tokens = rerankerQuestion(reranker.tokenizer, earlier, text);
  const read: ReadCandidate[] = [];
  for (const place of places.slice(0, 3)) {
    const reading = await readPassage(reranker, tokens, passages[place]!);
    const units = reading.units.map((unit) => ({ ...unit, score: unit.score ** 0.7 * (0.6 + 0.4 * random()) }));
    read.push({
      passage: passages[place]!,
      score: (read.at(-1)?.score ?? 0) - 2.5 * random(),
      reading: { ...reading, units },
    });
  }
  const excerpts = selectEvidence(read, wholeQuestion({ earlier, text }), promptBudget);
  const evidence = excerpts.map((excerpt) => `${titleOf(excerpt.passage)}\n${excerptText(excerpt)}`).join('\n');
  const prompt = { excerpts, earlier, question: text, answerSoFar: '' };
  const { right, wrong = '' } = question;
  const holdsAnswer = question.answers.some((key) => evidence.toLowerCase().includes(key.toLowerCase()));
  if (!right || (!places.includes(own!) && !holdsAnswer)) return [{ prompt, wrong }];
  // An answer that goes beyond the evidence would teach the model to invent.
  if (missingTerms(right, evidence, { question: text, exists: () => true }).length > 0) return [];
  const [first, second] = claimSpans(right);
  if (!second || random() < 0.7) return [{ prompt, right, wrong }];
  const rest = right.slice(second[0]);
  const continuing = { ...prompt, answerSoFar: `${answerMark} ${right.slice(...first!)}` };
  return [{ prompt: continuing, right: rest, wrong: minimalEdit(rest, evidence) ?? wrong }];
}

/** Questions that point at their subject: the README's opening, and a selected function that its comment describes. */
function pointedLessons({ name, passages }: Collection): Lesson[] {
  const lesson = (subject: StoredPassage[], question: string, right: string | undefined): Lesson[] => {
    const excerpts: Excerpt[] = wholeEvidence(
      subject.map((passage) => ({
        passage,
        score: 0,
        reading: { logit: 0, uncertainty: 0, units: splitUnits(passage).map((unit) => ({ ...unit, score: 1 })) },
      })),
      promptBudget,
    );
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
