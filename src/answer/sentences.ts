/** Splits Markdown into the claims that are checked one by one: sentences, list items and code blocks. */
import { sentenceSpans } from '../retrieval/units.ts';
import { listMarker } from './evidence.ts';
import { answerMark } from './prompt.ts';
import type { Piece } from './writer.ts';

export interface Sentence {
  text: string;
  /** Its tokens, with those that lead up to it. */
  pieces: Piece[];
  /** The generator stopped in the middle of it, or of its code. */
  cutOff: boolean;
}

/** A fenced block, open or closed; or a paragraph or list item, with its wrapped lines. */
const block = /^[ \t]*```[^]*?(?:\n[ \t]*```|(?![^]))|^.*\S.*(?:\n(?![ \t]*(?:```|[-*+] |\d+[.)] |#|\||$)).*)*/gm;

export function claimSpans(markdown: string): [start: number, end: number][] {
  return Array.from(markdown.matchAll(block)).flatMap(({ 0: text, index }): [number, number][] =>
    isCodeBlock(text)
      ? [[index, index + text.length]]
      : sentenceSpans(text).map(([start, end]) => [index + start, index + end]),
  );
}

const sources = String.raw`(?:the |these |this )?(?:(?:given|provided|above) )?(?:passage|source|context|excerpt|document|doc|information|text|article)s?(?: (?:provided|given|above|\d(?:,? (?:and )?\d){0,9}))?`;
const framing = new RegExp(
  [
    String.raw`^\s*(?:[-*+•]|(?:step )?\d+[.):])\s+`,
    String.raw`^(?:therefore|however|additionally|also|overall|finally|in addition|in summary),\s+`,
    String.raw`^(?:based on|according to) ${sources},\s+`,
    String.raw`^${sources} (?:also )?(?:state|say|mention|note|explain)s? that\s+`,
    String.raw` ?\(${sources}\)`,
  ].join('|'),
  'i',
);

/** A claim without its list marker, and without what it says only of where it comes from. */
export function substanceOf(claim: string): string {
  let rest = claim;
  while (!isCodeBlock(rest) && framing.test(rest)) rest = rest.replace(framing, '');
  return rest || claim;
}

export function isCodeBlock(claim: string): boolean {
  return claim.trimStart().startsWith('```');
}

export function joinClaims(claims: { text: string }[]): string {
  const gapBefore = (text: string, previous: string): string => {
    // A quotation starts with its heading in bold.
    if (text.startsWith('**')) return '\n\n';
    return isCodeBlock(text) || listMarker.test(text) || previous.endsWith('```') ? '\n' : ' ';
  };
  return claims.map(({ text }, at) => (at === 0 ? '' : gapBefore(text, claims[at - 1]!.text)) + text).join('');
}

/** Yields each sentence once the next has begun, or the text has ended. `onDraft` hears the unfinished one. */
export async function* streamSentences(
  pieces: AsyncIterable<Piece>,
  maxPieces: number,
  onDraft: (text: string) => void,
): AsyncIterable<Sentence> {
  const shown = (text: string): string => (text.startsWith(answerMark) ? text.slice(answerMark.length) : text).trim();
  let [text, count] = ['', 0];
  let held: Piece[] = [];
  for await (const piece of pieces) {
    count++;
    text += piece.text;
    // A full stop inside an unclosed `name` ends nothing.
    for (let spans; (spans = claimSpans(text)).length > 1 && isBalanced(text.slice(0, spans[0]![1])); held = []) {
      const sentence = shown(text.slice(...spans[0]!));
      if (sentence) yield { text: sentence, pieces: held, cutOff: false };
      text = text.slice(spans[1]![0]);
    }
    held.push(piece);
    onDraft(shown(text));
  }
  const cutOff = (count >= maxPieces && !/[.!?]$/.test(text)) || !isBalanced(text);
  if (shown(text)) yield { text: shown(text), pieces: held, cutOff };
}

function isBalanced(text: string): boolean {
  return text.split('`').length % 2 === 1;
}
