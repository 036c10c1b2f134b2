/** A lock between processes that the operating system frees when its holder dies. */
import { truncateSync } from 'node:fs';
import { connect } from './database.ts';
import { isBusy, isDamage } from './failures.ts';

/** Returns the function that frees it, or undefined while another holds it. */
export function tryLock(file: string): (() => void) | undefined {
  const connection = connect(file);
  try {
    connection.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => connection.close();
  } catch (error) {
    connection.close();
    if (isDamage(error)) truncateSync(file);
    else if (!isBusy(error)) throw error;
    return undefined;
  }
}
