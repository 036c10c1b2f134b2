/** Weights that are read a few rows at a time, so that compiling needs little memory and never blocks for long. */

/** A linear layer's is [outputs, inputs], as in PyTorch. A vector is one column. */
export interface Matrix {
  rows: number;
  columns: number;
  /** The caller may overwrite what it gets. */
  read(firstRow: number, rowCount: number): Promise<Float32Array>;
}

/** A model's tensors by name, with any trained part merged in. */
export interface Weights {
  has(name: string): boolean;
  /** Refuses a tensor that is missing or has another shape. */
  matrix(name: string, rows: number, columns: number): Matrix;
  /** Undefined when the tensor is missing. For those whose height the configuration does not give. */
  rowsOf(name: string): number | undefined;
}

const slabValues = 1 << 19;

/** Every row in order, in slabs that take a few milliseconds each. */
export async function* slabs(matrix: Matrix): AsyncGenerator<{ firstRow: number; values: Float32Array }> {
  const height = Math.ceil(slabValues / matrix.columns);
  for (let firstRow = 0; firstRow < matrix.rows; firstRow += height) {
    yield { firstRow, values: await matrix.read(firstRow, Math.min(height, matrix.rows - firstRow)) };
  }
}

export function readAll(matrix: Matrix): Promise<Float32Array> {
  return matrix.read(0, matrix.rows);
}

/** The matrices one below the other. */
export function stack(matrices: Matrix[]): Matrix {
  const { columns } = matrices[0]!;
  return {
    rows: matrices.reduce((rows, matrix) => rows + matrix.rows, 0),
    columns,
    async read(firstRow, rowCount) {
      const values = new Float32Array(rowCount * columns);
      let top = 0;
      for (const matrix of matrices) {
        const from = Math.max(firstRow, top);
        const to = Math.min(firstRow + rowCount, top + matrix.rows);
        if (from < to) values.set(await matrix.read(from - top, to - from), (from - firstRow) * columns);
        top += matrix.rows;
      }
      return values;
    },
  };
}

/** The matrix cut into `count` of equal height. */
export function unstack(matrix: Matrix, count: number): Matrix[] {
  const rows = matrix.rows / count;
  return Array.from({ length: count }, (_, index) => ({
    rows,
    columns: matrix.columns,
    read: (firstRow, rowCount) => matrix.read(index * rows + firstRow, rowCount),
  }));
}

export function zeros(rows: number, columns: number): Matrix {
  return { rows, columns, read: async (_, rowCount) => new Float32Array(rowCount * columns) };
}
