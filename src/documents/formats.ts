/** Which parser reads a file, by its name. */
import { posix } from 'node:path';
import { outlineCode } from './outlines/code.ts';
import { outlineData, outlineTable, outlineUnparsedCode } from './outlines/indented.ts';
import { outlineMarkdown } from './outlines/markdown.ts';
import type { Outline } from './outlines/outline.ts';
import { outlineAsciiDoc, outlinePlainText, outlineRestructuredText } from './outlines/plainMarkup.ts';
import type { Passage } from './passage.ts';

export interface Format {
  kind: Passage['kind'];
  outline(lines: string[]): Outline | Promise<Outline>;
}

export const markdown: Format = { kind: 'prose', outline: outlineMarkdown };
export const unparsedCode: Format = { kind: 'code', outline: outlineUnparsedCode };
export const plainText: Format = { kind: 'prose', outline: outlinePlainText };
const data: Format = { kind: 'data', outline: outlineData };
const code = (grammar: string): Format => ({ kind: 'code', outline: (lines) => outlineCode(lines, grammar) });

const extensions: [string, Format][] = [
  ['md markdown mdx mdown mkd mdc qmd rmd ronn', markdown],
  ['rst rest', { kind: 'prose', outline: outlineRestructuredText }],
  ['adoc asciidoc', { kind: 'prose', outline: outlineAsciiDoc }],
  ['txt text org tex pod rdoc wiki textile man 1 5 7 8', plainText],
  ['json jsonc json5 jsonl yaml yml toml ini cfg conf properties xml plist csproj mod example sample', data],
  ['csv tsv', { kind: 'data', outline: outlineTable }],
  ['js mjs cjs jsx', code('javascript')],
  ['ts mts cts', code('typescript')],
  ['tsx', code('tsx')],
  ['py pyi pyw', code('python')],
  ['go', code('go')],
  ['rs', code('rust')],
  ['java', code('java')],
  ['cs', code('c-sharp')],
  ['c h cc cpp cxx hh hpp hxx cu cuh ino', code('cpp')],
  ['rb rake gemspec', code('ruby')],
  ['php', code('php')],
  ['sh bash zsh', code('bash')],
  ['ps1 psm1', code('powershell')],
  ['css', code('css')],
];
const byExtension = new Map(extensions.flatMap(([names, format]) => names.split(' ').map((name) => [name, format])));

export function extensionOf(path: string): string {
  return posix.extname(path).slice(1).toLowerCase();
}

export function formatOf(path: string, text: string): Format {
  const name = posix.basename(path);
  const extension = extensionOf(path);
  if (name === 'CMakeLists.txt') return unparsedCode;
  if (/^(requirements|constraints).*\.txt$/.test(name)) return data;
  const known = byExtension.get(extension);
  if (known) return known;
  if (name.startsWith('.')) return data;
  if (text.startsWith('#!')) {
    const interpreter = /^#!.*?\b(python|node|ruby|bash|sh)/.exec(text.slice(0, 100))?.[1] ?? '';
    return byExtension.get({ python: 'py', node: 'js', ruby: 'rb' }[interpreter] ?? interpreter) ?? unparsedCode;
  }
  const isProse =
    /^(readme|licen[cs]e|copying|changelog)\b/i.test(name) ||
    (!extension && !/file$|^(Kconfig|Kbuild|BUILD|WORKSPACE)$/i.test(name));
  if (!isProse) return unparsedCode;
  return /^## \S/m.test(text) ? markdown : plainText;
}
