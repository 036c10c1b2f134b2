/** Where indexes and models are kept. The editor and the command line share it. */
import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** `FOOTNOTE_HOME`, else the user's data folder: models imported by hand must outlive a cleaned cache. */
export function defaultHome(): string {
  const chosen = process.env.FOOTNOTE_HOME;
  return chosen ? resolve(chosen) : envPaths('footnote', { suffix: '' }).data;
}
