/** Tells whether a database file is as Footnote last left it, so that only a doubtful one is checked in full. */
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect } from './database.ts';
import { isDamage } from './failures.ts';

function imprint(file: string): string {
  const { size, mtimeMs, ctimeMs } = statSync(file);
  return `${size} ${mtimeMs} ${ctimeMs}`;
}

export function seal(file: string): void {
  try {
    writeFileSync(`${file}.seal`, imprint(file));
  } catch {
    // Without its seal, the file is only checked once more.
  }
}

export function isSealed(file: string): boolean {
  return existsSync(`${file}.seal`) && readFileSync(`${file}.seal`, 'utf8') === imprint(file);
}

/** Reads the whole file. */
export function isSound(file: string): boolean {
  const connection = connect(file);
  try {
    connection.exec('PRAGMA busy_timeout = 20000');
    return connection.prepare('PRAGMA quick_check(1)').get()?.quick_check === 'ok';
  } catch (error) {
    if (isDamage(error)) return false;
    throw error;
  } finally {
    connection.close();
  }
}
