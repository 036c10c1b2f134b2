/** Checked sentences: as running text with citation marks, or one by one with their verdicts. */
import type { Claim, Verdict } from '../src/protocol/answers.ts';
import { verdictNames, type Footnotes } from '../src/protocol/wording.ts';
import { citationMark } from './citations.ts';
import { icon } from './controls.ts';
import { element } from './dom.ts';
import { richText } from './richText.ts';

const verdictIcons: Record<Verdict, string> = { supported: 'pass', unsupported: 'warning', contradicted: 'error' };

/** `checked` is false when the guard was off, so that verdicts mean nothing. */
export function runningText(claims: Claim[], footnotes: Footnotes, checked: boolean): HTMLElement {
  const blocks = claims.map((claim) => {
    const doubted = checked && claim.verdict !== 'supported';
    return claimText(claim, footnotes, doubted ? verdictTag(claim) : undefined);
  });
  return element('div', { class: 'answer' }, ...blocks.flatMap((block) => [block, ' ']));
}

export function verdictList(claims: Claim[], footnotes: Footnotes): HTMLElement {
  const rows = claims.map((claim) => {
    const reason = claim.reason && element('p', { class: 'muted' }, claim.reason);
    return element('li', {}, element('p', {}, verdictTag(claim)), claimText(claim, footnotes), reason);
  });
  return element('ul', { class: 'verdicts' }, ...rows);
}

function claimText(claim: Claim, footnotes: Footnotes, tag?: HTMLElement): HTMLElement {
  const block = richText(claim.text);
  const marks = claim.citations.map((citation) => citationMark(citation, footnotes.numberOf(citation)));
  // The word joiner keeps the marks on the line of the last word.
  const ending = element('span', { class: 'marks' }, '\u2060', ...marks);
  lastLine(block).append(ending, ...(tag ? [' ', tag] : []));
  // A tagged sentence has a line to itself, so that the tag cannot be read as the next one's.
  block.classList.toggle('sentence', !tag && block.children.length === 1 && block.firstElementChild!.matches('p'));
  block.classList.toggle('doubted', tag !== undefined);
  return block;
}

/** The innermost paragraph or list item that ends `block`. */
function lastLine(block: Element): Element {
  const last = block.lastElementChild;
  return last?.matches('p, ul, ol, li, blockquote') ? lastLine(last) : block;
}

function verdictTag({ verdict, reason }: Claim): HTMLElement {
  const attributes = { class: `verdict ${verdict}`, title: reason };
  return element('span', attributes, icon(verdictIcons[verdict]), verdictNames[verdict]);
}
