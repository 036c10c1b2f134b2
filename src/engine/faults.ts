/** What the log is told when something throws. */
import { FootnoteError } from '../protocol/errors.ts';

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
