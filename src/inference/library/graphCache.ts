/** Keeps compiled graphs on disk, one for each role and device, and compiles those that are absent or damaged. */
import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Device } from '../../protocol/settings.ts';
import { graphFile, weightsFile } from '../compile/graph.ts';
import type { Model, Role } from './catalogue.ts';
import { abandonedPaths, explainWriteError, readChunks, workingPath } from './files.ts';

/** Raise one with any change to what the compiler writes for that role. The encoder's also renews every stored vector. */
const compilerVersions: Record<Role, number> = { encoder: 1, reranker: 1, extractor: 1, verifier: 1, generator: 2 };
const checksumFile = 'checksum';

export interface GraphRequest {
  model: Model;
  role: Role;
  device: Device;
  fingerprint: string;
  compile: (folder: string) => Promise<void>;
}

let drafts = 0;

export function fingerprintOf(role: Role, identity: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify([compilerVersions[role], identity]))
    .digest('hex')
    .slice(0, 16);
}

/** Holds all of a model's graphs. */
export function graphsFolder(home: string, model: Model): string {
  const name = model.isOurs ? model.name : createHash('sha256').update(model.folder).digest('hex').slice(0, 16);
  return join(home, 'graphs', name);
}

/** The folder of a whole graph. */
export async function cachedGraph(
  home: string,
  { model, role, device, fingerprint, compile }: GraphRequest,
): Promise<string> {
  const parent = graphsFolder(home, model);
  const slot = `${role}-${device}-`;
  const folder = join(parent, slot + fingerprint);
  if (await isWhole(folder)) return folder;

  const draft = workingPath(parent, `draft-${drafts++}`);
  try {
    await mkdir(draft, { recursive: true });
    const outdated = (await readdir(parent)).filter((name) => name.startsWith(slot) && name !== slot + fingerprint);
    await Promise.all([...abandonedPaths(parent), ...outdated.map((name) => join(parent, name))].map(discard));
    await compile(draft);
    await writeFile(join(draft, checksumFile), await checksum(draft));
    await publish(draft, folder);
    return folder;
  } catch (error) {
    throw explainWriteError(error, parent);
  } finally {
    await discard(draft);
  }
}

/** A rename never replaces a folder with files in it, so of two processes that compile at once, the first wins. */
async function publish(draft: string, folder: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await rename(draft, folder);
    } catch (error) {
      if (await isWhole(folder)) return;
      if (attempt === 3) throw error;
      await discard(folder);
    }
  }
}

/** The runtime would run damaged weights without a word. */
async function isWhole(folder: string): Promise<boolean> {
  try {
    return (await readFile(join(folder, checksumFile), 'utf8')) === (await checksum(folder));
  } catch {
    return false;
  }
}

async function checksum(folder: string): Promise<string> {
  let sum = 0;
  for (const name of [graphFile, weightsFile]) {
    for await (const chunk of readChunks(join(folder, name))) sum = crc32(chunk, sum);
  }
  return String(sum);
}

/** Windows refuses to delete a graph that another process has open. The next compile tries again. */
function discard(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true }).catch(() => undefined);
}
