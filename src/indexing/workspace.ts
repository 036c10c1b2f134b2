/** What questions see of a workspace: its index, and its files through the exclusion gate. */
import type { Passage } from '../documents/passage.ts';
import type { FileName } from '../protocol/engine.ts';
import type { IndexProgress } from '../protocol/status.ts';
import type { IndexReader } from '../store/reader.ts';

export interface Workspace {
  /** Take it afresh for each question: a rebuild replaces it. */
  reader(): IndexReader;
  progress(): IndexProgress;
  /** Indexes again those of the files that differ from the disk. True if any did, so that the caller searches again. */
  refresh(files: FileName[]): Promise<boolean>;
  /** The passages of an editor's buffer; undefined if its file or its text does not pass the exclusion gate. */
  splitBuffer(file: FileName, text: string): Promise<Passage[] | undefined>;
}
