/** The outline of Markdown and MDX. */
import MarkdownIt from 'markdown-it';
import { bareOutline, label, namedSymbols, seam, textAbove, type Outline } from './outline.ts';

const blockParser = new MarkdownIt({ html: true });
blockParser.core.ruler.enableOnly(['normalize', 'block']);
const inlineParser = new MarkdownIt({ html: true });

export function outlineMarkdown(lines: string[]): Outline {
  const outline = bareOutline(lines);
  const { seams, headings, spans, symbols } = outline;
  const bodyStart = readFrontMatter(lines, outline);
  const tokens = blockParser.parse('\n'.repeat(bodyStart) + lines.slice(bodyStart).join('\n'), {});
  const define = (line: number, term: string): void => {
    for (const name of namedSymbols(term)) symbols.push({ line, name });
  };
  const addHeading = (start: number, end: number, level: number, source: string): void => {
    const text = plainText(source);
    headings.push({ start, end, level, text });
    define(start, text);
  };

  let lastStart = -1;
  tokens.forEach(({ type, map, level, tag, content }, index) => {
    if (!map) return;
    const [start, end] = map;
    if (type === 'heading_open' && level === 0) addHeading(start, end, Number(tag[1]), tokens[index + 1]!.content);
    if (type === 'html_block' && level === 0) {
      const heading = /^<h([1-6])\b[^>]*>(.*)<\/h\1>/i.exec(content.slice(0, 400));
      if (heading) addHeading(start, start + 1, Number(heading[1]), heading[2]!);
    }
    if (type === 'table_open') spans.push({ start: start + 1, end, name: tableHeader(lines[start]!), isHeader: true });
    if (type === 'list_item_open' || type === 'tr_open') {
      define(start, /^[\s|*+-]{0,20}\[?`([^`]+)`/.exec(lines[start]!)?.[1] ?? '');
    }
    if (type === 'tbody_open') seams.fill(seam.never, start - 1, start + 1);
    // Of the blocks that open on one line, the outermost sets the cost.
    if (start > lastStart && type !== 'tbody_open') seams[start] = seamBefore(type, level, textAbove(lines, start));
    lastStart = Math.max(lastStart, start);
    if (type === 'fence' && end - start > 2) seams[start + 1] = seams[end - 1] = seam.never;
  });
  return outline;
}

function seamBefore(type: string, level: number, above: string): number {
  if (type === 'tr_open') return seam.row;
  if (type === 'list_item_open') return level <= 1 ? seam.item : seam.row + level;
  const introduced =
    /:[*_]*$/.test(above.slice(-4)) || type === 'fence' || type === 'code_block' || type === 'table_open';
  if (level > 0) return seam.row + level + (introduced ? seam.item : 0);
  return introduced ? seam.afterLeadIn : seam.block;
}

/** Returns the line after the front matter. Its `title` heads the whole document. */
function readFrontMatter(lines: string[], { headings }: Outline): number {
  const fence = lines[0]?.trimEnd();
  if ((fence !== '---' && fence !== '+++') || !/^(#|[\w"'-]+\s*[:=])/.test(lines[1] ?? '')) return 0;
  const end = lines.findIndex((line, index) => index > 0 && line.trimEnd() === fence) + 1;
  const title = lines.slice(0, end).find((line) => /^title\s*[:=]/.test(line)) ?? '';
  const text = label(title.replace(/^title\s*[:=]/, '')).replace(/^(["'])(.*)\1$/, '$2');
  if (end > 0) headings.push({ start: 0, end, level: 0, text });
  return end;
}

function tableHeader(row: string): string {
  return label(plainText(row).replace(/^\||\|$/g, ''));
}

function plainText(source: string): string {
  const bounded = source.slice(0, 1000).replace(/\{#[\w-]+\}$/, '');
  if (!/[`*_[<&\\~]/.test(bounded)) return label(bounded);
  const parts = inlineParser.parseInline(bounded, {})[0]?.children ?? [];
  const words = parts.map(({ type, content }) => {
    if (type === 'softbreak') return ' ';
    return type === 'html_inline' || type === 'image' ? '' : content;
  });
  return label(words.join(''));
}
