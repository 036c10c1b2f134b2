/** What the rest of Footnote sees of a running model. */
import type { Device, GenerationMode } from '../protocol/settings.ts';

/** Text is always text: a special token's spelling in it never becomes that token. */
export interface Tokenizer {
  /** Adds no special tokens. */
  encode(text: string): number[];
  decode(ids: number[]): string;
  /** The id of a special token, such as `[SEP]` or `<|im_end|>`. */
  special(token: string): number;
}

export interface Tensor {
  shape: number[];
  data: Float32Array;
}

/** A BERT, RoBERTa or ModernBERT with one of our trained parts merged in. */
export interface EncoderNetwork {
  tokenizer: Tokenizer;
  device: Device;
  width: number;
  /** The id of the first control token; the others follow it. */
  firstControlToken: number;
  /** The part's `head.*` tensors, by name without that prefix. Heads run in TypeScript. */
  heads: Map<string, Tensor>;
  /** The last hidden states, [ids.length, width]. `segments` are BERT's token types, 0 by default. */
  run(ids: number[], segments?: number[]): Promise<Float32Array>;
}

export interface DecodeRequest {
  /** Read in base mode. Whatever it shares with the previous request's context is not computed again. */
  context: number[];
  /** Follows the context and is read in `mode`, as is every generated token. Not empty. */
  lead: number[];
  mode: GenerationMode;
  maxTokens: number;
  stopTokens: number[];
  /** Where drafts are looked up. The output is that of greedy decoding, whatever this holds. */
  draftSource: number[];
  signal: AbortSignal;
}

export interface DecodedToken {
  id: number;
  probability: number;
}

/** A Llama or Qwen3 decoder, with anti-expert units where it has them. */
export interface DecoderNetwork {
  tokenizer: Tokenizer;
  device: Device;
  architecture: 'llama' | 'qwen3';
  hasUnit: boolean;
  /** Yields no stop token. The consumer may leave early, and may run other networks between tokens. */
  generate(request: DecodeRequest): AsyncIterable<DecodedToken>;
}

export type EncoderRole = 'encoder' | 'reranker' | 'extractor' | 'verifier';

/** Loads on first use. Each gives undefined while its weights are missing or the runtime cannot load. */
export interface Networks {
  encoder(role: EncoderRole): Promise<EncoderNetwork | undefined>;
  decoder(): Promise<DecoderNetwork | undefined>;
  /** Of the generator. It loads nothing. */
  hasUnit(): boolean;
}
