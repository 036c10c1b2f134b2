/** Cuts a text into passages where its outline says that cuts hurt least. */
import { isBlank, maxPassageCharacters, maxPassageLines, seam, type Outline, type Span } from './outlines/outline.ts';

/** 0-based lines; `end` is exclusive. */
export interface Piece {
  start: number;
  end: number;
  trail: string[];
  symbols: string[];
}

const maxSymbols = 40;
const maxTrail = 8;
/** Passages shorter than this are discouraged, and those shorter than `fragment` all but forbidden. */
const comfortable = 300;
const fragment = 40;

/** Every line that is not blank is in exactly one piece. */
export function pack(lines: string[], outline: Outline): Piece[] {
  const symbolsAt = Map.groupBy(outline.symbols, ({ line }) => line);
  const spansAround = spanFinder(lines, outline.spans);
  return sectionsOf(lines, outline).flatMap((section) =>
    cheapestCuts(lines, outline.seams, section.start, section.end).map(([start, end]) => {
      const symbols = new Set<string>();
      for (let line = start; line < end; line++) symbolsAt.get(line)?.forEach(({ name }) => symbols.add(name));
      const trail = [...section.trail, ...spansAround(start, end)].filter(
        (name, at, all) => name && name !== all[at - 1],
      );
      return { start, end, trail: trail.slice(-maxTrail), symbols: [...symbols].slice(0, maxSymbols) };
    }),
  );
}

/** A heading with no body joins the section after it. So does a link target or a directive just above a heading. */
function sectionsOf(lines: string[], { headings, seams }: Outline): Omit<Piece, 'symbols'>[] {
  const sections = [{ start: 0, end: lines.length, trail: [] as string[] }];
  let above: typeof headings = [];
  let bodyStart = 0;
  for (const heading of headings) {
    above = [...above.filter(({ level }) => level < heading.level), heading];
    const trail = above.map(({ text }) => text);
    let start = Math.max(heading.start, bodyStart);
    while (start > bodyStart && (isBlank(lines[start - 1]!) || isPreamble(lines[start - 1]!))) start--;
    const current = sections.at(-1)!;
    if (start === bodyStart) {
      current.trail = trail;
    } else {
      current.end = start;
      sections.push({ start, end: lines.length, trail });
    }
    bodyStart = heading.end;
    let firstText = bodyStart;
    while (firstText < lines.length && isBlank(lines[firstText]!)) firstText++;
    if (heading.level > 0) seams.fill(seam.never, heading.start + 1, firstText + 1);
  }
  return sections;
}

function isPreamble(line: string): boolean {
  return /^(\.\. _[^:]+:|<a (id|name)=[^>]*>(<\/a>)?|\[\[[\w-]+\]\]|\([\w-]+\)=|\.\. (SPDX-|(\w+:)?(current)?module::|highlight::|include::|rst-class::).*)\s*$/.test(
    line,
  );
}

/** Dynamic programming over the lines that hold text: the least total of seam costs and penalties for shortness. */
function cheapestCuts(lines: string[], seams: number[], start: number, end: number): [number, number][] {
  const filled: number[] = [];
  const offsets: number[] = [];
  for (let line = start, offset = 0; line < end; offset += lines[line++]!.length + 1) {
    if (isBlank(lines[line]!)) continue;
    filled.push(line);
    offsets.push(offset);
  }
  // best[n]: the cost of packing the first n filled lines; from[n]: where the last of those passages starts.
  const best = new Float64Array(filled.length + 1).fill(Infinity, 1);
  const from = new Int32Array(filled.length + 1);
  for (let last = 0; last < filled.length; last++) {
    const endOffset = offsets[last]! + lines[filled[last]!]!.length;
    for (let first = last; first >= 0; first--) {
      const size = endOffset - offsets[first]!;
      if (first < last && (size > maxPassageCharacters || filled[last]! - filled[first]! >= maxPassageLines)) break;
      const shortness = size < fragment ? 100 : size < comfortable ? 8 * (1 - size / comfortable) : 0;
      const cost = best[first]! + (first > 0 ? seams[filled[first]!]! : 0) + shortness;
      if (cost < best[last + 1]!) {
        best[last + 1] = cost;
        from[last + 1] = first;
      }
    }
  }
  const cuts: [number, number][] = [];
  for (let count = filled.length; count > 0; count = from[count]!)
    cuts.push([filled[from[count]!]!, filled[count - 1]! + 1]);
  return cuts.reverse();
}

/** Gives the names of the spans around a passage. Passages must be asked for in order. */
function spanFinder(lines: string[], spans: Span[]): (start: number, end: number) => string[] {
  let open: Span[] = [];
  let next = 0;
  return (start, end) => {
    while (next < spans.length && spans[next]!.start <= start) open.push(spans[next++]!);
    open = open.filter((span) => span.end > start);
    // The closing brackets of outer spans do not take a passage out of an inner one.
    while (end > start + 1 && !/[\p{L}\p{N}]/u.test(lines[end - 1]!)) end--;
    return open.filter((span) => span.isHeader ?? span.end >= end).map(({ name }) => name);
  };
}
