/** `npm run bench:indexing -- FOLDER`: measures indexing on a real tree, and prints Markdown tables. */
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { join, resolve } from 'node:path';
import { Option, program } from 'commander';
import { defaultSettings, deviceChoices, type Settings } from '../src/protocol/settings.ts';
import { measureKeywords } from './indexing/keywords.ts';
import { measurePeers } from './indexing/peers.ts';
import { listTree } from './indexing/trees.ts';
import { measureVectors } from './indexing/vectors.ts';
import { cacheFolder } from './questionSets.ts';

interface Flags extends Pick<Settings, 'device' | 'modelSource'> {
  only?: 'keywords' | 'vectors';
  embedKb: number;
  peerKb: number;
  peer: boolean;
}

const flags = program
  .name('npm run bench:indexing --')
  .argument('<folder>', 'the tree to index; it is only read')
  .addOption(new Option('--only <part>', 'one part of the report').choices(['keywords', 'vectors']))
  .option('--embed-kb <size>', 'how much of the tree is embedded, about one passage a KB', Number, 1500)
  .option('--peer-kb <size>', 'how much of the tree the stock recipe indexes', Number, 400)
  .option('--no-peer', 'leave out the stock recipe and Transformers.js')
  .addOption(new Option('--device <device>').choices(deviceChoices).default('cpu'))
  .addOption(new Option('--model-source <url|folder>', 'where base weights come from').env('FOOTNOTE_MODEL_SOURCE'))
  .parse()
  .opts<Flags>();

const settings: Settings = { ...defaultSettings, device: flags.device, modelSource: flags.modelSource };
const tree = listTree(resolve(program.args[0]!));
mkdirSync(cacheFolder, { recursive: true });
const scratch = mkdtempSync(join(cacheFolder, 'indexing-'));
console.log(
  `${cpus()[0]?.model}, ${availableParallelism()} cores, load ${loadavg()[0]!.toFixed(1)}, Node ${process.version}\n`,
);
try {
  const keywords = flags.only === 'vectors' ? undefined : await measureKeywords(tree, scratch, settings);
  if (keywords) console.log(`${keywords.report}\n`);
  if (flags.only !== 'keywords')
    console.log(`${await measureVectors(tree, scratch, settings, flags.embedKb * 1000)}\n`);
  if (flags.peer) console.log(await measurePeers(tree, scratch, settings, flags.peerKb * 1000, keywords?.readyMs));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
