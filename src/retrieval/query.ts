/** Step one: works out what a question asks, before anything is searched. */
import type { EncoderNetwork } from '../inference/networks.ts';
import { FootnoteError } from '../protocol/errors.ts';
import { maxQuestionLength, type Question, type Understanding } from '../protocol/search.ts';
import type { IndexReader } from '../store/reader.ts';
import { readDescription, type Description } from './clues.ts';
import { readPastedError, type PastedError } from './pastedError.ts';
import { embedQuestion, maxEarlierTurns, route, turnsLeanedOn, type Route } from './routing.ts';
import { correctSpelling, type Spelling } from './spelling.ts';
import { writtenForm } from './spoken.ts';
import { tellingWords } from './words.ts';

export type Wording = Description & PastedError;

export interface Query extends Wording, Spelling {
  /** The earlier turns that the question leans on, oldest first. */
  earlier: string[];
  /** Absent without an encoder. */
  route?: Route;
  clueVectors: Float32Array[];
}

export function checkQuestion({ question }: Question): void {
  if (!question.trim()) throw new FootnoteError('bad-input', 'The question is empty. Type what you want to know.');
  if (question.length > maxQuestionLength) {
    throw new FootnoteError(
      'bad-input',
      `The question has ${question.length} characters and the limit is ${maxQuestionLength}. Keep only the part that matters.`,
    );
  }
}

export async function understand(
  request: Question,
  reader: IndexReader,
  encoder: EncoderNetwork | undefined,
  classThreshold: number,
): Promise<Query> {
  const exists = (name: string): boolean => reader.passageFrequency(name) > 0;
  const wording = readWording(request.question, exists);
  const spelling = correctSpelling(wording.text, reader, encoder?.tokenizer);
  const history = (request.history ?? [])
    .slice(-maxEarlierTurns)
    .map((turn) => readWording(turn.slice(0, maxQuestionLength), exists).text);
  if (!encoder) return { ...wording, ...spelling, earlier: history.slice(-1), clueVectors: [] };

  const earlier = await turnsLeanedOn(encoder, history, spelling.text);
  const clueVectors: Float32Array[] = [];
  for (const clue of wording.clues) clueVectors.push(await embedQuestion(encoder, null, [], clue.text));
  const routed = await route(encoder, earlier, spelling.text, request.class ?? 'auto', classThreshold);
  return { ...wording, ...spelling, earlier, clueVectors, route: routed };
}

/** The text that the models read. Training examples go through this too. */
export function readWording(question: string, exists: (name: string) => boolean): Wording {
  const error = readPastedError(writtenForm(question.normalize('NFC').trim(), exists));
  return { ...error, ...readDescription(error.text) };
}

export function describeQuery({ text, earlier, corrections, route: routed }: Query): Understanding {
  const meant = corrections.reduce(
    (sofar, { typed, corrected }) => sofar.replace(`${typed} ${corrected}`, corrected),
    text,
  );
  return {
    meaning: [...earlier, meant].join(' → '),
    corrections,
    class: routed?.class ?? null,
    terms: tellingWords([...earlier, text].join(' ')),
  };
}
