/** The engine's options, from the editor's settings, secrets and folders. */
import * as vscode from 'vscode';
import { defaultHome } from '../client/home.ts';
import type { EngineOptions, PauseCause } from '../protocol/engine.ts';
import {
  defaultSettings,
  type Exclusion,
  type GenerationMode,
  type GuardLevel,
  type RemoteGenerator,
} from '../protocol/settings.ts';
import { workspaceFolders } from './files.ts';

/** Kept in the window's state, because a workspace setting would be written into the workspace. */
export const chosenFoldersKey = 'chosenFolders';
export const pausedByKey = 'pausedBy';

const sections = ['footnote', 'files.exclude', 'search.exclude', 'http.proxy', 'http.noProxy'];

export function affectsEngine(change: vscode.ConfigurationChangeEvent): boolean {
  return sections.some((section) => change.affectsConfiguration(section));
}

export async function engineOptions(context: vscode.ExtensionContext): Promise<EngineOptions> {
  const own = vscode.workspace.getConfiguration('footnote');
  const http = vscode.workspace.getConfiguration('http');
  const noProxy = http.get<string[]>('noProxy');
  const roots = workspaceFolders().map(({ uri }) => uri);
  return {
    roots: roots.map((root) => root.fsPath),
    home: defaultHome(),
    pausedBy: context.workspaceState.get<PauseCause>(pausedByKey),
    settings: {
      guard: guardLevel(),
      mode: generationMode(),
      device: own.get('device', defaultSettings.device),
      classThreshold: own.get('classThreshold', defaultSettings.classThreshold),
      abstainThreshold: own.get<number | null>('abstainThreshold') ?? undefined,
      exclude: [],
      excludeByRoot: Object.fromEntries(roots.map((root) => [root.fsPath, exclusionsOf(root)])),
      includeFolders: context.workspaceState.get(chosenFoldersKey, defaultSettings.includeFolders),
      modelSource: text('modelSource'),
      generator: text('generator'),
      remoteGenerator: await remoteGenerator(context.secrets),
      proxy: http.get<string>('proxy') || undefined,
      noProxy: noProxy?.length ? noProxy : undefined,
    },
  };
}

export function guardLevel(): GuardLevel {
  return vscode.workspace.getConfiguration('footnote').get('guard', defaultSettings.guard);
}

export function generationMode(): GenerationMode {
  return vscode.workspace.getConfiguration('footnote').get('mode', defaultSettings.mode);
}

/** A `footnote.` setting that holds text; undefined when it is blank. */
export function text(name: string): string | undefined {
  return vscode.workspace.getConfiguration('footnote').get<string>(name)?.trim() || undefined;
}

export function saveSetting(name: string, value: unknown): Thenable<void> {
  return vscode.workspace.getConfiguration('footnote').update(name, value, vscode.ConfigurationTarget.Global);
}

/** Where questions and passages go, when they leave the engine. */
export function destination(): string | undefined {
  const endpoint = text('remote.endpoint');
  const editorModel = text('remote.editorModel');
  if (endpoint) return URL.parse(endpoint)?.host ?? endpoint;
  return editorModel && `the VS Code language model ${editorModel}`;
}

/** One key for each server, so that a changed endpoint never gets the last one's key. */
export function secretName(endpoint: string): string {
  return `apiKey ${URL.parse(endpoint)?.origin ?? endpoint}`;
}

function exclusionsOf(root: vscode.Uri): Exclusion[] {
  const settings = vscode.workspace.getConfiguration(undefined, root);
  type Entries = Record<string, boolean | { when?: string } | null>;
  const entries = { ...settings.get<Entries>('files.exclude'), ...settings.get<Entries>('search.exclude') };
  const inEditor = Object.entries(entries).flatMap(([glob, value]): Exclusion[] =>
    value === true ? [glob] : value && typeof value.when === 'string' ? [{ glob, when: value.when }] : [],
  );
  return [...inEditor, ...settings.get<string[]>('footnote.exclude', [])];
}

async function remoteGenerator(secrets: vscode.SecretStorage): Promise<RemoteGenerator | undefined> {
  const url = text('remote.endpoint');
  if (url)
    return { kind: 'endpoint', url, model: text('remote.model') ?? '', apiKey: await secrets.get(secretName(url)) };
  const model = text('remote.editorModel');
  return model ? { kind: 'editor', model } : undefined;
}
