/** The passages that the trained encoder finds for each question, as `train_encoder.py --candidates` wrote them. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Collection } from './collection.ts';

/** For each collection: its questions' nearest passages by vectors, and by words. */
const candidates = JSON.parse(
  gunzipSync(readFileSync(join(import.meta.dirname, 'candidates.json.gz'))).toString(),
) as Record<string, [number[][], number[][]]>;

/** Nearest first, without those that answer the question or may do so. */
export function nearestPassages({ name, passages, questions }: Collection, index: number): number[] {
  const { positives, excluded } = questions[index]!;
  // The candidates also name mined passages, which lie past the package's own.
  return candidates[name]![0][index]!.filter(
    (place) => passages[place] && !positives.includes(place) && !excluded.includes(place),
  );
}
