/** Token ids for the extractor: each question's own passages, where its answer stands in them, and hard negatives. */
import { literalPattern } from '../../bench/scoring.ts';
import type { Tokenizer } from '../../src/inference/networks.ts';
import type { PieceTokens } from '../../src/inference/pairs.ts';
import { extractorPassage } from '../../src/retrieval/extractor.ts';
import { rerankerQuestion } from '../../src/retrieval/reranker.ts';
import { splitUnits } from '../../src/retrieval/units.ts';
import { alikePassages } from './candidates.ts';
import { unitLabels, type Collection } from './collection.ts';
import { cleanForm } from './retrievalExamples.ts';

const negatives = 10;

/** Passages that no question uses are null. */
export function extractorExamples(collection: Collection, tokenizer: Tokenizer): object {
  const { passages, questions } = collection;
  const used: (PieceTokens | null)[] = passages.map(() => null);
  const tokensOf = (place: number): PieceTokens =>
    (used[place] ??= extractorPassage(tokenizer, passages[place]!, splitUnits(passages[place]!)));
  const alike = alikePassages(collection, tokenizer);
  const examples = questions.flatMap((question) => {
    const { split, nearMisses, answers } = question;
    const positives = question.positives
      .map((place) => {
        const pieces = unitLabels(question, passages[place]!.path, splitUnits(passages[place]!));
        return { place, pieces, spans: answerSpans(tokenizer, tokensOf(place), pieces, answers) };
      })
      .filter(({ spans }) => spans.length > 0);
    // A near passage that holds the key often answers too.
    const holdsKey = (place: number): boolean =>
      answers.some((key) => passages[place]!.text.toLowerCase().includes(key.toLowerCase()));
    const nearest = alike(question)
      .filter((place) => !nearMisses.includes(place) && !holdsKey(place))
      .slice(0, negatives);
    if ((positives.length === 0 && answers.length > 0) || nearest.length < negatives) return [];
    for (const place of [...nearMisses, ...nearest]) tokensOf(place);
    const { earlier, text } = cleanForm(question);
    return { split, ids: rerankerQuestion(tokenizer, earlier, text), positives, nearMisses, negatives: nearest };
  });
  return { passages: used, questions: examples };
}

/** The first and last token of each place where a key stands in the evidence or, failing that, in the title. */
function answerSpans(
  tokenizer: Tokenizer,
  { ids, lengths }: PieceTokens,
  labels: number[],
  keys: string[],
): number[][] {
  let next = 0;
  const [inTitle, ...inUnits] = lengths.map((length) => {
    const first = next;
    next += length;
    const texts = ids.slice(first, next).map((id) => tokenizer.decode([id]));
    const owners = texts.flatMap((text, offset) => Array<number>(text.length).fill(first + offset));
    return keys.flatMap((key) =>
      Array.from(texts.join('').matchAll(new RegExp(literalPattern(key), 'gi')), (match) => [
        owners[match.index]!,
        owners[match.index + match[0].length - 1]!,
      ]),
    );
  });
  const inEvidence = inUnits.filter((_, unit) => labels[unit]! > 0).flat();
  return inEvidence.length > 0 ? inEvidence : inTitle!;
}
