/** Rewrites Markdown from files and models for another renderer: the same words and code, with no link, image or HTML. */
import markdownIt, { type Token } from 'markdown-it';

/** Made on first use, which keeps it out of activation. */
let parser: ReturnType<typeof markdownIt> | undefined;

export function inertMarkdown(text: string): string {
  parser ??= markdownIt({ html: false }).disable(['reference', 'table']);
  const blocks: string[] = [];
  let bullet = '';
  for (const token of parser.parse(text, {})) {
    if (token.type === 'list_item_open') bullet = `${token.info}${token.markup} `;
    if (token.type === 'fence' || token.type === 'code_block')
      blocks.push(fenced(token.content, /^\w*/.exec(token.info)![0]));
    if (token.type !== 'inline') continue;
    // Only code keeps a table's rows apart without another renderer cutting its cells differently.
    blocks.push(/^\|.*\n\|/.test(token.content) ? fenced(token.content) : bullet + inline(token.children ?? []));
    bullet = '';
  }
  return blocks.join('\n\n');
}

/** Plain text on one line. Bare addresses are broken too, since many renderers link them. */
export function escapeText(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/[\\`*[\]<~]|(?<![a-z\d])_|_(?![a-z\d])|&(?=#?\w+;)|\/(?=\/)|(?<=www)\.|(?<=\S)@/gi, '\\$&');
}

export function fenced(code: string, language = ''): string {
  const fence = '`'.repeat(Math.max(3, longestTicks(code) + 1));
  return `${fence}${language}\n${code.trimEnd()}\n${fence}`;
}

function inline(tokens: Token[]): string {
  let written = '';
  let text = '';
  // Text is escaped in whole runs: an address can be split across tokens.
  for (const { type, content } of tokens) {
    if (type !== 'code_inline') text += type.endsWith('break') ? ' ' : content;
    else {
      const ticks = '`'.repeat(longestTicks(content) + 1);
      const pad = content.includes('`') ? ' ' : '';
      written += `${escapeText(text) || (written && ' ')}${ticks}${pad}${content}${pad}${ticks}`;
      text = '';
    }
  }
  return (written + escapeText(text)).trim();
}

function longestTicks(code: string): number {
  return Math.max(0, ...(code.match(/`+/g) ?? []).map((run) => run.length));
}
