/** The work on one open database. Damage, a rebuild, or another process doing either, ends it and begins another. */
import type { IndexProgress } from '../protocol/status.ts';
import { IndexStore } from '../store/indexStore.ts';
import { seal } from '../store/seal.ts';
import { Embedder, type EmbedderHost } from './embedder.ts';
import { EncoderUnavailable } from './encoders.ts';
import { estimate } from './estimates.ts';
import { coalesced } from './pacing.ts';
import type { Parsers } from './parsers.ts';
import type { Roots } from './roots.ts';
import { Scanner } from './scanner.ts';
import type { EncoderChoice } from './workspaceIndex.ts';

export interface SessionHost extends EmbedderHost {
  home: string;
  roots: Roots;
  parsers: Parsers;
}

/** The reason for ending work that is to be taken up again. */
export class Interrupted extends Error {}

export class Session {
  readonly store: IndexStore;
  readonly scanner: Scanner;
  readonly scanAll = coalesced(() => this.scan());
  readonly embedAll = coalesced(() => this.embed());
  private readonly host: SessionHost;
  private readonly ending = new AbortController();
  private background = new AbortController();
  private embedding = new AbortController();
  private embedder?: Embedder;
  private encoderFailure?: string;
  private scanState: 'none' | 'first' | 'done' = 'none';

  constructor(host: SessionHost) {
    this.host = host;
    this.store = new IndexStore(host.home, host.roots.paths, host.roots.isExcluded);
    this.scanner = new Scanner(this.store, host.roots, host.parsers, () => host.onProgress(0));
  }

  get ended(): AbortSignal {
    return this.ending.signal;
  }

  /** Aborts on a pause too. */
  get working(): AbortSignal {
    return this.background.signal;
  }

  useEncoder(encoder: EncoderChoice | undefined): void {
    this.embedding.abort(new Interrupted());
    this.embedding = new AbortController();
    this.embedder?.stop();
    this.embedder = this.encoderFailure = undefined;
    this.store.useEncoder(encoder?.fingerprint);
    if (encoder) this.embedder = new Embedder(this.store, encoder.options, this.host);
  }

  pause(): void {
    this.background.abort(new Interrupted());
  }

  resume(): void {
    if (this.background.signal.aborted) this.background = new AbortController();
    this.encoderFailure = undefined;
  }

  progress(): IndexProgress {
    const { scanner, embedder } = this;
    const totals = this.store.catalog.totals();
    const backlog = embedder?.backlog() ?? totals.passages;
    const counts = { ...totals, filesToRead: scanner.left.files, passagesToEmbed: backlog };
    const embedding = embedder && { backlog, rate: embedder.rate };
    const left = estimate({
      passages: totals.passages,
      bytesToRead: scanner.left.bytes,
      reading: scanner.rate,
      embedding,
    });
    if (scanner.left.files > 0) return { ...counts, ...left, phase: 'reading' };
    if (this.scanState === 'first') return { ...counts, phase: 'scanning' };
    if (!embedder || this.encoderFailure)
      return { ...counts, phase: 'waiting-for-model', message: this.encoderFailure };
    if (embedder.isResting)
      return { ...counts, ...left, phase: 'paused', message: 'Embedding waits for mains power. Resume to go on now.' };
    return backlog > 0 ? { ...counts, ...left, phase: 'embedding' } : { ...counts, phase: 'ready' };
  }

  end(): void {
    this.ending.abort(new Interrupted());
    this.pause();
    this.embedder?.stop();
    this.store.close();
    if (this.scanner.isChecked) seal(this.store.database.file);
  }

  /** Only the first scan shows as one: later ones run over an index that is ready to be searched. */
  private async scan(): Promise<void> {
    this.working.throwIfAborted();
    if (this.scanState === 'none') this.scanState = 'first';
    this.host.onProgress(0);
    await this.scanner.scanAll(this.working, this.host.quiet);
    this.scanState = 'done';
    this.store.hiddenFiles.clear();
  }

  private async embed(): Promise<void> {
    const signal = AbortSignal.any([this.working, this.embedding.signal]);
    try {
      if (!this.encoderFailure) await this.embedder?.run(signal);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof EncoderUnavailable)) throw error;
      this.encoderFailure = `${error.message} Search uses keywords, and the vectors made so far. Resume indexing to try again.`;
    }
  }
}
