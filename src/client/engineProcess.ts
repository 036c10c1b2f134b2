/** Forks the engine on a Node that can run it. */
import { fork, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { FootnoteError } from '../protocol/errors.ts';

export function forkEngine(script: string): ChildProcess {
  return fork(script, [], {
    execPath: hasFullTextSearch(process.versions.node) ? process.execPath : installedNode(script),
    // An idle process allocates nothing, so it would never collect what its models have left.
    execArgv: ['--disable-warning=ExperimentalWarning', '--expose-gc'],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    // Without a fixed mmap threshold, glibc keeps an unloaded model's memory.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1', ORT_DISABLE_TELEMETRY: '1', MALLOC_MMAP_THRESHOLD_: '131072' },
  });
}

/** `node:sqlite` gained FTS5 in 22.16 and 24.0. */
export function hasFullTextSearch(nodeVersion: string): boolean {
  const [major = 0, minor = 0] = nodeVersion.split('.').map(Number);
  return major >= 24 || (major === 22 && minor >= 16);
}

/** The binary of the optional `node` dependency. */
function installedNode(script: string): string {
  const binary = join('node', 'bin', process.platform === 'win32' ? 'node.exe' : 'node');
  const found = createRequire(script)
    .resolve.paths('node')
    ?.map((folder) => join(folder, binary))
    .find(existsSync);
  if (found) return found;
  throw new FootnoteError(
    'unsupported',
    `Footnote's engine needs Node 22.16 or 24, and this is ${process.versions.node}. ` +
      'Update Node, or install Footnote again with its optional dependencies and their install scripts allowed.',
  );
}
