/** A model folder's safetensors, with one of our trained parts merged in as they are read. */
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { FootnoteError } from '../../protocol/errors.ts';
import type { Tensor } from '../networks.ts';
import type { Matrix, Weights } from './matrix.ts';
import { openSafetensors, readValues, valueCount, type Safetensors, type StoredTensor } from './safetensors.ts';

export const singleWeightFile = 'model.safetensors';
export const shardIndexFile = 'model.safetensors.index.json';

/** The names of the files that hold the weights, whether or not they are there. */
export function weightFiles(folder: string): string[] {
  const index = join(folder, shardIndexFile);
  if (existsSync(join(folder, singleWeightFile)) || !existsSync(index)) return [singleWeightFile];
  try {
    const shards = Object.values<string>(JSON.parse(readFileSync(index, 'utf8')).weight_map);
    // The index comes from a stranger, and its names become paths.
    if (shards.some((name) => name !== basename(name) || !name.endsWith('.safetensors'))) throw new Error('Bad name.');
    return [...new Set(shards)];
  } catch (cause) {
    throw new FootnoteError('damaged', `${index} is not a list of safetensors files. Replace it.`, { cause });
  }
}

/**
 * A part's `NAME.lora_a` [r, in], `NAME.lora_b` [out, r] and `NAME.delta` turn the base's NAME into W + ba + delta.
 * Its other tensors are found under their own names.
 */
export class Checkpoint implements Weights {
  private readonly folder: string;
  private readonly tensors: Map<string, StoredTensor>;
  private readonly unused: Set<string>;

  constructor(folder: string, part?: Safetensors) {
    const files = weightFiles(folder).map((name) => openSafetensors(join(folder, name)));
    this.folder = folder;
    this.tensors = new Map([...files, ...(part ? [part] : [])].flatMap((file) => [...file.tensors]));
    this.unused = new Set([...(part?.tensors.keys() ?? [])].filter((name) => !name.startsWith(headPrefix)));
  }

  has(name: string): boolean {
    return this.tensors.has(name);
  }

  rowsOf(name: string): number | undefined {
    return this.tensors.get(name)?.shape[0];
  }

  matrix(name: string, rows: number, columns: number): Matrix {
    const base = this.take(name, rows, columns);
    const delta = this.has(`${name}.delta`) && this.take(`${name}.delta`, rows, columns);
    const rank = this.rowsOf(`${name}.lora_a`);
    const lora = rank && { a: this.take(`${name}.lora_a`, rank, columns), b: this.take(`${name}.lora_b`, rows, rank) };
    return {
      rows,
      columns,
      async read(firstRow, rowCount) {
        const rowsFrom = (tensor: StoredTensor, width: number) =>
          readValues(tensor, firstRow * width, rowCount * width);
        const values = await rowsFrom(base, columns);
        if (delta) (await rowsFrom(delta, columns)).forEach((change, i) => (values[i]! += change));
        if (lora) addProduct(values, await rowsFrom(lora.b, rank), await readValues(lora.a), rank);
        return values;
      },
    };
  }

  /** A part's tensor that no layer asked for would otherwise be left out without a word. */
  assertPartMerged(): void {
    const [name] = this.unused;
    if (name === undefined) return;
    const { path } = this.tensors.get(name)!;
    throw new FootnoteError('unsupported', `${path} was not trained for this model: it has ${name}. Train it again.`);
  }

  private take(name: string, rows: number, columns: number): StoredTensor {
    const tensor = this.tensors.get(name);
    if (!tensor) {
      throw new FootnoteError('unsupported', `The model in ${this.folder} lacks ${name}. Choose another model.`);
    }
    if (tensor.shape[0] !== rows || valueCount(tensor.shape) !== rows * columns) {
      throw new FootnoteError(
        'unsupported',
        `${tensor.path} does not fit the model: ${name} is [${tensor.shape}], not [${rows},${columns}]. Replace it.`,
      );
    }
    this.unused.delete(name);
    return tensor;
  }
}

const headPrefix = 'head.';

export async function readHeads(part: Safetensors | undefined): Promise<Map<string, Tensor>> {
  const heads = new Map<string, Tensor>();
  for (const [name, tensor] of part?.tensors ?? []) {
    if (!name.startsWith(headPrefix)) continue;
    heads.set(name.slice(headPrefix.length), { shape: tensor.shape, data: await readValues(tensor) });
  }
  return heads;
}

/** values [rows, columns] += b [rows, rank] · a [rank, columns] */
function addProduct(values: Float32Array, b: Float32Array, a: Float32Array, rank: number): void {
  const columns = a.length / rank;
  for (let row = 0; row * columns < values.length; row++) {
    for (let r = 0; r < rank; r++) {
      const factor = b[row * rank + r]!;
      for (let i = 0; i < columns; i++) values[row * columns + i]! += factor * a[r * columns + i]!;
    }
  }
}
