/** Brings an index's keywords in step with the disk. */
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { FileName } from '../protocol/engine.ts';
import { damaged } from '../store/failures.ts';
import type { IndexStore } from '../store/indexStore.ts';
import { markUsed } from '../store/layout.ts';
import { tryLock } from '../store/lock.ts';
import { isSealed, seal } from '../store/seal.ts';
import { applyDifferences, type Pacing } from './applyDifferences.ts';
import { findDifferences, noDifferences, type Differences, type FileToRead } from './differences.ts';
import { Rate } from './estimates.ts';
import { runInSlices } from './pacing.ts';
import type { Parsers } from './parsers.ts';
import type { Roots } from './roots.ts';

const pollMs = 100;

export class Scanner {
  readonly rate = new Rate();
  /** Of all the scans in progress. */
  readonly left = { files: 0, bytes: 0 };
  /** The database is known to be undamaged. */
  isChecked = false;
  private readonly store: IndexStore;
  private readonly roots: Roots;
  private readonly parsers: Parsers;
  private readonly onProgress: () => void;

  constructor(store: IndexStore, roots: Roots, parsers: Parsers, onProgress: () => void) {
    this.store = store;
    this.roots = roots;
    this.parsers = parsers;
    this.onProgress = onProgress;
  }

  /** One process does this at a time. Another waits for its turn, and then finds little or nothing left to do. */
  async scanAll(signal: AbortSignal, wait: () => Promise<void>): Promise<void> {
    const { folder } = this.store.database;
    markUsed(dirname(folder), this.roots.paths);
    await this.check(signal);
    let release;
    while (!(release = tryLock(join(folder, 'scanning.lock')))) {
      this.onProgress();
      await setTimeout(pollMs);
      signal.throwIfAborted();
    }
    await this.scan(this.roots.everything(), signal, wait).finally(release);
  }

  /** True if anything differed. It needs no lock: each file is replaced whole, in one transaction. */
  async scan(targets: FileName[], signal: AbortSignal, wait?: Pacing['wait']): Promise<boolean> {
    return this.apply(await this.compare(targets, signal, wait), signal, wait);
  }

  async compare(targets: FileName[], signal: AbortSignal, wait?: Pacing['wait']): Promise<Differences> {
    const { catalog } = this.store;
    const gateOf = this.roots.gates();
    const differences = noDifferences();
    function* compareAll(): Generator<void> {
      for (const target of targets) {
        const gate = gateOf(target.root);
        if (gate) yield* findDifferences(catalog, gate, target, differences);
      }
    }
    await runInSlices(compareAll(), signal, wait);
    return differences;
  }

  async apply(differences: Differences, signal: AbortSignal, wait?: Pacing['wait']): Promise<boolean> {
    const unread = new Set(differences.toRead);
    const tally = (files: Iterable<FileToRead>, sign: number): void => {
      for (const { bytes } of files) {
        this.left.files += sign;
        this.left.bytes += sign * bytes;
      }
      this.onProgress();
    };
    tally(unread, 1);
    const onRead = (files: FileToRead[]): void => {
      for (const file of files) unread.delete(file);
      this.rate.add(files.reduce((sum, { bytes }) => sum + bytes, 0));
      tally(files, -1);
    };
    try {
      await applyDifferences(this.store.catalog, differences, this.parsers, signal, { onRead, wait });
    } finally {
      tally(unread, -1);
    }
    return differences.toRead.length + differences.skipped.length + differences.removed.length > 0;
  }

  /** After a crash, or a change from outside, the whole file is read once before it is trusted. */
  private async check(signal: AbortSignal): Promise<void> {
    const { file } = this.store.database;
    if (!this.isChecked && !isSealed(file) && this.store.catalog.totals().files > 0) {
      if ((await this.parsers.call('check', file, signal)) === false) throw damaged();
      seal(file);
    }
    this.isChecked = true;
  }
}
