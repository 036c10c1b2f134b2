/** Nearest neighbours in memory: an HNSW graph, or a plain list where hnswlib's addon cannot load. */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Hnswlib from 'hnswlib-node';
import { dot } from '../inference/heads.ts';
import { isUnitVector } from './vectorStore.ts';

export interface Neighbour {
  label: number;
  score: number;
}

const linksPerPoint = 16;
const buildBreadth = 128;
/** A larger graph needs a broader search for the same recall. */
const searchBreadth = (points: number): number => Math.min(1024, 256 + Math.floor(points / 400));
/** hnswlib wraps larger labels without a word. */
const maxLabel = 2 ** 32 - 1;

let addon: typeof Hnswlib | null | undefined;

export function hnswlib(): typeof Hnswlib | null {
  if (addon !== undefined) return addon;
  try {
    return (addon = createRequire(join(import.meta.dirname, 'graph'))('hnswlib-node') as typeof Hnswlib);
  } catch {
    return (addon = null);
  }
}

/** Points are only ever appended, with rising labels: hnswlib's replacing and deleting lose and duplicate labels. */
export class Graph {
  readonly width: number;
  readonly hnsw?: Hnswlib.HierarchicalNSW;
  lastLabel: number;
  private readonly list: { label: number; vector: Float32Array }[] = [];

  constructor(width: number, loaded?: { hnsw: Hnswlib.HierarchicalNSW; lastLabel: number }) {
    const library = hnswlib();
    this.width = width;
    this.lastLabel = loaded?.lastLabel ?? 0;
    this.hnsw = loaded?.hnsw ?? (library ? new library.HierarchicalNSW('ip', width) : undefined);
    if (!loaded) this.hnsw?.initIndex(1024, linksPerPoint, buildBreadth);
  }

  get size(): number {
    return this.hnsw?.getCurrentCount() ?? this.list.length;
  }

  add(label: number, vector: Float32Array): void {
    this.check(vector);
    if (!Number.isInteger(label) || label <= this.lastLabel || label > maxLabel)
      throw new RangeError(`Bad label ${label}.`);
    if (this.size === this.hnsw?.getMaxElements()) this.hnsw.resizeIndex(Math.ceil(this.size * 1.25) + 1024);
    if (this.hnsw) this.hnsw.addPoint(Array.from(vector), label);
    else this.list.push({ label, vector });
    this.lastLabel = label;
  }

  /** Best first. */
  nearest(vector: Float32Array, count: number): Neighbour[] {
    this.check(vector);
    const wanted = Math.min(count, this.size);
    if (!this.hnsw || wanted === 0) {
      const scored = this.list.map((point) => ({ label: point.label, score: dot(vector, point.vector) }));
      return scored.sort((a, b) => b.score - a.score).slice(0, wanted);
    }
    // Set each time, because reading a file resets it to 10.
    this.hnsw.setEf(Math.max(searchBreadth(this.size), wanted));
    const { neighbors, distances } = this.hnsw.searchKnn(Array.from(vector), wanted);
    return neighbors.map((label, rank) => ({ label, score: 1 - distances[rank]! }));
  }

  private check(vector: Float32Array): void {
    if (vector.length !== this.width || !isUnitVector(vector))
      throw new RangeError(`Not a unit vector of ${this.width} values.`);
  }
}
