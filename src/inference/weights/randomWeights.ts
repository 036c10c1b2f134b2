/** Seeded weights of whatever shape is asked for: enough to check and time a device with nothing downloaded. */
import { setImmediate } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import type { Weights } from './matrix.ts';

/** Optional tensors are absent, except for anti-expert units when `unitWidth` is given. */
export function randomWeights(unitWidth?: number): Weights {
  return {
    has: () => false,
    rowsOf: (name) => (name.startsWith('units.') ? unitWidth : undefined),
    matrix: (name, rows, columns) => ({
      rows,
      columns,
      async read(firstRow, rowCount) {
        await setImmediate();
        const values = new Float32Array(rowCount * columns);
        if (/norm\.weight$/i.test(name)) return values.fill(1);
        const spread = columns === 1 ? 0.1 : 1 / Math.sqrt(columns);
        const start = crc32(name) + firstRow * columns;
        for (let i = 0; i < values.length; i++) values[i] = spread * scramble((start + i) | 0);
        return values;
      },
    }),
  };
}

/** A hash of the counter, spread evenly over [-1, 1). */
function scramble(counter: number): number {
  let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) / 2 ** 31;
}
