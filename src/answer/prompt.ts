/** The generator's prompt. The anti-expert unit is trained on exactly this. */
import type { DecoderNetwork } from '../inference/networks.ts';
import type { ChatMessage } from '../protocol/engine.ts';
import { excerptText, titleOf, type Excerpt } from './evidence.ts';

export const refusal = 'Not in the sources.';
/** The unit opens an answer with this one token, so that its probability is the model's belief that it can answer. */
export const answerMark = '>';

const instruction = `Answer the question in one or two sentences, using only the sources. If they do not answer it, say: ${refusal}`;
const maxQuestionLength = 600;

export interface Prompt {
  excerpts: Excerpt[];
  earlier: string[];
  question: string;
  /** The sentences already accepted, which the generator continues. */
  answerSoFar: string;
}

export function chatMessages(prompt: Prompt): ChatMessage[] {
  const sofar = prompt.answerSoFar && `\nThe answer begins "${prompt.answerSoFar}". Write only the rest.`;
  return [
    { role: 'system', content: instruction },
    { role: 'user', content: sourcesText(prompt) + questionText(prompt) + sofar },
  ];
}

/** ChatML, which SmolLM2 and Qwen3 share. The unit acts from the question on, so `context` serves every mode. */
export function promptTokens(
  { tokenizer, architecture }: Pick<DecoderNetwork, 'tokenizer' | 'architecture'>,
  prompt: Prompt,
): { context: number[]; lead: number[]; stop: number } {
  const [start, stop] = [tokenizer.special('<|im_start|>'), tokenizer.special('<|im_end|>')];
  const text = (content: string): number[] => tokenizer.encode(content);
  const noThinking =
    architecture === 'qwen3'
      ? [tokenizer.special('<think>'), ...text('\n\n'), tokenizer.special('</think>'), ...text('\n\n')]
      : [];
  return {
    context: [
      start,
      ...text(`system\n${instruction}`),
      stop,
      ...text('\n'),
      start,
      ...text(`user\n${sourcesText(prompt)}`),
    ],
    lead: [
      ...text(questionText(prompt)),
      stop,
      ...text('\n'),
      start,
      ...text('assistant\n'),
      ...noThinking,
      ...text(prompt.answerSoFar),
    ],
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
  const turns = earlier.map((turn) => `Earlier question: ${turn.slice(0, maxQuestionLength / 3)}\n`);
  return `${turns.join('')}Question: ${question.slice(0, maxQuestionLength)}`;
}
