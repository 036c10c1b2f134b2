/** Copies models from a source into a folder. A file gets its name only once it is whole and has passed its checksum. */
import { existsSync } from 'node:fs';
import { mkdir, open, rename, rm, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { FootnoteError } from '../../protocol/errors.ts';
import { loadTokenizer } from '../tokenizer.ts';
import { shardIndexFile, singleWeightFile } from '../weights/checkpoint.ts';
import { decoderConfig, readConfigFile } from '../weights/config.ts';
import { missingFiles, ownUnitFile, type Model, type ModelFile } from './catalogue.ts';
import { abandonedPaths, diskFull, explainWriteError, fileSize, sha256OfFile, workingPath } from './files.ts';
import type { Source } from './sources.ts';

export interface Transfer {
  source: Source;
  signal: AbortSignal;
  onProgress: (progress: { receivedBytes: number; totalBytes: number }) => void;
}

interface Plan {
  wanted: { model: Model; file: ModelFile }[];
  totalBytes: number;
}

const maxAttempts = 5;
/** The prompt is written in ChatML. */
const chatMarks = ['<|im_start|>', '<|im_end|>'];

/** Brings what each model lacks into its folder. */
export async function transferModels(models: Model[], transfer: Transfer): Promise<void> {
  const { wanted, totalBytes } = await planTransfer(models, transfer);
  let doneBytes = 0;
  for (const { model, file } of wanted) {
    const onBytes = (bytes: number) => transfer.onProgress({ receivedBytes: doneBytes + bytes, totalBytes });
    await writingIn(model, transfer, () => transferFile(model, file, transfer, onBytes));
    doneBytes += file.bytes;
  }
}

/** What the models lack. It fetches no weights. */
export async function planTransfer(models: Model[], transfer: Transfer): Promise<Plan> {
  const wanted: Plan['wanted'] = [];
  for (const model of models) {
    const files = await writingIn(model, transfer, async () => {
      await mkdir(model.folder, { recursive: true });
      return model.pin ? missingPinnedFiles(model) : missingUnpinnedFiles(model, transfer);
    });
    wanted.push(...files.map((file) => ({ model, file })));
  }
  return { wanted, totalBytes: wanted.reduce((bytes, { file }) => bytes + file.bytes, 0) };
}

async function writingIn<Result>(model: Model, { signal }: Transfer, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    signal.throwIfAborted();
    throw explainWriteError(error, model.folder);
  }
}

function missingPinnedFiles(model: Model): ModelFile[] {
  const missing = missingFiles(model);
  return model.pin!.files.filter(({ name }) => missing.includes(name));
}

/** Fetches the small files that say whether the model can run and what else it consists of. */
async function missingUnpinnedFiles(model: Model, transfer: Transfer): Promise<ModelFile[]> {
  const { source, signal } = transfer;
  const find = (name: string) => source.describe(model, name, signal);
  const isHere = (name: string) => existsSync(join(model.folder, name));
  const need = async (name: string) => (await find(name)) ?? Promise.reject(notFound(source, model, name));
  const fetchSmall = async (name: string) => isHere(name) || transferFile(model, await need(name), transfer);

  await fetchSmall('config.json');
  await forgetIfRefused(model, () => decoderConfig(readConfigFile(model.folder)));
  await fetchSmall('tokenizer.json');
  await forgetIfRefused(model, async () => {
    const { special } = loadTokenizer(model.folder);
    for (const token of chatMarks) special(token);
  });
  if (!isHere(singleWeightFile) && !isHere(shardIndexFile)) {
    const index = await find(shardIndexFile);
    if (index) await transferFile(model, index, transfer);
  }
  const unit = isHere(ownUnitFile) ? undefined : await find(ownUnitFile);
  return [...(unit ? [unit] : []), ...(await Promise.all(missingFiles(model).map(need)))];
}

/** A model that cannot run is not listed, and is fetched afresh on the next try. */
async function forgetIfRefused({ folder }: Model, check: () => unknown): Promise<void> {
  try {
    await check();
  } catch (error) {
    for (const name of ['config.json', 'tokenizer.json']) await rm(join(folder, name), { force: true });
    throw error;
  }
}

async function transferFile(
  model: Model,
  file: ModelFile,
  transfer: Transfer,
  onBytes?: (bytes: number) => void,
): Promise<void> {
  const partial = workingPath(model.folder, file.name);
  const received = () => fileSize(partial) ?? 0;
  const [abandoned] = abandonedPaths(model.folder, file.name);
  // Another process may have claimed it first.
  if (abandoned) await rename(abandoned, partial).catch(() => undefined);
  // Without a checksum, nothing shows that an earlier start belongs to the same file.
  if (!file.sha256) await rm(partial, { force: true });

  const { bavail, bsize } = await statfs(model.folder);
  if (bavail * bsize < file.bytes - received()) throw diskFull(model.folder);

  for (let attempt = 1; received() < file.bytes; attempt++) {
    const before = received();
    try {
      await append(model, file, partial, transfer, onBytes);
    } catch (error) {
      const wasCutOff = error instanceof FootnoteError && error.code === 'network' && received() > before;
      if (!wasCutOff || attempt === maxAttempts) throw error;
    }
  }
  if (received() !== file.bytes || (file.sha256 && (await sha256OfFile(partial)) !== file.sha256)) {
    await rm(partial);
    throw damaged(transfer.source, model, file);
  }
  await rename(partial, join(model.folder, file.name));
}

async function append(
  model: Model,
  file: ModelFile,
  partial: string,
  { source, signal }: Transfer,
  onBytes?: (bytes: number) => void,
): Promise<void> {
  const finished = new AbortController();
  const opened = await source.open(
    model,
    file.name,
    fileSize(partial) ?? 0,
    AbortSignal.any([signal, finished.signal]),
  );
  if (!opened) throw notFound(source, model, file.name);
  const target = await open(partial, 'a');
  try {
    // Checked first, so that a captive portal's page does not replace what has arrived.
    if ((opened.bytes ?? file.bytes) !== file.bytes) throw damaged(source, model, file);
    let bytes = opened.offset;
    if (bytes !== fileSize(partial)) await writeFile(partial, '');
    for await (const chunk of opened.chunks()) {
      signal.throwIfAborted();
      await target.appendFile(chunk);
      bytes += chunk.length;
      if (bytes > file.bytes) return;
      onBytes?.(bytes);
    }
    if (bytes < file.bytes) {
      throw new FootnoteError(
        'network',
        `The download from ${source.label} was cut off. Try again; what has arrived is kept.`,
      );
    }
    await target.sync();
  } finally {
    finished.abort();
    await target.close();
  }
}

function notFound(source: Source, model: Model, name: string): FootnoteError {
  return new FootnoteError(
    'models-missing',
    `${source.label} has no ${model.name}/${name}. Check the model's name and the model source.`,
  );
}

function damaged(source: Source, model: Model, file: ModelFile): FootnoteError {
  return new FootnoteError(
    'damaged',
    `${model.name}/${file.name} from ${source.label} is damaged or is another version, and was not kept. ` +
      'Try again, or choose another model source.',
  );
}
