/** The generator's prompt. The anti-expert unit is trained on exactly this. */
import type { DecoderNetwork } from '../inference/networks.ts';
import type { ChatMessage } from '../protocol/engine.ts';
import { excerptText, titleOf, type Excerpt } from './evidence.ts';

export const refusal = 'Not in the sources.';
/** The unit opens an answer with this one token, so that its probability is the model's belief that it can answer. */
export const answerMark = '>';

export const noHint = 'none';

const instruction = `Answer the question in one or two sentences, using only the sources. If they do not answer it, say: ${refusal}`;
const maxEarlierLength = 200;

export interface Prompt {
  excerpts: Excerpt[];
  earlier: string[];
  question: string;
  /** The extractor's best guess, or `noHint`. Absent where there is nothing to extract, as for a summary. */
  hint?: string;
  /** The sentences already accepted, which the generator continues. */
  answerSoFar: string;
}

/** For a generator on a server, which is a better reader than the extractor and so gets no hint. */
export function chatMessages(prompt: Prompt): ChatMessage[] {
  const sofar = prompt.answerSoFar && `\nThe answer begins "${prompt.answerSoFar}". Write only the rest.`;
  return [
    { role: 'system', content: instruction },
    { role: 'user', content: sourcesText(prompt) + questionText(prompt) + sofar },
  ];
}

type Vocabulary = Pick<DecoderNetwork, 'tokenizer' | 'architecture'>;

interface ChatTokens {
  context: number[];
  lead: number[];
  stop: number;
}

/** The unit acts from the question on, so `context` serves every mode. */
export function promptTokens(vocabulary: Vocabulary, prompt: Prompt): ChatTokens {
  const { hint, answerSoFar } = prompt;
  return chatTokens(vocabulary, {
    system: instruction,
    read: sourcesText(prompt),
    asked: questionText(prompt) + (hint === undefined ? '' : `\nLikely answer: ${hint}`),
    answerSoFar,
  });
}

/** ChatML, which SmolLM2 and Qwen3 share. The user's turn is `read`, which ends the context, and then `asked`. */
export function chatTokens(
  { tokenizer, architecture }: Vocabulary,
  { system, read, asked, answerSoFar }: Record<'system' | 'read' | 'asked' | 'answerSoFar', string>,
): ChatTokens {
  const [start, stop] = [tokenizer.special('<|im_start|>'), tokenizer.special('<|im_end|>')];
  const text = (content: string): number[] => tokenizer.encode(content);
  const noThinking =
    architecture === 'qwen3'
      ? [tokenizer.special('<think>'), ...text('\n\n'), tokenizer.special('</think>'), ...text('\n\n')]
      : [];
  return {
    context: [start, ...text(`system\n${system}`), stop, ...text('\n'), start, ...text(`user\n${read}`)],
    lead: [...text(asked), stop, ...text('\n'), start, ...text('assistant\n'), ...noThinking, ...text(answerSoFar)],
    stop,
  };
}

/** The best source comes last, next to the question, where a small model attends most. */
function sourcesText({ excerpts }: Prompt): string {
  return excerpts
    .map((excerpt) => `[${titleOf(excerpt.passage)}]\n${excerptText(excerpt)}\n\n`)
    .reverse()
    .join('');
}

function questionText({ earlier, question }: Prompt): string {
  const turns = earlier.map((turn) => `Earlier question: ${turn.slice(0, maxEarlierLength)}\n`);
  return `${turns.join('')}Question: ${question}`;
}
