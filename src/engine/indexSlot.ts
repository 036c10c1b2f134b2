/** Holds the index that the current folders and exclusions call for. */
import { statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  openWorkspaceIndex,
  type EncoderChoice,
  type WorkspaceIndex,
  type WorkspaceIndexOptions,
} from '../indexing/workspaceIndex.ts';
import type { EngineOptions } from '../protocol/engine.ts';
import { FootnoteError } from '../protocol/errors.ts';
import type { IndexProgress, IndexReport } from '../protocol/status.ts';

type Identity = Pick<WorkspaceIndexOptions, 'roots' | 'home' | 'settings'>;
type Wiring = Omit<WorkspaceIndexOptions, keyof Identity> & { notice(message: string): void };

/** After this, a question searches what has been read so far, and its answer says so. */
const firstScanWaitMs = 3000;

export class IndexSlot {
  private readonly wiring: Wiring;
  private current?: OpenIndex;
  private lastClosed: Promise<void> = Promise.resolve();
  private encoder?: EncoderChoice;

  constructor(wiring: Wiring) {
    this.wiring = wiring;
  }

  /** Folders come and go, so each call looks at the disk. Those that are missing are left out. */
  async open(options: EngineOptions): Promise<OpenIndex> {
    const identity = identityOf(options);
    await (this.isOutdatedBy(identity) ? this.close() : this.lastClosed);
    if (this.current) return this.current;

    const missing = options.roots.filter((root) => !identity.roots.includes(root)).join(', ');
    if (identity.roots.length === 0) {
      const problem = missing ? `${missing} is not there.` : 'No folder is open.';
      throw new FootnoteError('no-folder', `${problem} Open a folder, then ask about it.`);
    }
    if (missing) this.wiring.notice(`${missing} is not there, so Footnote searches only the other folders.`);
    this.current = new OpenIndex(identity, { ...this.wiring, pausedBy: options.pausedBy });
    this.current.index.useEncoder(this.encoder);
    return this.current;
  }

  /** Closes an index that these options have outdated. The next request opens its successor. */
  async follow(options: EngineOptions): Promise<void> {
    if (this.isOutdatedBy(identityOf(options))) await this.close();
  }

  get hasEncoder(): boolean {
    return this.encoder !== undefined;
  }

  useEncoder(encoder: EncoderChoice | undefined): void {
    if (isDeepStrictEqual(encoder, this.encoder)) return;
    this.encoder = encoder;
    this.current?.index.useEncoder(encoder);
  }

  /** Undefined while no index is open. */
  progress(): IndexProgress | undefined {
    return this.current?.index.progress();
  }

  close(): Promise<void> {
    if (this.current) this.lastClosed = this.current.close();
    this.current = undefined;
    return this.lastClosed;
  }

  private isOutdatedBy(identity: Identity): boolean {
    return this.current !== undefined && !isDeepStrictEqual(this.current.identity, identity);
  }
}

export class OpenIndex {
  readonly identity: Identity;
  readonly index: WorkspaceIndex;
  private readonly closing = new AbortController();
  readonly closed = this.closing.signal;
  private firstScan?: Promise<unknown>;

  constructor(identity: Identity, wiring: Wiring) {
    this.identity = identity;
    this.index = openWorkspaceIndex({ ...identity, ...wiring });
  }

  sync(until: 'keywords' | 'complete', signal = this.closed): Promise<IndexReport> {
    const synced = this.index.sync(until, AbortSignal.any([signal, this.closed]));
    // A failed scan shows in the index's progress, and what is stored can still be searched.
    this.firstScan ??= Promise.race([synced.catch(() => {}), setTimeout(firstScanWaitMs)]);
    return synced;
  }

  /** Starts the first scan if nobody has, as after a restart, and waits a little for it. */
  async searchable(): Promise<void> {
    if (!this.firstScan) void this.sync('keywords');
    await this.firstScan;
  }

  close(): Promise<void> {
    this.closing.abort(new FootnoteError('cancelled', 'The folders or exclusions have changed. Ask again.'));
    return this.index.close();
  }
}

function identityOf({ roots, home, settings: { exclude, excludeByRoot, includeFolders } }: EngineOptions): Identity {
  const present = roots.filter((root) => statSync(root, { throwIfNoEntry: false })?.isDirectory());
  return { roots: present, home, settings: { exclude, excludeByRoot, includeFolders } };
}
