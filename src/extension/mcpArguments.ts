/** The command line of an MCP server that shares this window's index, and leaves out what this window does. */
import { existsSync } from 'node:fs';
import type { EngineOptions } from '../protocol/engine.ts';

/** Undefined when there is nothing to serve. Folders that have gone are dropped, since the command line refuses them. */
export function mcpArguments({ roots, settings }: EngineOptions): string[] | undefined {
  const { exclude, excludeByRoot = {}, includeFolders, device, generator } = settings;
  const [present, chosen] = [roots.filter(existsSync), includeFolders.filter(existsSync)];
  if (present.length === 0 || (includeFolders.length > 0 && chosen.length === 0)) return undefined;
  return [
    ...present.map((root) => `--dir=${root}`),
    `--device=${device}`,
    // Only the user starts a download.
    '--no-download',
    ...exclude.map((glob) => `--exclude=${glob}`),
    `--exclude-by-root=${JSON.stringify(excludeByRoot)}`,
    ...chosen.map((folder) => `--include-folder=${folder}`),
    ...(generator ? [`--generator=${generator}`] : []),
  ];
}
