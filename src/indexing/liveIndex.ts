/** A workspace's index at work: when it scans and embeds, and what it tells the engine. */
import type { Passage } from '../documents/passage.ts';
import type { FileName, IndexAction } from '../protocol/engine.ts';
import { FootnoteError } from '../protocol/errors.ts';
import type { IndexProgress, IndexReport } from '../protocol/status.ts';
import { isDamage } from '../store/failures.ts';
import { clearUnsharedVectors, collectAbandoned } from '../store/layout.ts';
import type { IndexReader } from '../store/reader.ts';
import { isOnBattery } from './battery.ts';
import { Courtesy } from './courtesy.ts';
import { FileAccess } from './fileAccess.ts';
import { coalesced, unlessAborted } from './pacing.ts';
import { Parsers } from './parsers.ts';
import { Roots } from './roots.ts';
import type { Session } from './session.ts';
import { Sessions } from './sessions.ts';
import type { EncoderChoice, WorkspaceIndex, WorkspaceIndexOptions } from './workspaceIndex.ts';

const progressMs = 200;
/** Watchers miss changes, so everything is compared with the disk this often. */
const rescanMs = 5 * 60_000;
const pauses = { pause: 'Indexing is paused.', clear: 'The index is cleared. Rebuild or resume to fill it again.' };
const noCounts = { files: 0, filesToRead: 0, passages: 0, passagesToEmbed: 0, skippedFiles: 0 };

export class LiveIndex implements WorkspaceIndex {
  private readonly options: WorkspaceIndexOptions;
  private readonly roots: Roots;
  private readonly parsers: Parsers;
  private readonly sessions: Sessions;
  private readonly files: FileAccess;
  private readonly courtesy: Courtesy;
  private readonly closing = new AbortController();
  private readonly changed = new Set<string>();
  private openFiles: FileName[] = [];
  private encoder?: EncoderChoice;
  private embedded = 0;
  /** Why it is paused. */
  private pause?: string;
  private failure?: string;
  private progressTimer?: NodeJS.Timeout;
  /** Set from the first scan on. */
  private rescanTimer?: NodeJS.Timeout;

  constructor(options: WorkspaceIndexOptions) {
    const { home, workerPath } = (this.options = options);
    this.pause = options.pausedBy && pauses[options.pausedBy];
    const roots = (this.roots = new Roots(options.roots, home, options.settings));
    const parsers = (this.parsers = new Parsers(workerPath));
    const courtesy = (this.courtesy = new Courtesy(options.isOnBattery ?? isOnBattery));
    this.files = new FileAccess(roots, parsers, this.closing.signal);
    this.sessions = new Sessions(
      {
        ...{ home, workerPath, roots, parsers },
        openFiles: () => this.openFiles,
        quiet: () => courtesy.quiet(),
        shouldRest: (backlog) => courtesy.shouldRest(backlog),
        onProgress: (embedded) => {
          this.embedded += embedded;
          this.progressTimer ??= setTimeout(() => this.publishProgress(), progressMs).unref();
        },
      },
      {
        log: (message) => options.log?.(message),
        onOpen: (session, isReplacement) => {
          session.useEncoder(this.encoder);
          if (this.pause) session.pause();
          if (isReplacement) setImmediate(() => this.syncInBackground());
        },
      },
    );
  }

  async sync(until: 'keywords' | 'complete', signal?: AbortSignal): Promise<IndexReport> {
    if (!this.rescanTimer) collectAbandoned(this.options.home);
    this.rescanTimer ??= setInterval(() => this.syncInBackground(), rescanMs).unref();
    const isComplete = until === 'complete';
    this.courtesy.insisting += Number(isComplete);
    const work = this.unlessPaused(async (session) => {
      await session.scanAll();
      this.failure = undefined;
      if (isComplete) await session.embedAll();
      else this.embedInBackground();
    });
    await unlessAborted(work, signal).finally(() => (this.courtesy.insisting -= Number(isComplete)));
    return this.report();
  }

  hint({ changed = [], open }: { changed?: string[]; open?: string[] }): void {
    if (open) this.openFiles = open.flatMap((path) => this.roots.locate(path) ?? []);
    for (const path of changed) this.changed.add(path);
    if (changed.length > 0) this.scanHinted().catch(() => {});
  }

  async refresh(files: FileName[]): Promise<boolean> {
    return this.sessions.run(async ({ scanner, store, ended }) => {
      const distinct = [...new Map(files.map((file) => [`${file.root}\0${file.path}`, file])).values()];
      const differences = await scanner.compare(
        distinct.filter(({ path }) => path),
        ended,
      );
      try {
        const hasChanged = await scanner.apply(differences, ended);
        if (hasChanged) this.embedInBackground();
        return hasChanged;
      } catch (error) {
        if (ended.aborted || isDamage(error)) throw error;
        // As on a full disk. What is out of date must not be shown, and the rest can still be searched.
        for (const id of [...differences.removed, ...differences.toRead.flatMap(({ storedId }) => storedId ?? [])])
          store.hiddenFiles.add(id);
        return true;
      }
    });
  }

  async control(action: IndexAction): Promise<void> {
    const wasResting = !this.pause && this.progress().phase === 'paused';
    this.pause = action === 'pause' || action === 'clear' ? pauses[action] : undefined;
    this.failure = undefined;
    if (action === 'rebuild' || action === 'clear') this.sessions.discard();
    if (action === 'clear') clearUnsharedVectors(this.options.home, this.roots.paths);
    const session = this.sessions.current();
    if (this.pause) session.pause();
    else session.resume();
    if (action === 'resume' && wasResting) this.courtesy.insisting++;
    this.syncInBackground();
    this.publishProgress();
  }

  useEncoder(encoder: EncoderChoice | undefined): void {
    this.encoder = encoder;
    this.sessions.open?.useEncoder(encoder);
    if (this.rescanTimer) this.embedInBackground();
  }

  reader(): IndexReader {
    this.sessions.read(() => this.sessions.current());
    const lookUp =
      (name: keyof IndexReader) =>
      (...args: unknown[]): unknown =>
        this.sessions.read(({ store }) => Reflect.apply(store[name], store, args));
    return new Proxy({} as IndexReader, { get: (_, name) => lookUp(name as keyof IndexReader) });
  }

  progress(): IndexProgress {
    try {
      const progress = this.sessions.read((session) => session.progress());
      const message = this.failure ?? this.pause;
      return message ? { ...progress, phase: this.failure ? 'failed' : 'paused', message } : progress;
    } catch (error) {
      return isDamage(error)
        ? { ...noCounts, phase: 'scanning' }
        : { ...noCounts, phase: 'failed', message: (error as Error).message };
    }
  }

  report(): IndexReport {
    return this.sessions.read(({ store }) => {
      const { files, passages } = store.catalog.totals();
      return { files, passages, embedded: this.embedded, skipped: store.catalog.skipped(), bytes: store.bytes() };
    });
  }

  readDocument(file: FileName): Promise<string> {
    return this.files.readDocument(file);
  }

  admit(files: FileName[]): Promise<FileName[]> {
    return this.sessions.run(({ store }) => this.files.admit(files, store.catalog));
  }

  splitBuffer(file: FileName, text: string): Promise<Passage[] | undefined> {
    return this.sessions.run(({ store }) => this.files.splitBuffer(file, text, store.catalog));
  }

  whileQuiet<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.courtesy.whileQuiet(work);
  }

  async close(): Promise<void> {
    this.closing.abort(new FootnoteError('cancelled', 'The index has been closed.'));
    clearInterval(this.rescanTimer);
    this.sessions.close();
    this.parsers.stop();
  }

  /** A resume scans everything, so hints that come during a pause can be dropped. */
  private readonly scanHinted = coalesced(async () => {
    const targets = this.roots.targetsFor([...this.changed]);
    this.changed.clear();
    await this.unlessPaused(async ({ scanner, working }) => {
      if (await scanner.scan(targets, working)) this.embedInBackground();
    });
  });

  private syncInBackground(): void {
    if (!this.closing.signal.aborted && !this.pause) this.sync('keywords').catch(() => {});
  }

  private embedInBackground(): void {
    this.unlessPaused((session) => session.embedAll()).catch(() => {});
  }

  /** A failure shows in the progress, whether or not anyone is waiting. */
  private async unlessPaused(work: (session: Session) => Promise<void>): Promise<void> {
    try {
      await this.sessions.run(async (session) => (this.pause ? undefined : work(session)));
    } catch (error) {
      this.failure = (error as Error).message;
      throw error;
    } finally {
      this.publishProgress();
    }
  }

  private publishProgress(): void {
    clearTimeout(this.progressTimer);
    this.progressTimer = undefined;
    if (!this.closing.signal.aborted) this.options.onProgress?.(this.progress());
  }
}
