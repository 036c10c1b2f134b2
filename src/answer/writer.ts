/** Step four: streams a generator's text for a prompt. */
import type { Networks } from '../inference/networks.ts';
import type { GenerationMode } from '../protocol/settings.ts';
import { required, type Context } from '../retrieval/context.ts';
import { answerMark, promptTokens, type Prompt } from './prompt.ts';
import { remoteWriter } from './remoteWriter.ts';

export interface Piece {
  text: string;
  /** 1 where the generator does not say. */
  probability: number;
}

export interface Writer {
  /** Where the text is generated, unless that is with the other networks. */
  device?: string;
  mode: GenerationMode;
  /** Its token probabilities are those that the confidence was fitted on. */
  calibrated: boolean;
  promptLength(prompt: Prompt): Promise<number>;
  write(prompt: Prompt, signal: AbortSignal): AsyncIterable<Piece>;
  /** A reply of this many pieces was cut off. */
  maxPieces: number;
}

const maxTokens = 110;

export function chooseWriter({ networks, settings, editorModel }: Context, mode = settings.mode): Writer {
  if (settings.remoteGenerator) return remoteWriter(settings.remoteGenerator, settings, editorModel);
  return localWriter(networks, mode);
}

/** Loading the generator takes seconds, so that waits until something is written. */
function localWriter(networks: Networks, wantedMode: GenerationMode): Writer {
  const mode = networks.hasUnit() ? wantedMode : 'base';
  return {
    mode,
    calibrated: mode === 'expert',
    maxPieces: maxTokens,
    async promptLength(prompt) {
      const { context, lead } = promptTokens(required(await networks.decoder()), prompt);
      return context.length + lead.length;
    },
    async *write(prompt, signal) {
      const decoder = required(await networks.decoder());
      const marked = mode !== 'base' && prompt.answerSoFar ? `${answerMark} ${prompt.answerSoFar}` : prompt.answerSoFar;
      const { context, lead, stop } = promptTokens(decoder, { ...prompt, answerSoFar: marked });
      const request = { context, lead, mode, maxTokens, stopTokens: [stop], draftSource: context, signal };
      let pending: number[] = [];
      for await (const { id, probability } of decoder.generate(request)) {
        pending.push(id);
        const text = decoder.tokenizer.decode(pending);
        // A character of several bytes may span tokens.
        const whole = !text.endsWith('\ufffd');
        if (whole) pending = [];
        yield { text: whole ? text : '', probability };
      }
    },
  };
}
