/** Base weights as plain files, for the programs that Footnote is compared with. */
import { createWriteStream, existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createProxyFetch } from '../src/inference/proxyFetch.ts';
import { cacheFolder } from './questionSets.ts';

const files = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors'];

/** `source` is a folder that holds ORG/NAME, or a hub's URL. */
export async function hubFolder(name: string, source = 'https://huggingface.co', cache = cacheFolder): Promise<string> {
  if (!/^https?:/.test(source)) return join(source, name);
  const folder = join(cache, name);
  mkdirSync(folder, { recursive: true });
  for (const file of files.filter((file) => !existsSync(join(folder, file)))) {
    const response = await createProxyFetch({})(`${source}/${name}/resolve/main/${file}`);
    if (!response.ok) throw new Error(`${source} answered ${response.status} for ${name}/${file}.`);
    await pipeline(response.body!, createWriteStream(join(folder, `${file}.part`)));
    renameSync(join(folder, `${file}.part`), join(folder, file));
  }
  return folder;
}
