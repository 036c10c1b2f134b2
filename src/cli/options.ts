/** The options that several commands share, and the settings that they stand for. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { FootnoteError } from '../protocol/errors.ts';
import { passageClasses } from '../protocol/places.ts';
import type { Question } from '../protocol/search.ts';
import {
  defaultSettings,
  deviceChoices,
  generationModes,
  guardLevels,
  type RemoteGenerator,
  type Settings,
} from '../protocol/settings.ts';
import { maxTop } from './inputs.ts';

export interface Flags extends Partial<Pick<Settings, 'guard' | 'mode' | 'device' | 'modelSource' | 'generator'>> {
  dir?: string[];
  exclude?: string[];
  excludeByRoot?: Settings['excludeByRoot'];
  includeFolder?: string[];
  json?: boolean;
  batch?: string;
  class?: Question['class'];
  top?: number;
  download?: boolean;
  endpoint?: string;
  endpointModel?: string;
  verbose?: boolean;
}

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export const jsonOption = new Option('--json', 'print one JSON object on one line');
export const batchOption = new Option(
  '--batch <file>',
  'read JSON Lines (- for standard input); print an object for each',
);
export const topOption = new Option('--top <count>', 'how many results').default(10).argParser(parseTop);
export const classOption = new Option('--class <class>', 'the kind of text to favour')
  .choices(['auto', 'none', ...passageClasses])
  .default('auto');

export const modelOptions = [
  new Option('--model-source <url|folder>', 'take base weights from a mirror or a folder').env('FOOTNOTE_MODEL_SOURCE'),
  new Option('--generator <name|folder>', 'another local generator'),
  new Option('--verbose', "print the engine's log to standard error"),
];

export const workspaceOptions = [
  new Option('--dir <folder>', 'the workspace (default: the current folder); repeat it for several').argParser(collect),
  new Option('--exclude <glob>', 'leave these files out too; may be repeated').argParser(collect),
  // How the editor hands each folder's own settings to `footnote mcp`.
  new Option('--exclude-by-root <json>').argParser((json): unknown => JSON.parse(json)).hideHelp(),
  new Option('--include-folder <folder>', 'index only this folder of the workspace; may be repeated').argParser(
    collect,
  ),
  new Option('--device <device>', 'where models run').choices(deviceChoices).default(defaultSettings.device),
  new Option('--no-download', 'never download models'),
  ...modelOptions,
];

export const answerOptions = [
  new Option('--guard <level>', 'withhold, flag or keep unsupported sentences')
    .choices(guardLevels)
    .default(defaultSettings.guard),
  new Option('--mode <mode>', 'how the generator decodes').choices(generationModes).default(defaultSettings.mode),
  new Option('--endpoint <url>', 'generate on an OpenAI-compatible server, with the key in FOOTNOTE_API_KEY'),
  new Option('--endpoint-model <name>', "the server's model"),
];

export function rootsOf({ dir = ['.'] }: Flags): string[] {
  return [...new Set(dir.map((folder) => resolve(folder)))];
}

export function settingsOf(flags: Flags): Settings {
  const { guard, mode, device, exclude } = { ...defaultSettings, ...flags };
  return {
    ...defaultSettings,
    guard,
    mode,
    device,
    exclude,
    excludeByRoot: flags.excludeByRoot,
    includeFolders: includedFolders(flags),
    modelSource: absoluteIfLocal(flags.modelSource),
    generator: absoluteIfLocal(flags.generator),
    remoteGenerator: endpointOf(flags),
  };
}

/** A mistyped name would empty the index, and every search would find nothing. */
function includedFolders(flags: Flags): string[] {
  const folders = (flags.includeFolder ?? []).map((folder) => resolve(rootsOf(flags)[0]!, folder));
  const missing = folders.find((folder) => !existsSync(folder));
  if (!missing) return folders;
  throw new FootnoteError('bad-input', `${missing} is not there. Give --include-folder a folder of the workspace.`);
}

function endpointOf({ endpoint: url, endpointModel: model }: Flags): RemoteGenerator | undefined {
  if (url === undefined && model === undefined) return undefined;
  // A server with one model needs no name, so a blank one is passed on.
  if (!url || model === undefined)
    throw new FootnoteError('bad-input', 'Give --endpoint and --endpoint-model together.');
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new FootnoteError('bad-input', '--endpoint takes a URL, such as http://localhost:11434/v1.');
  }
  return { kind: 'endpoint', url, model, apiKey: process.env.FOOTNOTE_API_KEY };
}

function absoluteIfLocal(name: string | undefined): string | undefined {
  return name && existsSync(name) ? resolve(name) : name || undefined;
}

function parseTop(value: string): number {
  const top = Number(value);
  if (Number.isInteger(top) && top >= 1 && top <= maxTop) return top;
  throw new InvalidArgumentError(`Give a whole number from 1 to ${maxTop}.`);
}
