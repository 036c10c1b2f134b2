/** What a format's parser tells the packer about a text. Lines are 0-based here, and ends are exclusive. */

export interface Outline {
  /** The cost of starting a passage at each line; see `seam`. */
  seams: number[];
  /** In order of lines. Each starts a section, and no passage spans two. */
  headings: Heading[];
  /** In order of their first lines. A passage inside a span has the span's name in its trail. */
  spans: Span[];
  symbols: { line: number; name: string }[];
}

export interface Heading {
  start: number;
  end: number;
  /** 0 is the document's title, from front matter. */
  level: number;
  text: string;
}

export interface Span {
  start: number;
  end: number;
  name: string;
  /** A table's header names any passage that starts in its rows, wherever that passage ends. */
  isHeader?: true;
}

/** A cut inside a unit costs more than the two cuts around it, so that a unit which fits stays whole. */
export const seam = {
  /** Before and after a definition that needs several passages: a reward, to keep its pieces apart from others. */
  aroundLarge: -4,
  block: 2,
  item: 5,
  afterLeadIn: 9,
  row: 14,
  blankInBlock: 24,
  sentence: 30,
  line: 50,
  never: 400,
} as const;

export const maxPassageLines = 40;
export const maxPassageCharacters = 1200;

/** An outline that knows nothing but blank lines and sentence ends. */
export function bareOutline(lines: string[]): Outline {
  const seams = lines.map((_, line): number => {
    const above = lines[line - 1] ?? '';
    if (isBlank(above)) return seam.blankInBlock;
    return /[.!?;。]$/.test(above.slice(-1)) ? seam.sentence : seam.line;
  });
  return { seams, headings: [], spans: [], symbols: [] };
}

export function fitsOnePassage(lines: string[], start: number, end: number): boolean {
  if (end - start > maxPassageLines) return false;
  let characters = -1;
  for (let line = start; line < end; line++) characters += lines[line]!.length + 1;
  return characters <= maxPassageCharacters;
}

export function isBlank(line: string): boolean {
  return !/\S/.test(line);
}

/** In columns, with a tab as four. */
export function indentOf(line: string): number {
  let columns = 0;
  for (let at = 0; line[at] === ' ' || line[at] === '\t'; at++) columns += line[at] === '\t' ? 4 : 1;
  return columns;
}

/** The nearest line above that is not blank, or "". */
export function textAbove(lines: string[], line: number): string {
  while (--line >= 0) if (!isBlank(lines[line]!)) return lines[line]!.trimEnd();
  return '';
}

/** One line of bounded length, for a trail. */
export function label(text: string): string {
  return text.slice(0, 400).replace(/\s+/g, ' ').trim().slice(0, 120);
}

/** The option, function or key that a heading or a term names, such as `bodyLimit`, `--save` or `app.use(path)`. */
export function namedSymbols(term: string): string[] {
  return label(term)
    .replace(/[([<].*/, '')
    .split(/, | \/ /)
    .flatMap(
      (name) =>
        /^(?:(?:new|class|function|def|Class:) )?\.?(-{0,2}[A-Za-z_$][\w$.:#-]*)(?:=.*|: .*| *)$/.exec(name)?.[1] ?? [],
    )
    .flatMap((name) => [name, name.split(/[.#]|::/).at(-1)!])
    .filter((name) => name.length > 1);
}
