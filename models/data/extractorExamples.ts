/** Token ids for the extractor: each question's own passages, where its answer stands in them, and hard negatives. */
import { literalPattern } from '../../bench/scoring.ts';
import type { Tokenizer } from '../../src/inference/networks.ts';
import type { PieceTokens } from '../../src/inference/pairs.ts';
import { extractorPassage } from '../../src/retrieval/extractor.ts';
import { rerankerQuestion } from '../../src/retrieval/reranker.ts';
import { splitUnits } from '../../src/retrieval/units.ts';
import { nearestPassages } from './candidates.ts';
import { unitLabels, type Collection } from './collection.ts';
import { cleanForm } from './retrievalExamples.ts';

const negatives = 4;

export function extractorExamples(collection: Collection, tokenizer: Tokenizer): object[] {
  const { passages, questions } = collection;
  const tokensOf = (place: number): PieceTokens =>
    extractorPassage(tokenizer, passages[place]!, splitUnits(passages[place]!));
  return questions.flatMap((question, index) => {
    const { earlier, text } = cleanForm(question);
    const positives = question.positives
      .map((place) => {
        const [passage, tokens] = [passages[place]!, tokensOf(place)];
        const pieces = unitLabels(question, passage.path, splitUnits(passage));
        return { ...tokens, pieces, spans: answerSpans(tokenizer, tokens, pieces, question.answers) };
      })
      .filter(({ spans }) => spans.length > 0);
    if (positives.length === 0 && question.answers.length > 0) return [];
    const nearest = nearestPassages(collection, index).filter((place) => !question.nearMisses.includes(place));
    return {
      question: rerankerQuestion(tokenizer, earlier, text),
      positives,
      nearMisses: question.nearMisses.map(tokensOf),
      negatives: nearest.slice(0, negatives).map(tokensOf),
    };
  });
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
