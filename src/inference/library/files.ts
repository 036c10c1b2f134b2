/** Work on files that several processes share. Each writes under a name with its pid, and renames when it is done. */
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { FootnoteError } from '../../protocol/errors.ts';

/** The path at which a process works on `name`. */
export function workingPath(folder: string, name: string, pid = process.pid): string {
  return join(folder, `${name}.${pid}.tmp`);
}

/** The working paths of `name`, or of any name, that were left by processes that have ended. */
export function abandonedPaths(folder: string, name?: string): string[] {
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((entry) => {
    const [, stem, pid] = /^(.*)\.(\d+)\.tmp$/.exec(entry) ?? [];
    return pid && (name === undefined || stem === name) && !isRunning(Number(pid)) ? [join(folder, entry)] : [];
  });
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

export function fileSize(path: string): number | undefined {
  return existsSync(path) ? statSync(path).size : undefined;
}

/** Each chunk is overwritten by the next, which is several times faster than a stream's fresh buffers. */
export async function* readChunks(path: string, start = 0): AsyncIterable<Buffer> {
  const buffer = Buffer.allocUnsafe(4 << 20);
  const file = await open(path);
  try {
    for (let position = start; ;) {
      const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
      position += bytesRead;
    }
  } finally {
    await file.close();
  }
}

export async function sha256OfFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of readChunks(path)) hash.update(chunk);
  return hash.digest('hex');
}

export function diskFull(folder: string, cause?: unknown): FootnoteError {
  const message = `The disk that holds ${folder} is too full for the models. Free some space and try again.`;
  return new FootnoteError('disk-full', message, { cause });
}

/** Turns a failure to write in `folder` into something that a user can act on. */
export function explainWriteError(error: unknown, folder: string): unknown {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOSPC' || code === 'EDQUOT') return diskFull(folder, error);
  if (!['EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EEXIST'].includes(code ?? '')) return error;
  return new FootnoteError(
    'bad-input',
    `Footnote cannot write in ${folder} (${code}). Choose another folder, or allow it.`,
    { cause: error },
  );
}
