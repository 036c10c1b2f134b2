/** Reads a `config.json` into the sizes that the compiler needs, and refuses what it cannot build. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { FootnoteError } from '../../protocol/errors.ts';

interface Sizes {
  vocabulary: number;
  width: number;
  mlpWidth: number;
  layers: number;
  heads: number;
  headWidth: number;
  maxTokens: number;
  epsilon: number;
}

export interface BertConfig extends Sizes {
  /** RoBERTa is BERT under another name, with one segment and positions that start later. */
  architecture: 'bert' | 'roberta';
  firstPosition: number;
  segments: number;
}

export interface ModernBertConfig extends Sizes {
  architecture: 'modernbert';
  globalEvery: number;
  /** How far to either side a local layer sees. */
  reach: number;
  globalFrequencies: number[];
  localFrequencies: number[];
}

export interface DecoderConfig extends Sizes {
  architecture: 'llama' | 'qwen3';
  kvHeads: number;
  tiedHead: boolean;
  /** RoPE's angle per position, for each pair of a head's channels. */
  frequencies: number[];
}

export type EncoderConfig = BertConfig | ModernBertConfig;

/** Prompts are a few hundred tokens, and the rotary tables grow with this. */
const maxPositions = 8192;

const size = z.int().positive();
/** Weights are quantised in blocks of 32. */
const layerWidth = size.multipleOf(32);
const common = z.object({
  vocab_size: size,
  hidden_size: layerWidth,
  intermediate_size: layerWidth,
  num_hidden_layers: size,
  num_attention_heads: size,
  head_dim: size.multipleOf(16).nullish(),
  max_position_embeddings: size,
});

const encoderFile = z.discriminatedUnion('model_type', [
  common.extend({
    model_type: z.enum(['bert', 'roberta']),
    layer_norm_eps: z.number(),
    type_vocab_size: size.default(2),
  }),
  common.extend({
    model_type: z.literal('modernbert'),
    norm_eps: z.number(),
    global_attn_every_n_layers: size,
    local_attention: size,
    global_rope_theta: z.number(),
    local_rope_theta: z.number(),
  }),
]);

const ropeFile = z.object({
  rope_type: z.enum(['default', 'linear', 'llama3']).optional(),
  type: z.enum(['default', 'linear', 'llama3']).optional(),
  rope_theta: z.number().optional(),
  factor: z.number().default(1),
  low_freq_factor: z.number().default(1),
  high_freq_factor: z.number().default(4),
  original_max_position_embeddings: size.default(8192),
});

const decoderFile = z.object({
  model_type: z.enum(['llama', 'qwen3']),
  ...common.shape,
  num_key_value_heads: size.nullish(),
  hidden_act: z.literal('silu').optional(),
  rms_norm_eps: z.number().default(1e-6),
  tie_word_embeddings: z.boolean().default(false),
  use_sliding_window: z.literal(false).optional(),
  quantization_config: z.null('the weights must not be quantised').optional(),
  rope_theta: z.number().default(10_000),
  // Transformers 5 writes `rope_parameters`, where earlier versions wrote `rope_scaling` and `rope_theta`.
  rope_scaling: ropeFile.nullish(),
  rope_parameters: ropeFile.nullish(),
});

export function readConfigFile(folder: string): unknown {
  const path = join(folder, 'config.json');
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch (cause) {
    throw new FootnoteError('damaged', `${path} cannot be read as JSON. Replace it.`, { cause });
  }
}

export function encoderConfig(json: unknown): EncoderConfig {
  const file = encoderFile.parse(json);
  if (file.model_type !== 'modernbert') {
    const shape = sizes(file, file.layer_norm_eps);
    const firstPosition = file.model_type === 'roberta' ? 2 : 0;
    const maxTokens = shape.maxTokens - firstPosition;
    return { architecture: file.model_type, ...shape, maxTokens, firstPosition, segments: file.type_vocab_size };
  }
  const shape = sizes(file, file.norm_eps);
  return {
    architecture: 'modernbert',
    ...shape,
    globalEvery: file.global_attn_every_n_layers,
    reach: file.local_attention / 2,
    globalFrequencies: ropeFrequencies(file.global_rope_theta, shape.headWidth),
    localFrequencies: ropeFrequencies(file.local_rope_theta, shape.headWidth),
  };
}

export function decoderConfig(json: unknown): DecoderConfig {
  const { data: file, error } = decoderFile.safeParse(json);
  if (!file) {
    const { path, message } = error.issues[0]!;
    throw new FootnoteError(
      'unsupported',
      `Footnote cannot run this generator, because of "${path.join('.')}" in its config.json (${message}). ` +
        'Choose another Llama or Qwen3 model, or serve this one from an endpoint.',
    );
  }
  const shape = sizes(file, file.rms_norm_eps);
  const rope = file.rope_scaling ?? file.rope_parameters;
  const frequencies = ropeFrequencies(rope?.rope_theta ?? file.rope_theta, shape.headWidth);
  return {
    architecture: file.model_type,
    ...shape,
    kvHeads: file.num_key_value_heads ?? shape.heads,
    tiedHead: file.tie_word_embeddings,
    frequencies: rope ? frequencies.map((frequency) => scaleFrequency(frequency, rope)) : frequencies,
  };
}

function sizes(file: z.infer<typeof common>, epsilon: number): Sizes {
  return {
    vocabulary: file.vocab_size,
    width: file.hidden_size,
    mlpWidth: file.intermediate_size,
    layers: file.num_hidden_layers,
    heads: file.num_attention_heads,
    headWidth: file.head_dim ?? file.hidden_size / file.num_attention_heads,
    maxTokens: Math.min(file.max_position_embeddings, maxPositions),
    epsilon,
  };
}

function ropeFrequencies(theta: number, headWidth: number): number[] {
  return Array.from({ length: headWidth / 2 }, (_, pair) => theta ** ((-2 * pair) / headWidth));
}

function scaleFrequency(frequency: number, rope: z.infer<typeof ropeFile>): number {
  const kind = rope.rope_type ?? rope.type;
  if (kind === 'linear') return frequency / rope.factor;
  if (kind !== 'llama3') return frequency;
  // Waves that turn often within the trained length are kept, slow ones are stretched, and those between are blended.
  const turns = (rope.original_max_position_embeddings * frequency) / (2 * Math.PI);
  const blend = (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor);
  const kept = Math.min(1, Math.max(0, blend));
  return frequency * (kept + (1 - kept) / rope.factor);
}
