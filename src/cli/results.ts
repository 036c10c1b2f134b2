/** Answers, search results and verdicts as plain text. */
import { join } from 'node:path';
import type { Answer, Claim, Verification } from '../protocol/answers.ts';
import { excerpt } from '../protocol/excerpt.ts';
import type { Place } from '../protocol/places.ts';
import type { SearchResponse, SearchResult, Understanding } from '../protocol/search.ts';
import { Footnotes, notChecked, placeLabel, verdictNames, wrongOnPurpose } from '../protocol/wording.ts';

export interface Layout {
  /** Paths are then absolute. */
  severalRoots: boolean;
  /** Otherwise a search result shows the few lines that match best. */
  wholePassages: boolean;
  guardOff: boolean;
}

const nearestShown = 3;

export function renderAnswer(answer: Answer, layout: Layout): string {
  const { sentences, notes, choices } = answer;
  const footnotes = new Footnotes(sentences);
  const nearest = answer.sources
    .slice(0, nearestShown)
    .map((source) => indent(resultText(source, answer.understanding, layout)));
  const body =
    answer.outcome === 'abstained'
      ? [answer.answer, titled('Nearest passages:', nearest)]
      : [
          answer.mode === 'anti-expert' && !answer.quoted ? wrongOnPurpose : '',
          titled(
            answer.quoted ? 'Quoted from the source:' : '',
            sentences.map((claim) => withMarks(claim, footnotes, !layout.guardOff)),
          ),
          ...notes.map((note) => `${note.label} (${label(note, layout)}):\n${indent(note.text)}`),
          footnotes.quotations.map((place, index) => `[${index + 1}] ${label(place, layout)}`).join('\n'),
        ];
  const remarks = [
    answer.confidenceNote,
    ...(layout.guardOff && sentences.length > 0 ? [notChecked] : []),
    ...answer.caveats,
  ];
  return paragraphs([
    corrections(answer.understanding),
    ...body,
    titled('You might mean:', choices.map(indent)),
    remarks.filter(Boolean).join('\n'),
  ]);
}

export function renderSearch(response: SearchResponse, layout: Layout): string {
  const results = response.results.map((result, index) => `${index + 1}. ${resultText(result, response, layout)}`);
  return paragraphs([corrections(response), ...(results.length > 0 ? results : ['Nothing was found.'])]);
}

export function renderVerification({ sentences }: Verification, layout: Layout): string {
  const blocks = sentences.map(({ text, verdict, reason, citations }) =>
    [
      `${verdictNames[verdict]}: ${text}`,
      ...(reason ? [indent(reason)] : []),
      ...citations.map((citation) => indent(`${label(citation, layout)}\n${indent(citation.text)}`)),
    ].join('\n'),
  );
  return paragraphs(blocks) || 'The text has no sentence to check.';
}

function withMarks(claim: Claim, footnotes: Footnotes, flagged: boolean): string {
  const numbers = claim.citations.map((citation) => `[${footnotes.numberOf(citation)}]`).join('');
  const doubt =
    flagged && claim.verdict !== 'supported' ? `(${verdictNames[claim.verdict]}. ${claim.reason ?? ''})` : '';
  const marks = `${doubt} ${numbers}`.trim();
  // Nothing may follow a closing fence on its line.
  return marks ? `${claim.text}${claim.text.endsWith('```') ? '\n' : ' '}${marks}` : claim.text;
}

function corrections({ corrections }: Understanding): string {
  return corrections.map(({ typed, corrected }) => `Read "${typed}" as "${corrected}".`).join(' ');
}

function resultText(result: SearchResult, { terms }: Understanding, layout: Layout): string {
  const heading = [label(result, layout), result.trail.join(' > ')].filter(Boolean).join('  ');
  return `${heading}\n${indent(layout.wholePassages ? result.text : excerpt(result, terms))}`;
}

function label(place: Place, { severalRoots }: Layout): string {
  return placeLabel(severalRoots ? { ...place, path: join(place.root, place.path) } : place);
}

/** Nothing, when there are no lines. */
function titled(title: string, lines: string[]): string {
  return lines.length === 0 ? '' : [title, ...lines].filter(Boolean).join('\n');
}

function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

function paragraphs(blocks: string[]): string {
  return blocks.filter(Boolean).join('\n\n');
}
