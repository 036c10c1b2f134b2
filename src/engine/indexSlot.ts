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
import { describeFault } from './faults.ts';

export interface OpenIndex {
  index: WorkspaceIndex;
  /** Aborts when the index is replaced or closed. */
  closed: AbortSignal;
  sync(until: 'keywords' | 'complete', signal?: AbortSignal): Promise<IndexReport>;
  /** Starts the first scan if nobody has, as after a restart, and waits a little for it. */
  searchable(): Promise<void>;
}

type Identity = Pick<WorkspaceIndexOptions, 'roots' | 'home' | 'settings'>;
type Wiring = Required<Omit<WorkspaceIndexOptions, keyof Identity>> & { notice(message: string): void };

/** After this, a question searches what has been read so far, and its answer says so. */
const firstScanWaitMs = 3000;

export class IndexSlot {
  private readonly wiring: Wiring;
  private current?: OpenIndex & { identity: Identity; closing: AbortController; firstScan?: Promise<unknown> };
  private lastClosed: Promise<void> = Promise.resolve();
  private encoder?: EncoderChoice;

  constructor(wiring: Wiring) {
    this.wiring = wiring;
  }

  /** Folders come and go, so each call looks at the disk. Those that are missing are left out. */
  async open(options: EngineOptions): Promise<OpenIndex> {
    const identity = identityOf(options);
    if (this.current && !isDeepStrictEqual(this.current.identity, identity)) await this.close();
    await this.lastClosed;
    if (this.current) return this.current;

    const missing = options.roots.filter((root) => !identity.roots.includes(root)).join(', ');
    if (options.roots.length === 0)
      throw new FootnoteError('no-folder', 'No folder is open. Open one, then ask about it.');
    if (identity.roots.length === 0)
      throw new FootnoteError('no-folder', `${missing} is not there. Open a folder that is.`);
    if (missing) this.wiring.notice(`${missing} is not there, so Footnote searches only the other folders.`);

    const index = openWorkspaceIndex({ ...identity, ...this.wiring });
    index.useEncoder(this.encoder);
    const closing = new AbortController();
    const scanned = () =>
      (opened.firstScan ??= Promise.race([
        index
          .sync('keywords', closing.signal)
          .catch((error) => this.wiring.log(`The scan failed: ${describeFault(error)}`)),
        setTimeout(firstScanWaitMs),
      ]));
    const opened: NonNullable<IndexSlot['current']> = {
      index,
      identity,
      closing,
      closed: closing.signal,
      sync(until, signal) {
        void scanned();
        return index.sync(until, AbortSignal.any([closing.signal, ...(signal ? [signal] : [])]));
      },
      searchable: async () => void (await scanned()),
    };
    return (this.current = opened);
  }

  /** Closes an index that these options have outdated. If it was at work, its successor starts at once. */
  async follow(options: EngineOptions): Promise<void> {
    const { current } = this;
    if (!current || isDeepStrictEqual(current.identity, identityOf(options))) return;
    await this.close();
    if (current.firstScan && identityOf(options).roots.length > 0) void (await this.open(options)).searchable();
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
    const { current } = this;
    if (!current) return this.lastClosed;
    this.current = undefined;
    current.closing.abort(new FootnoteError('cancelled', 'The folders or exclusions have changed. Ask again.'));
    return (this.lastClosed = current.index
      .close()
      .catch((error) => this.wiring.log(`Closing failed: ${describeFault(error)}`)));
  }
}

function identityOf({ roots, home, settings: { exclude, includeFolders } }: EngineOptions): Identity {
  const present = roots.filter((root) => statSync(root, { throwIfNoEntry: false })?.isDirectory());
  return { roots: present, home, settings: { exclude, includeFolders } };
}
