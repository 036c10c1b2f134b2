/** Cuts a passage into the smallest pieces that can be selected and cited: sentences, table rows and lines of code. */
import type { Passage } from '../documents/passage.ts';

export interface Unit {
  /** Without the markup that only costs tokens. */
  text: string;
  startLine: number;
  endLine: number;
  kind: 'sentence' | 'item' | 'row' | 'code';
  /** Units of one paragraph, list, table or run of code share this number. */
  block: number;
}

type Source = Pick<Passage, 'text' | 'startLine' | 'kind'>;

interface Run {
  kind: Unit['kind'];
  block: number;
  startLine: number;
  lines: string[];
}

const fence = /^\s*(```|~~~)/;
const listMarker = /^\s*([-*+]|\d{1,3}[.)])\s/;
const heading = /^(#{1,6}|={1,6})\s/;
const rule = /^[\s|:+=~^*#"'`-]*$/;
/** reStructuredText's two ways to announce an indented block of code. */
const codeDirective = /^\s*\.\. (code|code-block|sourcecode)::/;
const literalOpener = /^(?!\s*\.\. ).*::\s*$/;
const underline = /^([=~^*+-])\1{2,}\s*$/;
const imageOrTarget = /^\s*(\.\. (_|(\|[^|]*\| )?image::)|:(target|alt):)/;
const sentences = new Intl.Segmenter('en', { granularity: 'sentence' });

export function splitUnits(passage: Source): Unit[] {
  return (passage.kind === 'prose' ? proseRuns(passage) : codeRuns(passage))
    .flatMap((run) => (run.kind === 'row' || run.kind === 'code' ? lineUnits(run) : sentenceUnits(run)))
    .filter((unit) => unit.kind === 'code' || /[\p{L}\p{N}]/u.test(unit.text));
}

/** Where each sentence of `text` starts and ends. Line breaks and full stops inside `code` or a link end none. */
export function sentenceSpans(text: string): [start: number, end: number][] {
  const masked = text
    .replace(/`[^`]+`|\[[^[\]\n]{0,200}\]\([^()\s]*|(?<=\]\()[^()\s]+/g, (code) => 'X'.repeat(code.length))
    .replace(/(?<=[.!?])\*\*/g, '))')
    .replace(/\b(e\.g|i\.e|vs|cf)\.|^\s*\d{1,3}\.|\n/g, (stop) => stop.replace(/[.\n]/g, ' '));
  return Array.from(sentences.segment(masked), ({ index, segment }) => [index, index + segment.trimEnd().length]);
}

function codeRuns({ text, startLine }: Source): Run[] {
  let block = 0;
  return text.split('\n').flatMap((line, offset): Run[] => {
    if (line.trim()) return [{ kind: 'code', block, startLine: startLine + offset, lines: [line] }];
    block++;
    return [];
  });
}

function proseRuns({ text, startLine }: Source): Run[] {
  const runs: Run[] = [];
  let open: Run | undefined;
  let block = 0;
  const lines = withoutTitlesAndImages(text.split('\n'));
  let fenced = startsInsideFence(lines);
  let literalMargin = Infinity;
  for (const [offset, line] of lines.entries()) {
    const start = (kind: Run['kind'], sameBlock: boolean): void => {
      open = { kind, block: sameBlock ? block : ++block, startLine: startLine + offset, lines: [line] };
      runs.push(open);
    };
    const previous = runs.at(-1)?.kind;
    const indent = line.search(/\S/);
    if (indent >= 0 && indent <= literalMargin) literalMargin = Infinity;
    if (indent > literalMargin) {
      start('code', previous === 'code' && runs.at(-1)!.block === block);
    } else if (!fenced && codeDirective.test(line)) {
      literalMargin = indent;
      block++;
    } else if (fence.test(line)) {
      // A fence with a language always opens.
      fenced = !fenced || /[a-z]/i.test(line);
      open = undefined;
      block++;
    } else if (fenced) {
      if (line.trim()) start('code', true);
    } else if (rule.test(line) || heading.test(line)) {
      open = undefined;
    } else if (isRow(lines, offset)) start('row', previous === 'row');
    else if (listMarker.test(line)) start('item', previous === 'item');
    else if (open?.kind === 'sentence' || open?.kind === 'item') open.lines.push(line);
    else start('sentence', false);
    // AsciiDoc's terms end alike, but their text follows without a gap.
    if (!fenced && literalMargin === Infinity && literalOpener.test(line) && !lines[offset + 1]?.trim())
      literalMargin = indent;
  }
  return runs.map((run) => (run.kind === 'sentence' && isUnfencedCode(run.lines) ? { ...run, kind: 'code' } : run));
}

/** Markdown's tables need no outer bars, and then the rows beside a line tell it from a sentence with a bar in it. */
function isRow(lines: string[], at: number): boolean {
  const hasCells = (line = ''): boolean => !listMarker.test(line) && line.replace(/`[^`]*`/g, '').includes('|');
  return (
    lines[at]!.trimStart().startsWith('|') ||
    (hasCells(lines[at]) && (hasCells(lines[at - 1]) || hasCells(lines[at + 1])))
  );
}

/** Blanks them. The trail has an underlined title already, and a line of tildes would pass for a fence. */
function withoutTitlesAndImages(lines: string[]): string[] {
  const isTitle = (at: number): boolean =>
    underline.test(lines[at + 1] ?? '') &&
    /\p{L}/u.test(lines[at] ?? '') &&
    lines[at]!.trim().length <= lines[at + 1]!.length &&
    rule.test(lines[at - 1] ?? '');
  return lines.map((line, at) => (isTitle(at) || isTitle(at - 1) || imageOrTarget.test(line) ? '' : line));
}

/** A passage cut from a long code block may hold only its closing fence, which follows code and precedes a gap. */
function startsInsideFence(lines: string[]): boolean {
  const first = lines.findIndex((line) => fence.test(line));
  return first > 0 && !/[a-z]/i.test(lines[first]!) && lines[first - 1]!.trim() !== '' && !lines[first + 1]?.trim();
}

/** reStructuredText and AsciiDoc indent prose as well as code, so the lines' endings decide. */
function isUnfencedCode(lines: string[]): boolean {
  const codeLike = lines.filter((line) => /^\s*(>>>|\$ |@\w)|[;{}()[\]]$| = /.test(line)).length;
  return (/^(\s{2}|\t)/.test(lines[0]!) || lines.length > 2) && codeLike * 2 > lines.length - 1;
}

function lineUnits({ kind, block, startLine, lines }: Run): Unit[] {
  return lines.map((line, offset) => ({
    text: kind === 'code' ? line.trimEnd() : plainText(line),
    startLine: startLine + offset,
    endLine: startLine + offset,
    kind,
    block,
  }));
}

function sentenceUnits({ kind, block, startLine, lines }: Run): Unit[] {
  const text = lines.join('\n');
  let line = startLine;
  let counted = 0;
  const lineAt = (offset: number): number => {
    for (; counted < offset; counted++) if (text[counted] === '\n') line++;
    return line;
  };
  return sentenceSpans(text).map(([start, end]) => ({
    text: plainText(text.slice(start, end)),
    startLine: lineAt(start),
    endLine: lineAt(end),
    kind,
    block,
  }));
}

/** Each pattern first matches a `code span`, and leaves that as it is. */
function plainText(markup: string): string {
  return markup
    .replace(/`([^`<>]+) <[^`<>]*>`__?/g, '$1')
    .replace(/(?::\w+){1,2}:`~?|``/g, '`')
    .replace(
      /(`[^`]*`)|<a [^<>]*>|<\/a>|!\[[^[\]]*\]\([^()]*\)|^\s*>(?!>)|(?<!\w)\*\*(?=[\w`])|(?<=[\w:.`])\*\*(?!\w)/gm,
      '$1',
    )
    .replace(
      /(`[^`]*`)|\[([^[\]]+)\](?:\((https?:[^()\s]{1,50})\)|\([^()]*\))/g,
      (_, code: string | undefined, text: string, url?: string) =>
        code ?? (url && url !== text ? `${text} (${url})` : text),
    )
    .replace(/(`[^`]*`)|(?<![\w\]])\[([^[\]]+)\]\[[^[\]]*\]/g, '$1$2')
    .replace(/(\\\n|\s)+/g, ' ')
    .trim();
}
