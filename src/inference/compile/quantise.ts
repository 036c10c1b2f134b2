/** Rounds weights to 8 bits, in the two layouts that the runtime's kernels take. */
import { slabs, type Matrix } from '../weights/matrix.ts';

export const blockSize = 32;

/** Bytes [rows, columns] with zero at 128, and a scale for each block of a row. */
export async function quantiseBlocks(matrix: Matrix): Promise<[Uint8Array, Float32Array]> {
  const bytes = new Uint8Array(matrix.rows * matrix.columns);
  const scales = new Float32Array(bytes.length / blockSize);
  for await (const { firstRow, values } of slabs(matrix)) {
    const start = firstRow * matrix.columns;
    roundGroups(values, blockSize, bytes.subarray(start), scales.subarray(start / blockSize));
  }
  return [bytes, scales];
}

/** Signed bytes, transposed to [columns, rows], and a scale for each row. */
export async function quantiseRows(matrix: Matrix): Promise<[Int8Array, Float32Array]> {
  const { rows, columns } = matrix;
  const transposed = new Int8Array(rows * columns);
  const scales = new Float32Array(rows);
  for await (const { firstRow, values } of slabs(matrix)) {
    const bytes = new Uint8Array(values.length);
    roundGroups(values, columns, bytes, scales.subarray(firstRow));
    transposeSigned(bytes, columns, transposed.subarray(firstRow), rows);
  }
  return [transposed, scales];
}

/**
 * W R, where R is the block-diagonal orthonormal Hadamard matrix. As R R = I, (x R)(W R)ᵀ = x Wᵀ; but x R has each
 * outlier channel spread over its block, and so loses far less to rounding (as in QuaRot, Ashkboos et al. 2024).
 */
export function rotated(matrix: Matrix): Matrix {
  return { ...matrix, read: async (firstRow, rowCount) => hadamard(await matrix.read(firstRow, rowCount)) };
}

/** One block of R, [blockSize, blockSize]. */
export function rotationBlock(): Float32Array {
  return hadamard(new Float32Array(blockSize ** 2).map((_, i) => Number(i % (blockSize + 1) === 0)));
}

/** The fast Walsh-Hadamard transform of each block, in place. */
function hadamard(values: Float32Array): Float32Array {
  for (let stride = 1; stride < blockSize; stride *= 2) {
    for (let pair = 0; pair < values.length >> 1; pair++) {
      const i = pair + (pair & -stride);
      const low = values[i]!;
      const high = values[i + stride]!;
      values[i] = (low + high) * Math.SQRT1_2;
      values[i + stride] = (low - high) * Math.SQRT1_2;
    }
  }
  return values;
}

/** Each group's largest magnitude becomes 127 steps from 128. */
function roundGroups(values: Float32Array, groupSize: number, bytes: Uint8Array, scales: Float32Array): void {
  for (let start = 0; start < values.length; start += groupSize) {
    let largest = 0;
    for (let i = start; i < start + groupSize; i++) {
      const magnitude = Math.abs(values[i]!);
      if (magnitude > largest) largest = magnitude;
    }
    scales[start / groupSize] = largest / 127;
    const steps = largest > 0 ? 127 / largest : 0;
    for (let i = start; i < start + groupSize; i++) bytes[i] = (values[i]! * steps + 128.5) | 0;
  }
}

function transposeSigned(bytes: Uint8Array, columns: number, target: Int8Array, targetStride: number): void {
  const rows = bytes.length / columns;
  for (let column = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) target[column * targetStride + row] = bytes[row * columns + column]! - 128;
  }
}
