/** How a failure is shown to scripts. */
import { FootnoteError, type ErrorCode } from '../protocol/errors.ts';

export const exitCodes = { failed: 1, usage: 2, interrupted: 130, terminated: 143 };

export function describeError(error: unknown): { code: ErrorCode | 'internal'; message: string } {
  if (error instanceof FootnoteError) return { code: error.code, message: error.message };
  const message = error instanceof Error ? error.message : String(error);
  return { code: 'internal', message: `${message}\nThis is a fault in Footnote. Add --verbose to see where.` };
}

export function exitCodeOf(error: unknown): number {
  const { code } = describeError(error);
  return code === 'bad-input' || code === 'no-folder' ? exitCodes.usage : exitCodes.failed;
}
