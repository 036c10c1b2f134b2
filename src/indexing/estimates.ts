/** How long the rest of the indexing will take, and how large the index will be. */
import type { IndexProgress } from '../protocol/status.ts';

/** Typical values. The rates stand in until this machine's have been measured. */
const fileBytesPerPassage = 800;
const keywordBytesPerPassage = 1900;
const vectorBytesPerPassage = 3600;
const usualBytesPerSecond = 5e6;
const usualPassagesPerSecond = 40;

/** A longer gap between two steps was a pause. */
const maxGapMs = 10_000;

/** A rate over roughly the last hundred steps. */
export class Rate {
  private amount = 0;
  private ms = 0;
  private lastAt = -Infinity;

  add(amount: number, now = performance.now()): void {
    if (now - this.lastAt < maxGapMs) {
      this.amount = 0.99 * this.amount + amount;
      this.ms = 0.99 * this.ms + now - this.lastAt;
    }
    this.lastAt = now;
  }

  /** Undefined until it means something. */
  perSecond(): number | undefined {
    return this.ms > 1000 && this.amount > 0 ? (1000 * this.amount) / this.ms : undefined;
  }
}

export interface WorkLeft {
  passages: number;
  bytesToRead: number;
  reading: Rate;
  /** Absent without an encoder. */
  embedding?: { backlog: number; rate: Rate };
}

export function estimate({
  passages,
  bytesToRead,
  reading,
  embedding,
}: WorkLeft): Pick<IndexProgress, 'secondsLeft' | 'estimatedBytes'> {
  const unread = bytesToRead / fileBytesPerPassage;
  const readingSeconds = bytesToRead / (reading.perSecond() ?? usualBytesPerSecond);
  const embeddingSeconds = embedding
    ? (embedding.backlog + unread) / (embedding.rate.perSecond() ?? usualPassagesPerSecond)
    : 0;
  return {
    secondsLeft: Math.ceil(readingSeconds + embeddingSeconds),
    estimatedBytes: Math.round(
      (passages + unread) * (keywordBytesPerPassage + (embedding ? vectorBytesPerPassage : 0)),
    ),
  };
}
