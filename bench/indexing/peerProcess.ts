/** Reads one job from standard input, and prints one number: the ms to index a folder, or a model's tokens a second. */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Settings } from '../../src/protocol/settings.ts';
import { openStockPeer } from '../peer.ts';
import { cacheFolder } from '../questionSets.ts';
import { timed } from '../timing.ts';

export type PeerJob = { folder: string; settings: Settings } | { model: string; texts: string[] };

type Load<Loaded> = { from_pretrained(model: string, options: object): Promise<Loaded> };
type Inputs = { input_ids: { size: number } };
interface Transformers {
  AutoTokenizer: Load<(text: string, options: object) => Inputs>;
  AutoModel: Load<(inputs: Inputs) => Promise<unknown>>;
}

/** As many as Footnote's encoder reads of a passage, with its three marks. */
const maxTokens = 323;

async function indexingMs(folder: string, settings: Settings): Promise<number> {
  const peer = await openStockPeer(settings);
  const [, ms] = await timed(() => peer.open(folder));
  await peer.close();
  return ms;
}

/** NaN if the model cannot be had. */
async function tokensPerSecond(model: string, texts: string[]): Promise<number> {
  const { AutoModel, AutoTokenizer } = createRequire(join(import.meta.dirname, '../peers/package.json'))(
    '@huggingface/transformers',
  ) as Transformers;
  const options = { dtype: 'q8', cache_dir: cacheFolder, session_options: { intraOpNumThreads: 1 } };
  const loaded = await Promise.all([
    AutoTokenizer.from_pretrained(model, options),
    AutoModel.from_pretrained(model, options),
  ]).catch(() => console.error(`Transformers.js could not load ${model}.`));
  if (!loaded) return NaN;
  const [tokenize, run] = loaded;
  await run(tokenize(texts[0]!, {}));
  let tokens = 0;
  const [, ms] = await timed(async () => {
    for (const text of texts) {
      const inputs = tokenize(text, { truncation: true, max_length: maxTokens });
      await run(inputs);
      tokens += inputs.input_ids.size;
    }
  });
  return (1000 * tokens) / ms;
}

process.env.ORT_DISABLE_TELEMETRY = '1';
const job = (await json(process.stdin)) as PeerJob;
console.log('folder' in job ? await indexingMs(job.folder, job.settings) : await tokensPerSecond(job.model, job.texts));
