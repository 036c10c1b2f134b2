/** The state of the index and the models. */
import type { Device } from './settings.ts';

export interface IndexProgress {
  /** Keyword search is complete from `embedding` on. */
  phase: 'scanning' | 'reading' | 'embedding' | 'waiting-for-model' | 'paused' | 'ready' | 'failed';
  files: number;
  filesToRead: number;
  passages: number;
  passagesToEmbed: number;
  skippedFiles: number;
  /** Estimates for the work that is left, and for the finished index. */
  secondsLeft?: number;
  estimatedBytes?: number;
  /** Why it is paused, has failed or has no vectors. */
  message?: string;
}

export interface IndexReport {
  files: number;
  passages: number;
  /** Passages embedded in this run. */
  embedded: number;
  skipped: { root: string; path: string; reason: string }[];
  bytes: number;
}

export interface ModelInfo {
  name: string;
  roles: string[];
  bytes: number;
  present: boolean;
}

export interface ModelStatus {
  state: 'missing' | 'downloading' | 'compiling' | 'ready' | 'unavailable';
  /** What is still to be downloaded. */
  missingBytes: number;
  /** A missing generator that `missingBytes` leaves out, because only its source knows its size. */
  unsized?: string;
  download?: { receivedBytes: number; totalBytes: number };
  generator: string;
  /** False when the generator has no anti-expert unit, and so runs in base mode. */
  hasUnit: boolean;
  /** Absent until a device has been chosen. */
  device?: Device;
  /** Why models are unavailable on this machine, or are missing with nothing to download. */
  message?: string;
}

export interface Status {
  index: IndexProgress;
  models: ModelStatus;
}
