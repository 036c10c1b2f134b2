/** Reads a file that has passed the gate's checks of its path, and applies the gate's checks of its contents. */
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from './decode.ts';
import { linesOf, type Document } from './document.ts';
import { isBinary, maxTextBytes, reasonAgainstSize, reasonAgainstText, sizeLimit } from './exclusions.ts';
import { readHtmlPage } from './extractors/html.ts';
import { readNotebook } from './extractors/notebook.ts';
import { readDocx, readPdf } from './extractors/office.ts';
import { extensionOf, formatOf } from './formats.ts';
import { unreadable } from './gate.ts';
import type { Passage } from './passage.ts';
import { assignedSecrets, findSecrets, maskSecrets } from './secrets.ts';
import { splitDocument } from './split.ts';

export interface Skipped {
  reason: string;
}

const extractors = new Map<string, (bytes: Buffer) => Document | Promise<Document>>([
  ['pdf', readPdf],
  ['docx', readDocx],
  ['ipynb', (bytes) => readNotebook(decode(bytes))],
]);

/** None for a file that is left out. List a root's files with `openGate(root).list()`. */
export async function passagesOfFile(root: string, path: string): Promise<Passage[]> {
  const bytes = readBytes(root, path);
  const document = 'reason' in bytes ? bytes : await parseBytes(path, bytes);
  return 'reason' in document ? [] : splitDocument(path, document);
}

export function readBytes(root: string, path: string): Buffer | Skipped {
  try {
    const reason = reasonAgainstSize(statSync(join(root, path)).size, sizeLimit(path));
    return reason ? { reason } : readFileSync(join(root, path));
  } catch (error) {
    return { reason: unreadable(error) };
  }
}

export async function parseBytes(path: string, bytes: Buffer): Promise<Document | Skipped> {
  const document = extractors.has(extensionOf(path))
    ? await extract(extensionOf(path), bytes)
    : parseText(path, decode(bytes));
  if ('reason' in document) return document;
  const text = document.lines.join('\n');
  const secrets = await findSecrets(text);
  const kind = document.parts[0]?.format.kind;
  // Beside a secret that is recognised, a configuration file is likely to hold others that are not.
  if (secrets.length > 0 && kind === 'data') return { reason: 'holds a secret' };
  // A password in a manual is an example or a default, which people ask for.
  const masked = kind === 'prose' ? secrets : [...secrets, ...assignedSecrets(text)];
  return masked.length > 0 ? { ...document, lines: linesOf(maskSecrets(text, masked)) } : document;
}

function parseText(path: string, decoded: string): Document | Skipped {
  if (isBinary(decoded)) return { reason: 'binary file' };
  const text = decoded.replaceAll('\0', ' ');
  const page = /\.x?html?$/i.test(path) ? readHtmlPage(text) : undefined;
  if (page) return page;
  const lines = linesOf(text);
  const format = formatOf(path, text);
  const reason = reasonAgainstText(text, lines, format.kind === 'prose');
  return reason ? { reason } : { lines, parts: [{ start: 0, format }] };
}

async function extract(extension: string, bytes: Buffer): Promise<Document | Skipped> {
  try {
    const document = await extractors.get(extension)!(bytes);
    const characters = document.lines.reduce((sum, line) => sum + line.trim().length, 0);
    if (characters === 0) return { reason: 'holds no text (scanned pages are not read)' };
    const reason = reasonAgainstSize(characters, maxTextBytes);
    return reason ? { reason: `its text is ${reason}` } : document;
  } catch {
    return { reason: `not a readable .${extension} file: damaged, or locked by a password` };
  }
}
