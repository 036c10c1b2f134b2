/** How to start an MCP server that shares this window's index, exclusions and endpoint. */
import { existsSync } from 'node:fs';
import type { EngineOptions } from '../protocol/engine.ts';

/** Undefined when there is nothing to serve. Folders that have gone are dropped, since the command line refuses them. */
export function mcpArguments({ roots, settings }: EngineOptions): string[] | undefined {
  const { exclude, excludeByRoot = {}, includeFolders, device, generator, remoteGenerator: remote } = settings;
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
    ...(remote?.kind === 'endpoint' ? [`--endpoint=${remote.url}`, `--endpoint-model=${remote.model}`] : []),
  ];
}

/** What may be secret, and so is never an argument, which other users could list. */
export function mcpSecrets({
  settings: { remoteGenerator: remote, proxy, noProxy },
}: EngineOptions): Record<string, string> {
  if (remote?.kind !== 'endpoint') return {};
  return {
    // Set even when blank: an inherited key may be another server's.
    FOOTNOTE_API_KEY: remote.apiKey ?? '',
    ...(proxy && { http_proxy: proxy, https_proxy: proxy }),
    ...(noProxy && { no_proxy: noProxy.join(',') }),
  };
}
