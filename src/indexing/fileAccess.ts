/** Every way to a file's text other than the index. All of them pass the same gate. */
import { maxTextBytes } from '../documents/exclusions.ts';
import type { Passage } from '../documents/passage.ts';
import type { FileName } from '../protocol/engine.ts';
import { FootnoteError } from '../protocol/errors.ts';
import type { Catalog } from '../store/catalog.ts';
import { digest } from '../store/records.ts';
import { parserFailure, type Parsers } from './parsers.ts';
import type { Roots } from './roots.ts';
import { compare, stampOf } from './stamps.ts';

export class FileAccess {
  private readonly roots: Roots;
  private readonly parsers: Parsers;
  private readonly closed: AbortSignal;

  constructor(roots: Roots, parsers: Parsers, closed: AbortSignal) {
    this.roots = roots;
    this.parsers = parsers;
    this.closed = closed;
  }

  async readDocument(file: FileName): Promise<string> {
    const reason = this.reasonAgainst(file);
    const text = reason
      ? { reason }
      : ((await this.parsers.call('read', file, this.closed)) ?? { reason: parserFailure });
    if (typeof text === 'string') return text;
    throw new FootnoteError('bad-input', `Footnote does not read ${file.path}: ${text.reason}.`);
  }

  /** The catalog saves reading the files that it knows. */
  async admit(files: FileName[], catalog: Catalog): Promise<FileName[]> {
    const verdicts = files.map(async (file) => {
      const now = this.reasonAgainst(file) ? undefined : stampOf(file);
      if (!now) return false;
      const stored = catalog.file(file);
      if (stored && compare(stored, now) !== 'changed') return stored.reason === null;
      return typeof (await this.parsers.call('read', file, this.closed)) === 'string';
    });
    const admitted = await Promise.all(verdicts);
    return files.filter((_, at) => admitted[at]);
  }

  async splitBuffer(file: FileName, text: string, catalog: Catalog): Promise<Passage[] | undefined> {
    if (this.reasonAgainst(file) || text.length > maxTextBytes) return undefined;
    const stored = catalog.file(file);
    if (stored?.hash === digest(text)) return stored.reason ? undefined : catalog.passagesOf(stored).map(withoutPlace);
    const passages = await this.parsers.call('split', { path: file.path, text }, this.closed);
    return Array.isArray(passages) ? passages : undefined;
  }

  private reasonAgainst({ root, path }: FileName): string | undefined {
    const gate = this.roots.gates()(root);
    return gate ? gate.reasonAgainst(path) : 'outside the workspace';
  }
}

function withoutPlace({ id, root, path, ...passage }: Passage & FileName & { id: number }): Passage {
  return passage;
}
