import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { hasDischargingBattery } from '../../src/indexing/battery.ts';
import { EmbeddingQueue } from '../../src/indexing/embeddingQueue.ts';
import { indexInProcess } from '../../src/indexing/inProcess.ts';
import { folderOf, type Files } from '../support/folders.ts';
import { builtStore, openIndex, pathsWith, sections, standInEncoder, until } from '../support/indexes.ts';
import { wordVector } from '../support/wordVectors.ts';

/** With its keywords in place, so that no worker has to parse. */
async function keywordIndex(files: Files, options = {}) {
  const [root, home] = [folderOf(files), folderOf()];
  (await indexInProcess(home, [root])).close();
  return openIndex(root, home, options);
}

test('keywords work with no encoder, and vectors follow when one arrives or changes', async () => {
  const index = await keywordIndex({ 'a.md': 'alpha' });
  index.useEncoder(undefined);
  assert.equal((await index.sync('complete')).embedded, 0);
  assert.deepEqual([index.progress().phase, pathsWith(index.reader(), 'alpha')], ['waiting-for-model', ['a.md']]);
  for (const width of [32, 48]) {
    index.useEncoder({ fingerprint: `width ${width}`, options: { width } });
    await until(() => index.progress().phase === 'ready');
    assert.equal(index.reader().searchVector(await wordVector('alpha', 'docs', width), 5).length, 1);
  }
  index.useEncoder({ fingerprint: 'broken', options: { isMissing: true } });
  await index.sync('complete');
  assert.match(index.progress().message!, /could not be loaded/);
});

test('a passage that breaks the encoder is passed over', async () => {
  const index = await keywordIndex({
    'a.md': 'alpha',
    'b.md': 'givesnan',
    'c.md': 'charlie',
    'd.md': 'crashesencoder',
    'e.md': 'echo',
  });
  assert.equal((await index.sync('complete')).embedded, 3);
  assert.equal(index.reader().searchVector(await wordVector('alpha'), 5).length, 3);
});

test('embedding stands still during a question, and rests on battery until resumed', async () => {
  const index = await keywordIndex({ 'a.md': sections(1020) }, { isOnBattery: async () => true });
  await index.sync('keywords');
  await until(() => index.progress().phase === 'paused');
  const { passagesToEmbed, secondsLeft, estimatedBytes, message } = index.progress();
  assert.ok(passagesToEmbed === 1020 && secondsLeft! > 0 && estimatedBytes! > 0 && message!.includes('power'));
  await index.control('resume');
  await until(() => index.report().embedded > 0);
  await index.whileQuiet(async () => {
    const before = index.report().embedded;
    await setTimeout(300);
    assert.ok(index.report().embedded - before <= 16 * 4, 'at most the batches in hand are finished');
  });
  assert.equal((await index.sync('complete')).embedded, 1020);
});

test('open files are embedded first, then docs, and tests last', async () => {
  const root = folderOf({ 'a.test.kt': 'test', 'b.kt': 'source', 'c.md': 'docs', 'open.kt': 'open' });
  const store = await builtStore(root);
  store.useEncoder(`${standInEncoder.fingerprint} 2`);
  const queue = new EmbeddingQueue(store.catalog, store.vectors!.links);
  Array.from(queue.discover());
  queue.promote([{ root, path: 'open.kt' }]);
  assert.deepEqual(
    queue.take(9).map(({ text }) => text.split('\n')[1]),
    ['open', 'docs', 'source', 'test'],
  );
});

test("only the machine's own battery counts", async () => {
  const discharging = 'POWER_SUPPLY_STATUS=Discharging\n';
  const supplies = folderOf({
    'on/BAT0/uevent': discharging,
    'off/mouse/uevent': `${discharging}POWER_SUPPLY_SCOPE=Device\n`,
  });
  assert.deepEqual(
    [await hasDischargingBattery(join(supplies, 'on')), await hasDischargingBattery(join(supplies, 'off'))],
    [true, false],
  );
});
