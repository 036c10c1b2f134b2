/** Tells the storage failures that need different remedies apart. */
import { FootnoteError } from '../protocol/errors.ts';

/** SQLite's primary result codes. */
const sqlite = { busy: 5, readOnly: 8, inputOutput: 10, corrupt: 11, full: 13, cannotOpen: 14, notDatabase: 26 };

function sqliteCode(error: unknown): number {
  return ((error as { errcode?: number } | undefined)?.errcode ?? 0) & 0xff;
}

export function isBusy(error: unknown): boolean {
  return sqliteCode(error) === sqlite.busy;
}

export function isDamage(error: unknown): boolean {
  if (error instanceof FootnoteError) return error.code === 'damaged';
  if ([sqlite.corrupt, sqlite.notDatabase].includes(sqliteCode(error))) return true;
  return (
    sqliteCode(error) > 0 && /no such (table|column)|file format|vtable constructor/.test((error as Error).message)
  );
}

export function damaged(cause?: unknown): FootnoteError {
  return new FootnoteError('damaged', 'The index was damaged and is being rebuilt. Try again in a moment.', { cause });
}

/** The error to show, for one that came from writing under `home`. */
export function explainFailure(error: unknown, home: string): Error {
  const { code = '' } = error as NodeJS.ErrnoException;
  const remedy = 'or set FOOTNOTE_HOME to another folder. What was indexed is kept.';
  if ([sqlite.full, sqlite.inputOutput].includes(sqliteCode(error)) || ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(code)) {
    const message = `The index cannot be written: the disk that holds ${home} is full or failing. Free some space, ${remedy}`;
    return new FootnoteError('disk-full', message, { cause: error });
  }
  if (
    [sqlite.readOnly, sqlite.cannotOpen].includes(sqliteCode(error)) ||
    ['EACCES', 'EPERM', 'EROFS', 'ENOTDIR'].includes(code)
  ) {
    return new FootnoteError('bad-input', `The index cannot be written in ${home}. Make it writable, ${remedy}`, {
      cause: error,
    });
  }
  return error instanceof Error ? error : new Error(String(error));
}
