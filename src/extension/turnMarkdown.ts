/** Turns and answers as Markdown, for the clipboard and for chat. */
import type { Answer, Claim } from '../protocol/answers.ts';
import { dedent, readsAsMarkdown } from '../protocol/excerpt.ts';
import type { Quotation } from '../protocol/places.ts';
import type { GuardLevel } from '../protocol/settings.ts';
import type { Turn } from '../protocol/view.ts';
import {
  count,
  Footnotes,
  notChecked,
  placeLabel,
  quotedLabel,
  verdictNames,
  wrongOnPurpose,
} from '../protocol/wording.ts';
import { escapeText, fenced, inertMarkdown } from './inertMarkdown.ts';

export function threadMarkdown(turns: Turn[]): string {
  return `${turns.map((turn) => paragraphs([`## ${escapeText(turn.title)}`, ...turnBody(turn)])).join('\n\n')}\n`;
}

/** Without the list of citations, which chat shows as links. */
export function answerMarkdown(answer: Answer, guard: GuardLevel): string {
  const isAnswered = answer.outcome === 'answered' && answer.sentences.length > 0;
  const remarks = [
    ...answer.caveats,
    answer.withheld.length > 0 && `${count(answer.withheld.length, 'sentence')} withheld.`,
    isAnswered && (guard === 'off' ? notChecked : answer.confidenceNote),
  ].filter(Boolean);
  return paragraphs([
    isAnswered && answer.mode === 'anti-expert' && `**${wrongOnPurpose}**`,
    answer.quoted && quotedLabel,
    isAnswered ? claimsMarkdown(answer.sentences, guard !== 'off') : escapeText(answer.answer),
    ...answer.notes.flatMap((note) => [
      `**${escapeText(note.label)}** (${escapeText(placeLabel(note))})`,
      readsAsMarkdown(note) ? inertMarkdown(dedent(note.text)) : fenced(dedent(note.text)),
    ]),
    answer.choices.length > 0 && `Did you mean: ${escapeText(answer.choices.join(' / '))}`,
    remarks.length > 0 && `*${escapeText(remarks.join(' ')).trim()}*`,
  ]);
}

function turnBody(turn: Turn): (string | false | undefined)[] {
  const ending = [turn.note, turn.error, turn.state !== 'done' && !turn.error && 'Stopped before it was complete.'];
  const remarks = ending.map((text) => text && escapeText(text));
  if (turn.kind === 'search') return [placeList(turn.found?.sources), ...remarks];
  const isAsk = turn.kind === 'ask';
  if (isAsk && turn.listing)
    return [escapeText(turn.listing.heading), placeList(turn.listing.places), escapeText(turn.listing.note ?? '')];
  const answer = isAsk ? turn.answer : undefined;
  const sentences = answer?.sentences ?? turn.sentences ?? [];
  const text =
    isAsk && answer ? answerMarkdown(answer, turn.guard) : claimsMarkdown(sentences, !isAsk || turn.guard !== 'off');
  const nearest = isAsk && sentences.length === 0 && placeList((answer ?? turn.found)?.sources);
  return [
    text,
    placeList(new Footnotes(sentences).quotations),
    ...remarks,
    nearest && `Nearest passages:\n\n${nearest}`,
  ];
}

function claimsMarkdown(claims: Claim[], checked: boolean): string {
  const footnotes = new Footnotes(claims);
  const parts = claims.map((claim) => {
    const text = inertMarkdown(claim.text);
    const marks = claim.citations.map((citation) => `\\[${footnotes.numberOf(citation)}\\]`).join('');
    const tag = checked && claim.verdict !== 'supported' ? `**(${verdictNames[claim.verdict]})**` : '';
    const isBlock = tag !== '' || /\n|^([-*+]|\d+[.)]) |^```/.test(text);
    return { isBlock, text: [text, `${marks} ${tag}`.trim()].filter(Boolean).join(text.includes('\n') ? '\n\n' : ' ') };
  });
  return parts
    .map(({ isBlock, text }, index) => (index === 0 ? '' : isBlock || parts[index - 1]!.isBlock ? '\n\n' : ' ') + text)
    .join('');
}

function placeList(places: Quotation[] = []): string {
  return places.map((place, index) => `${index + 1}. ${escapeText(placeLabel(place))}`).join('\n');
}

function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
