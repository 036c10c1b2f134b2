/** The outlines of reStructuredText, AsciiDoc and plain text, which all mark headings with rules of punctuation. */
import { bareOutline, indentOf, isBlank, label, namedSymbols, seam, textAbove, type Outline } from './outline.ts';

/** How far the end of a block is looked for, so that many unclosed blocks cannot take quadratic time. */
const maxBlockLines = 1000;
const rule = /^([=\-~^"'`#*+_.:])\1{2,}\s*$/;
const listItem = /^\s*([-*+•]|\d+[.)]|#\.|\.{1,3}) +\S/;

/** A .txt file may be either, and text that is neither reads well as reStructuredText. */
export function outlinePlainText(lines: string[]): Outline {
  const isAsciiDoc =
    !lines.some((line) => /^\.\. [\w:-]+::/.test(line)) &&
    lines.some(
      (line, at) =>
        /^(={1,4} \w[^=]*$|\[(verse|source)\b|(include|ifn?def)::|\+$)/.test(line) ||
        (line.endsWith('::') && /^\s+\S/.test(lines[at + 1] ?? '')),
    );
  return isAsciiDoc ? outlineAsciiDoc(lines) : outlineRestructuredText(lines);
}

export function outlineRestructuredText(lines: string[]): Outline {
  const outline = paragraphOutline(lines);
  const styles: string[] = [];
  let table: { start: number; header: string } | undefined;
  for (let line = 0; line < lines.length; line++) {
    const text = lines[line]!;
    const overlined = rule.test(text) && lines[line + 2]?.trimEnd() === text.trimEnd();
    const titleLine = overlined ? line + 1 : line;
    const title = lines[titleLine]!;
    const underline = lines[titleLine + 1]?.trimEnd() ?? '';
    const standsAlone = isBlank(lines[line - 1] ?? '') || outline.headings.at(-1)?.end === line;
    const isTitle = rule.test(underline) && /[\p{L}\p{N}]/u.test(title) && (overlined || indentOf(title) === 0);
    if (isTitle && standsAlone && underline.length >= Math.min(title.trim().length - 2, 8)) {
      const style = underline[0]! + String(overlined);
      if (!styles.includes(style)) styles.push(style);
      addHeading(outline, line, titleLine + 2, styles.indexOf(style) + 1, title);
      line = titleLine + 1;
      continue;
    }
    const defined =
      /^\s*\.\. (?:\w+:)?(?:auto)?(?:function|class|method|attribute|data|option|envvar|exception|confval|macro|type):: +(.+)/.exec(
        text,
      );
    if (defined) {
      define(outline, line, defined[1]!);
      outline.spans.push({
        start: line,
        end: definitionEnd(lines, line),
        name: label(defined[1]!.replace(/\(.*/, '')),
      });
    }

    if (!table && /^\s*(\+-[-+]+\+|=+( +=+)+)\s*$/.test(text)) table = { start: line, header: lines[line + 1] ?? '' };
    if (table && isBlank(lines[line + 1] ?? '')) {
      const name = label(label(table.header).replace(/^\||\|$/g, ''));
      outline.spans.push({ start: table.start + 2, end: line + 1, name, isHeader: true });
      table = undefined;
    }
  }
  outline.spans.sort((a, b) => a.start - b.start);
  return outline;
}

export function outlineAsciiDoc(lines: string[]): Outline {
  const outline = paragraphOutline(lines);
  const { seams } = outline;
  for (let line = 0; line < lines.length; line++) {
    const text = lines[line]!.trimEnd();
    const underline = lines[line + 1]?.trimEnd() ?? '';
    const above = lines[line - 1] ?? '';
    const marked = /^(={1,6}) +(\S.*)/.exec(text);
    const isUnderlined =
      /^([=\-~^+])\1+$/.test(underline) &&
      Math.abs(underline.length - text.length) <= 2 &&
      /^[^\s.[+].*(?<!:)$/.test(text);
    if (marked) {
      addHeading(outline, above.startsWith('[') ? line - 1 : line, line + 1, marked[1]!.length, marked[2]!);
    } else if (/^(-{4,}|\.{4,}|\/{4,}|`{3}|\|={3,})$/.test(text)) {
      const end = closingLine(lines, line);
      if (end === undefined) continue;
      for (let inner = line + 1; inner < end; inner++) seams[inner] = Math.max(seams[inner]!, seam.blankInBlock);
      seams[line] = Math.max(seams[line]!, seam.afterLeadIn);
      seams[line + 1] = seams[end] = seam.never;
      if (text[0] === '|')
        outline.spans.push({ start: line + 2, end, name: label(underline.slice(1)), isHeader: true });
      line = end;
    } else if (isUnderlined && (isBlank(above) || above.startsWith('['))) {
      addHeading(outline, isBlank(above) ? line : line - 1, line + 2, '=-~^+'.indexOf(underline[0]!) + 1, text);
      line++;
    } else if (/(::|;;)$/.test(text)) {
      const term = text.slice(0, -2).replace(/[`']/g, '');
      define(outline, line, term);
      outline.spans.push({ start: line, end: definitionEnd(lines, line), name: label(term) });
      if (isBlank(above)) seams[line] = text.endsWith('::') ? seam.block : seam.item;
    } else if (text === '+') {
      seams[line] = seam.never;
      if (line + 1 < lines.length) seams[line + 1] = seam.row;
    }
  }
  return outline;
}

/** A definition runs until a paragraph starts that is indented no deeper than its term. */
function definitionEnd(lines: string[], term: number): number {
  const indent = indentOf(lines[term]!);
  let line = term + 1;
  for (; line < Math.min(lines.length, term + maxBlockLines); line++) {
    const text = lines[line]!;
    if (!isBlank(text) && indentOf(text) <= indent && (isBlank(lines[line - 1]!) || text.endsWith('::'))) break;
  }
  return line;
}

function closingLine(lines: string[], opening: number): number | undefined {
  const delimiter = lines[opening]!;
  for (let line = opening + 1; line < Math.min(lines.length, opening + maxBlockLines); line++) {
    if (lines[line]!.startsWith(delimiter.slice(0, 4))) return line;
  }
  return undefined;
}

/** Paragraphs and list items. Indented text belongs to what stands above it. */
function paragraphOutline(lines: string[]): Outline {
  const outline = bareOutline(lines);
  lines.forEach((text, line) => {
    if (isBlank(text)) return;
    const isItem = listItem.test(text);
    if (!isItem && !isBlank(lines[line - 1] ?? '')) return;
    const above = textAbove(lines, line);
    const indent = indentOf(text);
    const introduced = above.endsWith(':') || /^\s*\.\. \S+::/.test(above);
    const cost = indent > (isItem ? 2 : 0) ? seam.row + Math.min(indent, 8) : isItem ? seam.item : seam.block;
    outline.seams[line] = introduced ? cost + seam.afterLeadIn : cost;
  });
  return outline;
}

function addHeading(outline: Outline, start: number, end: number, level: number, source: string): void {
  const text = label(
    label(source)
      .replace(/:[\w:]+:(?=`)| <[^>]*>(?=`)/g, '')
      .replace(/`_*|\*\*| =+$/g, ''),
  );
  outline.headings.push({ start, end, level, text });
  define(outline, start, text);
}

function define({ symbols }: Outline, line: number, term: string): void {
  for (const name of namedSymbols(term)) symbols.push({ line, name });
}
