/** Two questions in one, whose answers may well stand in different files. */
import type { Answer, AnswerStats } from '../protocol/answers.ts';
import { overlaps } from '../retrieval/spans.ts';
import { tellingWords } from '../retrieval/words.ts';
import { joinClaims } from './sentences.ts';

const opener = String.raw`(?:what|which|where|how|who|why)(?:'s)? `;
const twoQuestions = new RegExp(
  String.raw`^(${opener}[^?\n]+?)(?:,? and |\? (?:(?:and|also),? )?)(${opener}[^?\n]+\??)$`,
  'i',
);
/** "…, and why?" and "…and how do I?" belong to the question before them. */
const minWords = 2;

/** The question alone, unless it is plainly two. */
export function questionParts(question: string): string[] {
  const parts = twoQuestions.exec(question.trim())?.slice(1);
  return parts?.every((part) => tellingWords(part).length >= minWords) ? parts : [question];
}

/** It is as sure as its weakest part, and says which part has no answer. */
export function joinAnswers(parts: string[], answers: Answer[]): Answer {
  const answered = answers.filter(({ outcome }) => outcome === 'answered');
  const [weakest = answers[0]!] = answered.toSorted((a, b) => a.confidence - b.confidence);
  const sentences = distinct(
    answered.flatMap((answer) => answer.sentences),
    (a, b) => a.text === b.text,
  );
  const unanswered = answered.length > 0 ? parts.filter((_, at) => !answered.includes(answers[at]!)) : [];
  const total = (measure: (answer: Answer) => number): number => answers.reduce((sum, each) => sum + measure(each), 0);
  const stats = { ...weakest.stats };
  for (const name of Object.keys(stats) as (keyof AnswerStats)[]) stats[name] = total((each) => each.stats[name]);
  // The parts' sources take turns.
  const sources = answers
    .flatMap((answer) => answer.sources.map((source, place) => ({ source, place })))
    .sort((a, b) => a.place - b.place)
    .map(({ source }) => source);
  return {
    ...weakest,
    answer: answered.length > 0 ? joinClaims(sentences) : weakest.answer,
    quoted: answered.some(({ quoted }) => quoted),
    sentences,
    withheld: answers.flatMap(({ withheld }) => withheld),
    notes: distinct(
      answered.flatMap(({ notes }) => notes),
      overlaps,
    ),
    caveats: [
      ...unanswered.map((part) => `This answer is incomplete: Footnote found no answer to "${part}".`),
      ...new Set((answered.length > 0 ? answered : answers).flatMap(({ caveats }) => caveats)),
    ],
    choices: [],
    sources: distinct(sources, overlaps),
    evidence: answers.flatMap(({ evidence = [] }) => evidence),
    understanding: {
      ...answers[0]!.understanding,
      meaning: `${answers[0]!.understanding.meaning} + ${parts.slice(1).join(' + ')}`,
      corrections: distinct(
        answers.flatMap(({ understanding }) => understanding.corrections),
        (a, b) => a.typed === b.typed,
      ),
      terms: [...new Set(answers.flatMap(({ understanding }) => understanding.terms))],
    },
    ms: total(({ ms }) => ms),
    stats,
  };
}

function distinct<Item>(items: Item[], same: (a: Item, b: Item) => boolean): Item[] {
  return items.filter((item, at) => items.findIndex((other) => same(other, item)) === at);
}
