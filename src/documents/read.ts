/** Reads a file that has passed the gate's checks of its path, and applies the gate's checks of its contents. */
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from './decode.ts';
import { linesOf, type Document } from './document.ts';
import { maxTextBytes, reasonAgainstSize, reasonAgainstText } from './exclusions.ts';
import { formatOf } from './formats.ts';
import { unreadable } from './gate.ts';
import type { Passage } from './passage.ts';
import { findSecrets, maskSecrets } from './secrets.ts';
import { splitDocument } from './split.ts';

export interface Skipped {
  reason: string;
}

/** None for a file that is left out. List a root's files with `openGate(root).list()`. */
export async function passagesOfFile(root: string, path: string): Promise<Passage[]> {
  const bytes = readBytes(root, path);
  const document = 'reason' in bytes ? bytes : await parseBytes(path, bytes);
  return 'reason' in document ? [] : splitDocument(path, document);
}

export function readBytes(root: string, path: string): Buffer | Skipped {
  try {
    const reason = reasonAgainstSize(statSync(join(root, path)).size, maxTextBytes);
    return reason ? { reason } : readFileSync(join(root, path));
  } catch (error) {
    return { reason: unreadable(error) };
  }
}

export async function parseBytes(path: string, bytes: Buffer): Promise<Document | Skipped> {
  const text = decode(bytes);
  const lines = linesOf(text);
  const format = formatOf(path, text);
  const reason = reasonAgainstText(text, lines, format.kind === 'prose');
  if (reason) return { reason };
  const secrets = await findSecrets(text);
  if (secrets.length > 0 && format.kind === 'data') return { reason: 'holds a secret' };
  return { lines: secrets.length > 0 ? linesOf(maskSecrets(text, secrets)) : lines, parts: [{ start: 0, format }] };
}
