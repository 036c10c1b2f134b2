/** A workspace's index, with the controls that the engine needs. */
import type { PathSettings } from '../documents/pathSettings.ts';
import type { FileName, IndexAction, PauseCause } from '../protocol/engine.ts';
import type { IndexProgress, IndexReport } from '../protocol/status.ts';
import { LiveIndex } from './liveIndex.ts';
import type { Workspace } from './workspace.ts';

export interface WorkspaceIndexOptions {
  roots: string[];
  home: string;
  settings: PathSettings;
  /** Opens it paused. */
  pausedBy?: PauseCause;
  /** The script to fork for parsing and embedding: src/engine/indexWorker.ts, or its bundle. */
  workerPath: string;
  onProgress?: (progress: IndexProgress) => void;
  log?: (message: string) => void;
  /** Absent: the operating system is asked. */
  isOnBattery?: () => Promise<boolean>;
}

/** The encoder that the worker is to load. */
export interface EncoderChoice {
  /** Names the exact model: vectors are kept apart by it. */
  fingerprint: string;
  /** Plain data, handed to the worker's `loadEncoder` (see src/engine/indexWorker.ts). */
  options: unknown;
}

export interface WorkspaceIndex extends Workspace {
  /** Scans the disk, and returns at that stage. With no encoder, `complete` returns when keywords are ready. */
  sync(until: 'keywords' | 'complete', signal?: AbortSignal): Promise<IndexReport>;
  /** Absolute paths. */
  hint(hints: { changed?: string[]; open?: string[] }): void;
  control(action: IndexAction): Promise<void>;
  report(): IndexReport;
  readDocument(file: FileName): Promise<string>;
  admit(files: FileName[]): Promise<FileName[]>;
  /** Call at the start if the models are present, and again whenever they arrive, change or go. */
  useEncoder(encoder: EncoderChoice | undefined): void;
  /** Embedding and full scans stand still while `work` runs, so `work` must not wait for `sync`. */
  whileQuiet<Result>(work: () => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** Opens what is stored and starts no work: call `sync`. For other roots or settings, close it and open another. */
export function openWorkspaceIndex(options: WorkspaceIndexOptions): WorkspaceIndex {
  return new LiveIndex(options);
}
