/** Turns a file into what the store keeps of it. It can hang on a bad file, so the engine runs it in a worker. */
import { declaredPackage } from '../documents/manifests.ts';
import { parseBytes, readBytes } from '../documents/read.ts';
import { splitDocument } from '../documents/split.ts';
import type { FileName } from '../protocol/engine.ts';
import { digest, recordOf, type FileRecord } from '../store/records.ts';
import { passagesPerFile } from '../store/schema.ts';
import { skippedRecord, stampOf } from './stamps.ts';

export async function prepareFile({ root, path }: FileName): Promise<FileRecord> {
  // Stamped before it is read, so that a change in between shows as a change later.
  const state = { root, path, readAt: Date.now(), stamp: stampOf({ root, path })?.stamp ?? '' };
  const bytes = readBytes(root, path);
  // A failure to read may pass, so it gets no stamp and is tried again.
  if ('reason' in bytes) return skippedRecord(state, bytes.reason);
  const read = { ...state, hash: digest(bytes) };
  const document = await parseBytes(path, bytes);
  if ('reason' in document) return { ...read, reason: document.reason, passages: [] };
  const passages = await splitDocument(path, document);
  if (passages.length > passagesPerFile)
    return { ...read, reason: `more than ${passagesPerFile} passages`, passages: [] };
  const declares = declaredPackage(path, document.lines);
  return { ...read, reason: null, declares, passages: passages.map((passage) => recordOf(path, passage)) };
}
