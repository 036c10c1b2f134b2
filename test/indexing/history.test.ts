import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { IndexStore } from '../../src/store/indexStore.ts';
import { folderOf, writeFiles } from '../support/folders.ts';
import { answersOf, builtStore, openIndex, sections, until } from '../support/indexes.ts';

/** Set it higher for a longer search. */
const numRuns = Number(process.env.FOOTNOTE_PROPERTY_RUNS ?? 2);
const words = ['alpha', 'bravo', 'charlie', 'w3', 'part'];
const word = fc.constantFrom(...words.slice(0, 3));
const path = fc.constantFrom('a.md', 'b.md', 'docs/a.md', 'docs/é b.md', 'lib/c.txt', 'lib/docs/d.md');

const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ write: path, word, size: fc.integer({ min: 0, max: 30 }) }) },
  { weight: 2, arbitrary: fc.record({ rename: fc.oneof(path, fc.constantFrom('docs', 'lib')), to: path }) },
  { weight: 1, arbitrary: fc.record({ remove: path }) },
  { weight: 1, arbitrary: fc.record({ ignore: fc.constantFrom('', 'docs/', 'a.md') }) },
  { weight: 1, arbitrary: fc.record({ declare: word }) },
);
const round = fc.record({
  steps: fc.array(step, { minLength: 3, maxLength: 8 }),
  then: fc.constantFrom('hint', 'sync', 'restart'),
});
const kill = fc.record({ during: fc.constantFrom('reading', 'embedding'), delayMs: fc.nat(30) });

/** Returns the paths that a watcher would report. */
function apply(root: string, change: typeof step extends fc.Arbitrary<infer Step> ? Step : never): string[] {
  if ('rename' in change) {
    const [from, to] = [change.rename, change.rename.includes('.') ? change.to : `${change.rename}2`].map((name) =>
      join(root, name),
    ) as [string, string];
    if (!existsSync(from) || (existsSync(to) && !change.rename.includes('.'))) return [];
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, to);
    return [from, to];
  }
  if ('remove' in change) {
    rmSync(join(root, change.remove), { force: true });
    return [join(root, change.remove)];
  }
  const files =
    'write' in change
      ? { [change.write]: sections(change.size, change.word) }
      : 'ignore' in change
        ? { '.gitignore': change.ignore }
        : { 'lib/package.json': `{"name": "${change.declare}"}` };
  writeFiles(root, files);
  return Object.keys(files).map((name) => join(root, name));
}

/** Kills a process that is indexing, soon after its first write of that stage. */
async function killWriter(root: string, home: string, during: string, delayMs: number): Promise<void> {
  writeFiles(
    root,
    Object.fromEntries(Array.from({ length: 210 }, (_, at) => [`bulk/${at}.md`, `filler${at} ${during}${delayMs}`])),
  );
  const watcher = new IndexStore(home, [root]);
  watcher.useEncoder('words');
  const written = () =>
    during === 'reading' ? watcher.database.value('SELECT max(id) FROM files') : watcher.vectors!.links.pointCount();
  const before = written();
  const writer = spawn(process.execPath, [join(import.meta.dirname, '../support/indexingProcess.ts'), root, home]);
  const exited = once(writer, 'exit');
  await until(() => written() !== before || writer.exitCode !== null);
  watcher.close();
  await setTimeout(delayMs);
  writer.kill('SIGKILL');
  await exited;
}

test('after random edits, renames, kills and restarts, the index returns what a fresh one does', async () => {
  const property = fc.asyncProperty(
    kill,
    fc.array(round, { minLength: 4, maxLength: 6 }),
    fc.nat(2),
    async (death, rounds, killAt) => {
      const [root, home] = [folderOf({ 'a.md': sections(5, 'alpha') }), folderOf()];
      let index = openIndex(root, home);
      for (const [at, { steps, then }] of rounds.entries()) {
        const changed = steps.flatMap((change) => apply(root, change));
        if (at === killAt) await killWriter(root, home, death.during, death.delayMs);
        if (then === 'hint') index.hint({ changed });
        if (then === 'sync') await index.sync('complete');
        if (then === 'restart') {
          await index.close();
          index = openIndex(root, home);
        }
      }
      await index.sync('complete');
      assert.deepEqual(await answersOf(index.reader(), words), await answersOf(await builtStore(root), words));
      await index.close();
    },
  );
  await fc.assert(property, { seed: 13, numRuns, endOnFailure: true });
});
