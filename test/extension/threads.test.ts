import assert from 'node:assert/strict';
import { test } from 'node:test';
import { maxStoredLength, Threads, type Storage } from '../../src/extension/threads.ts';
import type { Turn } from '../../src/protocol/view.ts';

function jsonStorage(saved = new Map<string, string>()): Storage {
  return {
    get: (key) => (saved.has(key) ? JSON.parse(saved.get(key)!) : undefined),
    update: async (key, value) => void saved.set(key, JSON.stringify(value)),
  };
}

function withThreads(storage: Storage, ...titles: string[]): Threads {
  const threads = new Threads(storage);
  for (const title of titles) {
    threads.open();
    threads.add({ id: title, kind: 'search', title, state: 'done' });
  }
  return threads;
}

const titlesOf = (threads: Threads): string[] => threads.all().map(({ turns }) => turns[0]!.title);

test('threads, and which one is open, survive a reload', () => {
  const storage = jsonStorage();
  const threads = withThreads(storage, 'a', 'b');
  threads.open(threads.all()[1]);
  const reloaded = new Threads(storage);
  assert.deepEqual(titlesOf(reloaded), ['b', 'a']);
  assert.deepEqual(reloaded.current, threads.current);
});

test('a turn that a reload cut short comes back as stopped', () => {
  const storage = jsonStorage();
  const turn: Turn = { id: '1', kind: 'ask', title: 'Why?', state: 'running', guard: 'strict' };
  new Threads(storage).add(turn);
  assert.deepEqual(new Threads(storage).current.turns, [{ ...turn, state: 'cancelled' }]);
});

test('deleting the open thread removes it from storage and opens an empty one', () => {
  const storage = jsonStorage();
  const threads = withThreads(storage, 'a', 'b');
  threads.delete(threads.current);
  assert.deepEqual(threads.current.turns, []);
  assert.deepEqual(titlesOf(new Threads(storage)), ['a']);
});

test('past the size limit, the oldest threads go', () => {
  const titles = ['a', 'b', 'c'].map((letter) => letter.repeat(maxStoredLength / 5));
  assert.deepEqual(
    titlesOf(withThreads(jsonStorage(), ...titles)).map((title) => title[0]),
    ['c', 'b'],
  );
});

test('another version of the format is neither read nor overwritten', () => {
  const saved = new Map([['threads.v2', '{"threads":"other"}']]);
  assert.deepEqual(titlesOf(withThreads(jsonStorage(saved), 'a')), ['a']);
  assert.equal(saved.get('threads.v2'), '{"threads":"other"}');
});
