/** The pinned packages whose docs and code the training questions are about. */
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

export type Split = 'train' | 'dev' | 'test';

export interface PinnedPackage {
  /** Names the unpacked folder and the questions file. */
  id: string;
  registry: 'npm' | 'pypi' | 'crates' | 'go' | 'debian';
  name: string;
  version: string;
  /** Bulky or generated paths that are removed after unpacking. */
  omit?: string[];
}

export const trainingPackages = JSON.parse(
  readFileSync(join(import.meta.dirname, 'packages.json'), 'utf8'),
) as (PinnedPackage & { licence: string; split: Split })[];

/** Unpacks a package into `parent`, through its registry's own client, unless it is already there. */
export async function fetchPackage(pinned: PinnedPackage, parent: string): Promise<string> {
  const folder = join(parent, pinned.id);
  if (existsSync(folder)) return folder;
  await mkdir(parent, { recursive: true });
  const scratch = await mkdtemp(join(parent, '.fetch-'));
  try {
    const files = await fetchers[pinned.registry](pinned, scratch);
    for (const path of pinned.omit ?? []) await rm(join(files, path), { recursive: true, force: true });
    await rename(files, folder);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return folder;
}

/** Each fetcher works in `cwd` and returns the folder that holds the package's files. */
const fetchers: Record<PinnedPackage['registry'], (pinned: PinnedPackage, cwd: string) => Promise<string>> = {
  async npm({ name, version }, cwd) {
    await run(cwd, 'npm', 'pack', '--silent', `${name}@${version}`);
    return unpackOnlyArchive(cwd);
  },
  async pypi({ name, version }, cwd) {
    // Source distributions hold the docs; wheels do not.
    await run(cwd, 'pip', 'download', '--quiet', '--no-deps', '--no-binary', name, `${name}==${version}`);
    return unpackOnlyArchive(cwd);
  },
  async crates({ name, version }, cwd) {
    const home = join(cwd, 'cargo');
    await run(cwd, 'env', `CARGO_HOME=${home}`, 'cargo', 'info', `${name}@${version}`);
    const [index = ''] = await readdir(join(home, 'registry/src'));
    return join(home, 'registry/src', index, `${name}-${version}`);
  },
  async go({ name, version }, cwd) {
    await writeFile(join(cwd, 'go.mod'), 'module fetch\n');
    const { Dir } = JSON.parse(await run(cwd, 'go', 'mod', 'download', '-json', `${name}@${version}`)) as {
      Dir: string;
    };
    await cp(Dir, join(cwd, 'files'), { recursive: true });
    await run(cwd, 'chmod', '-R', 'u+w', 'files');
    return join(cwd, 'files');
  },
  async debian({ name, version }, cwd) {
    await run(cwd, 'apt-get', 'download', `${name}=${version}`);
    const [archive = ''] = await readdir(cwd);
    await run(cwd, 'dpkg', '-x', archive, 'files');
    // The HTML pages repeat the text files beside them.
    await run(cwd, 'find', 'files', '-name', '*.html', '-delete');
    return join(cwd, 'files/usr/share/doc', name);
  },
};

async function unpackOnlyArchive(cwd: string): Promise<string> {
  const [archive = ''] = await readdir(cwd);
  await mkdir(join(cwd, 'files'));
  await run(cwd, 'tar', '-xf', archive, '-C', 'files', '--strip-components=1');
  return join(cwd, 'files');
}

async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(command, args, { cwd })).stdout;
}
