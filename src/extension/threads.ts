/** A workspace's threads, kept across reloads. */
import { randomUUID } from 'node:crypto';
import type { Thread, Turn } from '../protocol/view.ts';

/** The part of the editor's `Memento` that is needed. */
export interface Storage {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

interface Stored {
  currentId: string;
  /** The most recently used first. */
  threads: Thread[];
}

/** The format's version is in the key, so that no release reads or overwrites another format. */
const storageKey = 'threads.v1';

/** The editor writes all of an extension's state at each change, so the oldest threads go past this size. */
export const maxStoredLength = 2_000_000;

export class Threads {
  current: Thread;
  private threads: Thread[];
  private readonly storage: Storage;

  constructor(storage: Storage) {
    this.storage = storage;
    const stored = structuredClone(storage.get(storageKey)) as Stored | undefined;
    this.threads = stored?.threads ?? [];
    this.current = this.threads.find(({ id }) => id === stored?.currentId) ?? emptyThread();
    for (const turn of this.threads.flatMap(({ turns }) => turns)) {
      if (turn.state === 'running') turn.state = 'cancelled';
    }
  }

  /** The most recently used first. A thread counts once it has a turn. */
  all(): readonly Thread[] {
    return this.threads;
  }

  add(turn: Turn): void {
    this.current.turns.push(turn);
    this.current.updated = Date.now();
    this.threads = [this.current, ...this.threads.filter((thread) => thread !== this.current)];
    this.save();
  }

  open(thread = emptyThread()): void {
    this.current = thread;
    this.save();
  }

  delete(thread: Thread): void {
    this.threads = this.threads.filter((other) => other !== thread);
    this.open(thread === this.current ? undefined : this.current);
  }

  save(): void {
    let length = 0;
    this.threads = this.threads.filter(
      (thread, index) =>
        (length += JSON.stringify(thread).length) <= maxStoredLength || index === 0 || thread === this.current,
    );
    void this.storage.update(storageKey, { currentId: this.current.id, threads: this.threads } satisfies Stored);
  }
}

function emptyThread(): Thread {
  return { id: randomUUID(), updated: Date.now(), turns: [] };
}
