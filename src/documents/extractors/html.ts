/** The readable text of HTML, with its outline. */
import { Parser } from 'htmlparser2';
import type { Document } from '../document.ts';
import { bareOutline, label, namedSymbols, seam, type Heading, type Outline, type Span } from '../outlines/outline.ts';

const unread = /^(script|style|svg|nav|template|noscript|select|button)$/;
const paragraph =
  /^(p|div|section|article|main|aside|header|footer|blockquote|pre|table|ul|ol|dl|dt|figure|hr|title|h[1-6])$/;
const innerSeams: Record<string, number | undefined> = { li: seam.item, tr: seam.row, dd: seam.row, br: seam.sentence };
/** A page with a longer line of text is minified, and is laid out afresh. */
const maxLineLength = 3000;

/**
 * The text keeps the lines that it has in the file, without the markup. Undefined for a template or a page that is
 * mostly script: that is code.
 */
export function readHtmlPage(html: string): Document | undefined {
  const { document, isCode } = readHtml(html, true);
  if (isCode) return undefined;
  return document.lines.some(({ length }) => length > maxLineLength) ? layOutHtml(html) : document;
}

/** One line for each paragraph, list item and table row. */
export function layOutHtml(html: string): Document {
  return { ...readHtml(html, false).document, extracted: true };
}

function readHtml(source: string, keepsLines: boolean): { document: Document; isCode: boolean } {
  const html = source.replace(/\r\n?/g, '\n');
  const lines = [''];
  const seams = new Map<number, number>();
  const [headings, spans]: [Heading[], Span[]] = [[], []];
  const sizes = { text: 0, script: 0, templateTags: 0 };
  const open = { unread: 0, pre: 0, code: 0, tr: 0, script: 0 };
  const tables: { start: number; header?: string }[] = [];
  let heading: Heading | undefined;
  let followsSpace = true;
  let nextSeam: number | undefined;
  let nextLineBreak = html.indexOf('\n');

  function write(text: string): void {
    const isText = /\S/.test(text);
    if (isText && nextSeam !== undefined) {
      if (!keepsLines && lines.at(-1)) lines.push(...(nextSeam === seam.block ? ['', ''] : ['']));
      if (!/\S/.test(lines.at(-1)!)) seams.set(lines.length - 1, nextSeam);
      else text = ` ${text}`;
      nextSeam = undefined;
    }
    const line = lines.length - 1;
    if (heading && isText && !heading.text.trim()) heading.start = line;
    if (heading && isText) heading.end = line + 1;
    if (heading) heading.text += text;
    followsSpace ||= !lines[line];
    const flowed = open.pre ? text : text.replace(/\s+/g, ' ');
    lines[line] += open.pre || !followsSpace ? flowed : flowed.trimStart();
    if (flowed) followsSpace = flowed.endsWith(' ');
  }

  const parser = new Parser({
    onopentag(name, { role = '', class: classes = '' }) {
      if (open.unread || unread.test(name) || /navigation|search/.test(role) || classes === 'headerlink') open.unread++;
      if (name === 'script') open.script++;
      if (open.unread) return;
      const cost = paragraph.test(name) ? seam.block : innerSeams[name];
      // A paragraph inside a cell or at the start of an item does not break the row or the item.
      if (cost !== undefined && (!open.tr || name === 'tr')) nextSeam ??= cost;
      if ((name === 'td' || name === 'th') && nextSeam === undefined && lines.at(-1)) write(' | ');
      if (name === 'br' || (open.tr && name === 'p')) write(' ');
      if (name === 'pre' || name === 'code' || name === 'tr') open[name]++;
      if (name === 'table') tables.push({ start: lines.length - 1 });
      if (/^(h[1-6]|title)$/.test(name))
        heading = { start: 0, end: 0, level: name === 'title' ? 0 : Number(name[1]), text: '' };
    },
    ontext(text) {
      if (open.script) sizes.script += Math.min(text.length, 100 * text.split('\n').length);
      if (open.unread) return;
      sizes.text += text.trim().length;
      if (!open.pre && !open.code && /\{\{|\{%|<%|<\?php/.test(text)) sizes.templateTags++;
      for (
        ;
        keepsLines && nextLineBreak >= 0 && nextLineBreak < parser.startIndex;
        nextLineBreak = html.indexOf('\n', nextLineBreak + 1)
      ) {
        lines.push('');
      }
      const isEntity = html[parser.startIndex] === '&' && text.length <= 2;
      const pieces = (keepsLines || open.pre) && !isEntity ? text.split('\n') : [text.replaceAll('\n', ' ')];
      pieces.forEach((piece, index) => {
        if (index > 0) {
          write(' ');
          lines.push('');
          if (keepsLines) nextLineBreak = html.indexOf('\n', nextLineBreak + 1);
        }
        write(piece);
      });
    },
    onclosetag(name) {
      if (name === 'script') open.script--;
      if (open.unread) return void open.unread--;
      if (name === 'pre' || name === 'code' || name === 'tr') open[name]--;
      const table = tables.at(-1);
      if (name === 'tr' && table && table.header === undefined) {
        table.header = label(lines.slice(Math.max(table.start + Number(!keepsLines), lines.length - 20)).join(' '));
        table.start = lines.length;
      }
      if (name === 'table' && table) {
        spans.push({ start: table.start, end: lines.length, name: tables.pop()!.header ?? '', isHeader: true });
      }
      if (heading && /^(h[1-6]|title)$/.test(name)) {
        if (heading.text.trim()) headings.push({ ...heading, text: label(heading.text) });
        heading = undefined;
      }
      if (paragraph.test(name) && !open.tr) nextSeam = seam.block;
    },
  });
  parser.end(html);

  const outline = (): Outline => ({
    seams: bareOutline(lines).seams.map((cost, line) => seams.get(line) ?? cost),
    // A page's title repeats its first heading and adds the site's name.
    headings: headings.map((each) =>
      each.level === 0 && headings.some(({ level }) => level === 1) ? { ...each, text: '' } : each,
    ),
    spans: spans.sort((a, b) => a.start - b.start),
    symbols: headings.flatMap(({ start, text }) => namedSymbols(text).map((name) => ({ line: start, name }))),
  });
  return {
    document: { lines: lines.map((line) => line.trimEnd()), parts: [{ start: 0, format: { kind: 'prose', outline } }] },
    isCode: sizes.text === 0 || sizes.templateTags * 500 > sizes.text || sizes.script > 500 + 2 * sizes.text,
  };
}
