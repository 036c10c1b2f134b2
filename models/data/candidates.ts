/** The passages that look as if they answered a question, and do not. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Tokenizer } from '../../src/inference/networks.ts';
import { encoderText } from '../../src/store/records.ts';
import type { Collection, TrainingQuestion } from './collection.ts';
import { cleanForm } from './retrievalExamples.ts';

/** As `train_encoder.py --candidates` wrote them: each collection's questions' nearest passages by vectors, and by words. */
const candidates = JSON.parse(
  gunzipSync(readFileSync(join(import.meta.dirname, 'candidates.json.gz'))).toString(),
) as Record<string, [number[][], number[][]]>;

/** By the trained encoder, nearest first. */
export function nearestPassages({ name, passages, questions }: Collection, index: number): number[] {
  // The candidates also name mined passages, which lie past the package's own.
  return candidates[name]![0][index]!.filter((place) => passages[place] && !mayAnswer(questions[index]!, place));
}

/** The neighbours of a question's own passage, then those that share its rare tokens. It needs no encoder. */
export function alikePassages(
  { passages }: Collection,
  tokenizer: Tokenizer,
): (question: TrainingQuestion) => number[] {
  const bags = passages.map((passage) => new Set(tokenizer.encode(encoderText(passage.path, passage))));
  const holders = Map.groupBy(
    bags.flatMap((bag, place) => Array.from(bag, (token) => ({ token, place }))),
    ({ token }) => token,
  );
  return (question) => {
    const { earlier, text } = cleanForm(question);
    const scores = new Float64Array(passages.length);
    for (const token of new Set(tokenizer.encode([...earlier, text].join(' ')))) {
      const holding = holders.get(token) ?? [];
      const rarity = Math.max(0, Math.log(passages.length / (1 + holding.length)));
      for (const { place } of holding) scores[place]! += rarity / Math.sqrt(40 + bags[place]!.size);
    }
    const [own] = [...question.positives, ...question.nearMisses];
    const byWords = [...scores.keys()].sort((a, b) => scores[b]! - scores[a]!).slice(0, 30);
    const places = new Set([...(own === undefined ? [] : [own + 1, own - 1]), ...byWords]);
    return [...places].filter((place) => passages[place] && !mayAnswer(question, place));
  };
}

function mayAnswer({ positives, excluded }: TrainingQuestion, place: number): boolean {
  return positives.includes(place) || excluded.includes(place);
}
