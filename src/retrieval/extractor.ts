/** The extractor: an extractive question-answering model, which points at the words of a passage that answer. */
import { passageTitle } from '../documents/passage.ts';
import { linear, logSumExp } from '../inference/heads.ts';
import type { EncoderNetwork, Tokenizer } from '../inference/networks.ts';
import { pieceTokens, type PieceTokens } from '../inference/pairs.ts';
import type { Unit } from './units.ts';

/** In tokens, as in training. */
const maxSpan = 16;
/** A span with less of its unit's probability is not worth keeping. */
const minShare = 0.03;

/** The logit of a unit that lies past what the model reads. */
const unread = -12;

interface Token {
  id: number;
  start: number;
  end: number;
  evidence: number;
}

export interface Extraction {
  /** Log-odds that the answer starts in this unit, against "nowhere". They compare between passages. */
  logit: number;
  /** Log-odds that the unit is evidence, if its passage answers at all. */
  evidence: number;
  /** The words that may be the answer, each with its share of the unit's probability. */
  spans: { text: string; share: number }[];
}

/** One for each unit. An answer in the title, such as an option's name, counts for the unit that is most likely evidence. */
export async function extract(
  extractor: EncoderNetwork,
  question: number[],
  passage: { path: string; trail: string[] },
  units: Unit[],
): Promise<Extraction[]> {
  const { tokenizer, width } = extractor;
  const { ids, lengths } = extractorPassage(tokenizer, passage, units);
  const separator = tokenizer.special('</s>');
  const head = [tokenizer.special('<s>'), ...question, separator, separator];
  const hidden = await extractor.run([...head, ...ids, separator]);
  const read = (name: string, position: number): Float32Array =>
    linear(extractor, name, hidden.subarray(position * width, (position + 1) * width));
  const nowhere = read('span', 0)[0]!;
  const tokens = ids.map((id, at): Token => {
    const [start, end] = read('span', head.length + at);
    return { id, start: start! - nowhere, end: end!, evidence: read('piece', head.length + at)[0]! };
  });

  const [title, ...pieces] = lengths.map((length) => tokens.splice(0, length));
  const evidence = pieces.map((piece) =>
    piece.length > 0 ? piece.reduce((sum, token) => sum + token.evidence, 0) / piece.length : unread,
  );
  const likeliest = evidence.indexOf(Math.max(...evidence));
  return pieces.map((piece, unit) => {
    const runs = unit === likeliest ? [title!, piece] : [piece];
    const logit = logSumExp([unread, ...runs.flat().map(({ start }) => start)]);
    return { logit, evidence: evidence[unit]!, spans: runs.flatMap((run) => spansIn(tokenizer, run, logit)) };
  });
}

/** A span has the probability of its start, which keeps only its likeliest end. */
function spansIn(tokenizer: Tokenizer, tokens: Token[], total: number): Extraction['spans'] {
  const textOf = (from: number, to?: number): string => tokenizer.decode(tokens.slice(from, to).map(({ id }) => id));
  return tokens.flatMap(({ start }, first) => {
    const share = Math.exp(start - total);
    if (share < minShare) return [];
    const ends = tokens.slice(first, first + maxSpan).map(({ end }) => end);
    const next = first + 1 + ends.indexOf(Math.max(...ends));
    // Tokens cut words in two, and half a name is no answer.
    const inner = textOf(first, next);
    const before = /^\w/.test(inner) ? /\w*$/.exec(textOf(0, first))![0] : '';
    const after = /\w$/.test(inner) ? /^\w*/.exec(textOf(next))![0] : '';
    const text = `${before}${inner}${after}`.replaceAll('`', '').trim();
    return text ? [{ text, share }] : [];
  });
}

/** The title is the first piece, and each unit another. Indentation would only cost tokens. */
export function extractorPassage(
  tokenizer: Tokenizer,
  passage: { path: string; trail: string[] },
  units: Unit[],
): PieceTokens {
  const pieces = [`${passageTitle(passage.path, passage.trail)} :`, ...units.map(({ text }) => text)];
  return pieceTokens(
    tokenizer,
    pieces.map((piece) => ` ${piece.trim()}`),
  );
}
