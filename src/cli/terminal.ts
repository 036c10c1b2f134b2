/** Writing to a terminal. Text from files and models must not be able to drive it. */
import { stripVTControlCharacters } from 'node:util';

/** Drops escape sequences, controls other than tab and newline, and the marks that reorder text. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** One line, which also escapes the controls and line separators that `JSON.stringify` lets through. */
export function jsonLine(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\p{Cc}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function print(text: string): void {
  clearProgress();
  process.stdout.write(`${plainText(text)}\n`);
}

export function printJson(value: unknown): void {
  clearProgress();
  process.stdout.write(`${jsonLine(value)}\n`);
}

export function warn(message: string): void {
  clearProgress();
  process.stderr.write(`${plainText(message)}\n`);
}

/** A log gets a line this seldom; a terminal has its one line rewritten. */
const progressIntervalMs = process.stderr.isTTY ? 100 : 10_000;
/** Work that is over within a second of the start shows nothing. */
let nextProgressAt = 1000;
let progressShown = false;

export function showProgress(message: string): void {
  if (performance.now() < nextProgressAt) return;
  nextProgressAt = performance.now() + progressIntervalMs;
  if (process.stderr.isTTY) {
    clearProgress();
    process.stderr.write(plainText(message).slice(0, (process.stderr.columns || 80) - 1));
    progressShown = true;
  } else {
    warn(message);
  }
}

export function clearProgress(): void {
  if (progressShown) process.stderr.write('\r\x1b[K');
  progressShown = false;
}
