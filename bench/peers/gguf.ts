/** Converts a SmolLM2 checkpoint to GGUF version 3 at Q8_0, as llama.cpp's convert_hf_to_gguf.py does. */
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openSafetensors, readValues } from '../../src/inference/weights/safetensors.ts';

const valueTypes = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const tensorTypes = { f32: 0, q8_0: 8 };
const alignment = 32;
const blockLength = 32;

const tensorNames: Record<string, string> = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
};

export async function convertToGguf(folder: string, file: string): Promise<void> {
  const readJson = (name: string) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  const config = readJson('config.json');
  const headWidth = config.hidden_size / config.num_attention_heads;
  const tokenizer = readJson('tokenizer.json');
  const vocabulary: Record<string, number> = tokenizer.model.vocab;
  const tokens = Object.keys(vocabulary).sort((a, b) => vocabulary[a]! - vocabulary[b]!);
  const specialIds = new Set((tokenizer.added_tokens as { id: number }[]).map(({ id }) => id));
  const merges = (tokenizer.model.merges as (string | string[])[]).map((pair) => [pair].flat().join(' '));

  const metadata = Object.entries({
    'general.architecture': typed('string', 'llama'),
    'general.file_type': typed('uint32', 7),
    'general.quantization_version': typed('uint32', 2),
    'llama.block_count': typed('uint32', config.num_hidden_layers),
    'llama.context_length': typed('uint32', config.max_position_embeddings),
    'llama.embedding_length': typed('uint32', config.hidden_size),
    'llama.feed_forward_length': typed('uint32', config.intermediate_size),
    'llama.attention.head_count': typed('uint32', config.num_attention_heads),
    'llama.attention.head_count_kv': typed('uint32', config.num_key_value_heads),
    'llama.attention.layer_norm_rms_epsilon': typed('float32', config.rms_norm_eps),
    'llama.rope.freq_base': typed('float32', config.rope_theta),
    'llama.rope.dimension_count': typed('uint32', headWidth),
    'tokenizer.ggml.model': typed('string', 'gpt2'),
    'tokenizer.ggml.pre': typed('string', 'smollm'),
    'tokenizer.ggml.tokens': typed('string', tokens),
    // 1 is a normal token, 3 a control token.
    'tokenizer.ggml.token_type': typed(
      'int32',
      tokens.map((_, id) => (specialIds.has(id) ? 3 : 1)),
    ),
    'tokenizer.ggml.merges': typed('string', merges),
    'tokenizer.ggml.bos_token_id': typed('uint32', config.bos_token_id),
    'tokenizer.ggml.eos_token_id': typed('uint32', config.eos_token_id),
    'tokenizer.ggml.add_bos_token': typed('bool', false),
    'tokenizer.chat_template': typed('string', readJson('tokenizer_config.json').chat_template),
  }).map(([key, value]) => Buffer.concat([encoders.string(key), value]));

  const infos: Buffer[] = [];
  const blobs: Buffer[] = [];
  let offset = 0;
  for (const [name, tensor] of openSafetensors(join(folder, 'model.safetensors')).tensors) {
    const { shape } = tensor;
    const values = await readValues(tensor);
    const layer = /layers\.(\d+)/.exec(name)?.[1];
    const role = name.split('.').at(-2)!;
    const rotary = role === 'q_proj' || role === 'k_proj';
    const matrix = shape.length === 2;
    const blob = padded(
      matrix ? quantise(rotary ? interleaveHalves(values, shape[1]!, headWidth) : values) : Buffer.from(values.buffer),
    );
    infos.push(
      encoders.string(`${layer ? `blk.${layer}.` : ''}${tensorNames[role]}.weight`),
      encoders.uint32(shape.length),
      ...shape.toReversed().map(uint64),
      encoders.uint32(matrix ? tensorTypes.q8_0 : tensorTypes.f32),
      uint64(offset),
    );
    blobs.push(blob);
    offset += blob.length;
  }
  const counts = [uint64(blobs.length), uint64(metadata.length)];
  const header = Buffer.concat([Buffer.from('GGUF'), encoders.uint32(3), ...counts, ...metadata, ...infos]);
  writeFileSync(`${file}.part`, Buffer.concat([padded(header), ...blobs]));
  renameSync(`${file}.part`, file);
}

/** Transformers rotates row i of a head with row i + width/2; llama.cpp rotates neighbouring rows. */
function interleaveHalves(values: Float32Array, columns: number, headWidth: number): Float32Array {
  const result = new Float32Array(values.length);
  for (let row = 0; row < values.length / columns; row++) {
    const inHead = row % headWidth;
    const source = row - inHead + (inHead >> 1) + (inHead % 2) * (headWidth / 2);
    result.set(values.subarray(source * columns, (source + 1) * columns), row * columns);
  }
  return result;
}

/** Q8_0: each block of 32 values is a float16 scale and 32 signed bytes. */
function quantise(values: Float32Array): Buffer {
  const result = new DataView(new ArrayBuffer((values.length / blockLength) * (2 + blockLength)));
  for (let start = 0, at = 0; start < values.length; start += blockLength, at += 2 + blockLength) {
    let largest = 0;
    for (let i = 0; i < blockLength; i++) largest = Math.max(largest, Math.abs(values[start + i]!));
    result.setFloat16(at, largest / 127, true);
    for (let i = 0; i < blockLength; i++) result.setInt8(at + 2 + i, Math.round((values[start + i]! * 127) / largest));
  }
  return Buffer.from(result.buffer);
}

const encoders = {
  uint32: (value: number) => Buffer.from(Uint32Array.of(value).buffer),
  int32: (value: number) => Buffer.from(Int32Array.of(value).buffer),
  float32: (value: number) => Buffer.from(Float32Array.of(value).buffer),
  bool: (value: boolean) => Buffer.of(Number(value)),
  string: (value: string) => Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]),
};

function typed(type: keyof typeof encoders, value: unknown): Buffer {
  const encode = encoders[type] as (value: unknown) => Buffer;
  const tag = encoders.uint32(valueTypes[type]);
  if (!Array.isArray(value)) return Buffer.concat([tag, encode(value)]);
  return Buffer.concat([encoders.uint32(valueTypes.array), tag, uint64(value.length), ...value.map(encode)]);
}

function uint64(value: number): Buffer {
  return Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
}

function padded(bytes: Buffer): Buffer {
  return Buffer.concat([bytes], Math.ceil(bytes.length / alignment) * alignment);
}
