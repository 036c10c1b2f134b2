/** Picks the lines of a passage that show why it was found, and the words to mark in them. */
import type { Note } from './answers.ts';
import type { SearchResult } from './search.ts';

const excerptLines = 3;
const excerptLength = 240;

export interface Run {
  text: string;
  marked: boolean;
}

/** Cuts `text` into runs. A term is marked at the start of a word or of a part of a name, whatever its case. */
export function markTerms(text: string, terms: string[]): Run[] {
  const runs: Run[] = [];
  let end = 0;
  for (const { 0: word, index } of matches(text, terms)) {
    runs.push({ text: text.slice(end, index), marked: false }, { text: word, marked: true });
    end = index + word.length;
  }
  return [...runs, { text: text.slice(end), marked: false }].filter((run) => run.text);
}

/** A result's gist, or else the few consecutive lines that hold the most distinct terms. */
export function excerpt({ path, text, gist }: Pick<SearchResult, 'path' | 'text' | 'gist'>, terms: string[]): string {
  if (gist) return (isMarkdown(path) ? withoutMarkup(gist) : gist).slice(0, excerptLength);
  const lines = (isMarkdown(path) ? withoutMarkup(text) || text : text).split('\n').filter((line) => line.trim());
  const windows = lines.map((_, start) => lines.slice(start, start + excerptLines).join('\n'));
  const distinct = (part: string): number => new Set(matches(part, terms).map(([word]) => word.toLowerCase())).size;
  // A narrow list shows only the start, so that must match too.
  const scores = windows.map((window, start) => distinct(lines[start]!) && distinct(window));
  const best = (windows[scores.indexOf(Math.max(...scores))] ?? '').replace(/\s+/g, ' ').trim();
  const firstMatch = matches(best, terms)[0]?.index ?? 0;
  const start = firstMatch > excerptLength / 4 ? best.lastIndexOf(' ', firstMatch - excerptLength / 8) + 1 : 0;
  return (start ? '…' : '') + best.slice(start, start + excerptLength);
}

export function dedent(text: string): string {
  const lines = text.split('\n');
  const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return lines.map((line) => line.slice(indent)).join('\n');
}

/** An example comes without its fence, and a table's rows may come without their header: rendering would run them together. */
export function readsAsMarkdown({ kind, path, text }: Note): boolean {
  return isMarkdown(path) && kind !== 'example' && !text.trimStart().startsWith('|');
}

function isMarkdown(path: string): boolean {
  return /\.(md|mdx|markdown)$/i.test(path);
}

/** Drops what is noise in a line of preview: the heading, which the trail shows, anchors, link targets and emphasis. */
function withoutMarkup(text: string): string {
  return text
    .replace(/^#+ .*|^ *```\w*|<\/?a\b[^<>]*>|^ *[-*+>] |`|\*\*/gm, '')
    .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .trim();
}

function matches(text: string, terms: string[]): RegExpExecArray[] {
  const longestFirst = terms.filter(Boolean).sort((a, b) => b.length - a.length);
  if (longestFirst.length === 0) return [];
  const pattern = longestFirst.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
  const startsInsideWord = (index: number): boolean =>
    /^([a-z]{2}|[A-Z][a-zA-Z])$/.test(text.slice(index - 1, index + 1));
  return [...text.matchAll(new RegExp(pattern, 'gi'))].filter(({ index }) => index === 0 || !startsInsideWord(index));
}
