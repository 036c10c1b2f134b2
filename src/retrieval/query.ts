/** Step one: works out what a question asks, before anything is searched. */
import type { EncoderNetwork } from '../inference/networks.ts';
import { FootnoteError } from '../protocol/errors.ts';
import { maxQuestionLength, type Question, type Understanding } from '../protocol/search.ts';
import type { IndexReader } from '../store/reader.ts';
import { classify, classSignals } from './classifier.ts';
import { readDescription, type Description } from './clues.ts';
import { readPastedError, type PastedError } from './pastedError.ts';
import { asksAboutProject } from './pointers.ts';
import { embedQuestion, maxEarlierTurns, refersBack, route, turnsLeanedOn, type Route } from './routing.ts';
import { asMeant, correctSpelling, type Spelling } from './spelling.ts';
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

/** In characters; about what the reranker reads of a question. */
const maxModelLength = 480;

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
  const turns = (request.history ?? []).slice(-maxEarlierTurns).map((turn) => turn.slice(0, maxQuestionLength));
  // After "What does this project do?", "it" is the project, as it is in a first question.
  const history = turns
    .slice(turns.findLastIndex(asksAboutProject) + 1)
    .map((turn) => correctSpelling(readWording(turn, exists).text, reader, encoder?.tokenizer))
    .map(asMeant);
  if (!encoder) {
    const earlier = refersBack(spelling.text) ? history.slice(-1) : [];
    return { ...wording, ...spelling, earlier, clueVectors: [] };
  }

  const earlier = await turnsLeanedOn(encoder, history, spelling.text);
  const clueVectors: Float32Array[] = [];
  for (const clue of wording.clues) clueVectors.push((await embedQuestion(encoder, null, [], clue.text)).vector);
  const { class: choice = 'auto', scope } = request;
  const routed = await route(encoder, earlier, spelling.text, (neutral) => {
    if (choice !== 'auto') return choice === 'none' ? null : choice;
    return classify(
      classSignals(encoder, { ...neutral, question: wholeQuestion({ earlier, ...spelling }) }, reader, scope),
      classThreshold,
    );
  });
  return { ...wording, ...spelling, earlier, clueVectors, route: routed };
}

/** The text that the models read. Training examples go through this too. */
export function readWording(question: string, exists: (name: string) => boolean): Wording {
  const error = readPastedError(writtenForm(question.normalize('NFC').trim(), exists));
  const description = readDescription(error.text);
  return { ...error, ...description, text: shortened(description.text) };
}

/** The models read only so much, and the question may stand before a pasted log or after it. */
function shortened(text: string): string {
  if (text.length <= maxModelLength) return text;
  const [head, tail] = [text.slice(0, maxModelLength / 2), text.slice(-maxModelLength / 2)];
  return `${head.replace(/\s\S*$/, '')} … ${tail.replace(/^\S*\s/, '')}`;
}

export function wholeQuestion({ earlier, text }: Pick<Query, 'earlier' | 'text'>): string {
  return [...earlier, text].join(' ');
}

export function describeQuery({ text, earlier, corrections, route: routed }: Query): Understanding {
  return {
    meaning: [...earlier, asMeant({ text, corrections })].join(' → '),
    corrections,
    class: routed?.class ?? null,
    terms: tellingWords(wholeQuestion({ earlier, text })),
  };
}
