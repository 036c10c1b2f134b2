/** What the log and the user are told when something throws. */
import { FootnoteError } from '../protocol/errors.ts';

const sqliteFull = 13;

/** Leaves out the message, which may quote a file or a question. */
export function describeFault(error: unknown): string {
  if (error instanceof FootnoteError) return error.code;
  if (!(error instanceof Error)) return typeof error;
  const { code } = error as NodeJS.ErrnoException;
  const frames =
    error.stack
      ?.split(error.message || '\n')
      .at(-1)
      ?.match(/^ {4}at .*/gm) ?? [];
  return [code ? `${error.name} ${code}` : error.name, ...frames].join('\n');
}

/** Gives advice for the failures of the disk, which any layer can meet. */
export function explain(error: unknown): unknown {
  if (error instanceof FootnoteError || !(error instanceof Error)) return error;
  const { code, errcode, path } = error as NodeJS.ErrnoException & { errcode?: number };
  if (code === 'ENOSPC' || code === 'EDQUOT' || errcode === sqliteFull) {
    return new FootnoteError('disk-full', 'The disk is full. Free some space, or point FOOTNOTE_HOME at another disk.');
  }
  if (path && ['EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EEXIST'].includes(code ?? '')) {
    return new FootnoteError(
      'bad-input',
      `Footnote cannot use ${path} (${code}). Check that its folder exists and is yours to write to. ` +
        'FOOTNOTE_HOME sets where indexes and models are kept.',
    );
  }
  return error;
}
