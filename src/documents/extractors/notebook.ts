/** The cells of a Jupyter notebook, each with the start of its text output. */
import { stripVTControlCharacters } from 'node:util';
import { joinParts, linesOf, type Document } from '../document.ts';
import { formatOf, markdown, unparsedCode } from '../formats.ts';

/** The notebook format writes text as one string or as a list of lines. */
type Source = string | string[];

interface Notebook {
  metadata?: { language_info?: { file_extension?: string } };
  cells: { cell_type: string; source?: Source; outputs?: { text?: Source; data?: { 'text/plain'?: Source } }[] }[];
}

const maxOutputLines = 20;
const maxOutputLineLength = 200;

export function readNotebook(json: string): Document {
  const { cells, metadata } = JSON.parse(json) as Notebook;
  const code = formatOf(`cell${metadata?.language_info?.file_extension ?? '.py'}`, '');
  return joinParts(
    cells.flatMap(({ cell_type, source, outputs = [] }, index) => {
      const cell = index + 1;
      const printed = outputs.map(({ text, data }) => textOf(text ?? data?.['text/plain'])).join('\n');
      const output = linesOf(stripVTControlCharacters(printed), maxOutputLines).map((line) =>
        line.slice(0, maxOutputLineLength),
      );
      return [
        { cell, text: textOf(source), format: cell_type === 'code' ? code : markdown },
        { cell, text: output.join('\n'), format: unparsedCode },
      ];
    }),
  );
}

function textOf(source: Source = ''): string {
  return [source].flat().join('');
}
