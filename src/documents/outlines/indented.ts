/** Outlines read from indentation: JSON, YAML, TOML, CSV, and code that has no grammar here. */
import { bareOutline, fitsOnePassage, indentOf, isBlank, label, seam, type Outline, type Span } from './outline.ts';

const comment = /^\s*(#|\/\/|\/\*|\*|;|--\s|<!--|@\w)/;
const closer = /^\s*([\])}]|<\/|end\b|fi\b|done\b)/;
const key = /^\s*(?:- )?(?:"([^"]{1,120})"|([\w$@./-]{1,120}))\s*(?::(?:\s|$|["[{])|=)/;
const tableHeader = /^\[{1,2}([^[\]]{1,120})\]{1,2}\s*(#.*)?$/;
const definition =
  /^\s*(?:[a-z]+ ){0,4}(?:class|struct|enum|interface|trait|object|protocol|module|defmodule|func?|function|fn|defp?|sub|message|service|type)\s+([\w$.]+)/;

export function outlineData(lines: string[]): Outline {
  return outlineIndented(lines, (text) => {
    const match = key.exec(text) ?? tableHeader.exec(text);
    return match?.[1] ?? match?.[2];
  });
}

export function outlineUnparsedCode(lines: string[]): Outline {
  return outlineIndented(lines, (text) => (definition.exec(text) ?? /^([\w.-]+):(?!=)/.exec(text))?.[1]);
}

export function outlineTable(lines: string[]): Outline {
  const outline = bareOutline(lines);
  outline.seams.fill(seam.row);
  outline.spans.push({ start: 1, end: lines.length, name: label(lines[0] ?? ''), isHeader: true });
  return outline;
}

function outlineIndented(lines: string[], nameOf: (text: string) => string | undefined): Outline {
  const outline = bareOutline(lines);
  const { seams, spans, symbols } = outline;
  const open: (Span & { indent: number })[] = [];
  const closeFrom = (indent: number, end: number): void => {
    while (open.length > 0 && open.at(-1)!.indent >= indent) {
      const span = open.pop()!;
      span.end = end;
      if (fitsOnePassage(lines, span.start, end)) continue;
      seams[span.start] = seam.aroundLarge;
      if (end < lines.length) seams[end] = seam.aroundLarge;
    }
  };

  let commentStart: number | undefined;
  lines.forEach((text, line) => {
    if (isBlank(text)) return;
    if (closer.test(text)) {
      seams[line] = seam.never;
    } else if (comment.test(text)) {
      if (isBlank(lines[line - 1] ?? '')) seams[line] = seam.row;
      if (commentStart === undefined || isBlank(lines[line - 1]!)) commentStart = line;
      return;
    } else {
      const start = commentStart ?? line;
      // The keys of a TOML or INI table stand inside it, though they are not indented.
      const indent = tableHeader.test(text) ? -1 : indentOf(text) + (/^\s*- /.test(text) ? 1 : 0);
      const depth = open.findLastIndex((span) => span.indent < indent) + 1;
      seams[start] = Math.min(seam.block + depth * 6, seam.line) + (isBlank(lines[start - 1] ?? '') ? 0 : 1);
      closeFrom(indent, start);
      const name = nameOf(text) ?? '';
      const span = { start, end: lines.length, name, indent };
      open.push(span);
      if (name) spans.push(span);
      if (name) symbols.push({ line, name });
    }
    commentStart = undefined;
  });
  closeFrom(-1, lines.length);
  return outline;
}
