/** Reads what was thrown. */
import { FootnoteError, type ErrorCode } from '../protocol/errors.ts';

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof FootnoteError && error.code === code;
}
