/** Folds near-identical passages in different files into the canonical one. */
import type { StoredPassage } from '../store/reader.ts';
import type { Candidate } from './candidates.ts';
import { inSameFile } from './spans.ts';
import { typedWords } from './words.ts';

const minOverlap = 0.9;
const values = /\d+|\b(true|false|no|not|never)\b|`[^`\n]+`|"[^"\n]+"|'[^'\n]+'|\bdefault\w*\W+(to |is )?\w+/gi;
const copyFolder = /(^|\/)(vendor|third_party|dist|build|out|versioned_docs|archive|old|backup)\//;

/** Takes candidates best first and keeps that order, up to `limit` of them. */
export function collapseCopies(candidates: Candidate[], limit: number, nearPackage?: string): Candidate[] {
  const kept: { candidate: Candidate; words: Set<string>; facts: string }[] = [];
  const standing = (passage: StoredPassage): number =>
    (passage.package === nearPackage ? 0 : 1000) +
    (copyFolder.test(passage.path) ? 100 : 0) +
    passage.path.split('/').length;
  for (const candidate of candidates) {
    const { passage } = candidate;
    const words = new Set(typedWords(`${passage.trail.at(-1) ?? ''} ${passage.text}`));
    // Passages that differ in a value are two sources that may disagree, however alike their words.
    const facts = [passage.class, ...(passage.text.match(values) ?? [])].join();
    const twin = kept.find(
      (other) =>
        other.facts === facts &&
        !inSameFile(other.candidate.passage, passage) &&
        overlap(words, other.words) >= minOverlap,
    )?.candidate;
    if (!twin) {
      if (kept.length < limit) kept.push({ candidate, words, facts });
    } else if (standing(passage) < standing(twin.passage)) {
      twin.copies.push(twin.passage);
      twin.passage = passage;
    } else twin.copies.push(passage);
  }
  return kept.map(({ candidate }) => candidate);
}

/** Jaccard's index. */
function overlap(a: Set<string>, b: Set<string>): number {
  if (Math.min(a.size, b.size) < minOverlap * Math.max(a.size, b.size)) return 0;
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared / (a.size + b.size - shared);
}
