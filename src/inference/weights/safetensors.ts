/** Reads safetensors files, a range of values at a time, as 32-bit floats. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { FootnoteError } from '../../protocol/errors.ts';

export interface StoredTensor {
  path: string;
  dtype: string;
  shape: number[];
  /** Where its bytes start in the file. */
  offset: number;
}

export interface Safetensors {
  metadata: Record<string, string>;
  tensors: Map<string, StoredTensor>;
}

interface HeaderEntry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

/** The format's own limit. */
const maxHeaderBytes = 100_000_000;
const bytesPerValue: Record<string, number> = { F32: 4, F16: 2, BF16: 2 };

/** Reads the header only. */
export function openSafetensors(path: string): Safetensors {
  const file = openSync(path, 'r');
  try {
    const prefix = Buffer.alloc(8);
    readSync(file, prefix, 0, 8, 0);
    const headerBytes = Number(prefix.readBigUInt64LE());
    if (headerBytes > maxHeaderBytes) throw new Error('It has no header.');
    const header = Buffer.alloc(headerBytes);
    readSync(file, header, 0, headerBytes, 8);
    const { __metadata__: metadata = {}, ...entries } = JSON.parse(header.toString());
    const { size } = fstatSync(file);
    const tensors = new Map<string, StoredTensor>();
    for (const [name, { dtype, shape, data_offsets: range }] of Object.entries<HeaderEntry>(entries)) {
      if (8 + headerBytes + range[1] > size) throw new Error('It is cut short.');
      tensors.set(name, { path, dtype, shape, offset: 8 + headerBytes + range[0] });
    }
    return { metadata, tensors };
  } catch (cause) {
    throw new FootnoteError('damaged', `${path} is not a whole safetensors file. Replace it.`, { cause });
  } finally {
    closeSync(file);
  }
}

export function valueCount(shape: number[]): number {
  return shape.reduce((count, size) => count * size, 1);
}

export async function readValues(
  tensor: StoredTensor,
  first = 0,
  count = valueCount(tensor.shape),
): Promise<Float32Array> {
  const size = bytesPerValue[tensor.dtype];
  if (!size) {
    throw new FootnoteError(
      'unsupported',
      `${tensor.path} holds ${tensor.dtype} weights. Choose a model that is stored as F32, F16 or BF16.`,
    );
  }
  const bytes = new Uint8Array(count * size);
  const file = await open(tensor.path);
  try {
    await file.read(bytes, 0, bytes.length, tensor.offset + first * size);
  } finally {
    await file.close();
  }
  if (tensor.dtype === 'F32') return new Float32Array(bytes.buffer);
  const halves = new Uint16Array(bytes.buffer);
  return tensor.dtype === 'BF16' ? widenBrainFloats(halves) : widenHalfFloats(halves);
}

/** A bfloat16 is the upper half of a float32. */
function widenBrainFloats(halves: Uint16Array): Float32Array {
  const words = new Uint32Array(halves.length);
  for (let i = 0; i < halves.length; i++) words[i] = halves[i]! << 16;
  return new Float32Array(words.buffer);
}

/** Node 22 has no Float16Array. Moves the bits into place, then corrects the exponent's bias from 15 to 127. */
function widenHalfFloats(halves: Uint16Array): Float32Array {
  const words = new Uint32Array(halves.length);
  const values = new Float32Array(words.buffer);
  for (let i = 0; i < halves.length; i++) {
    words[i] = ((halves[i]! & 0x8000) << 16) | ((halves[i]! & 0x7fff) << 13);
    values[i]! *= 2 ** 112;
  }
  return values;
}
