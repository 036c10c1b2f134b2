/** The short lists that a user chooses from. Each gives undefined when it is dismissed. */
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { passageClasses, type Scope } from '../protocol/places.ts';
import type { Question } from '../protocol/search.ts';
import { generationModes, guardLevels, type GenerationMode, type GuardLevel } from '../protocol/settings.ts';
import { classNames } from '../protocol/wording.ts';
import { fileNameOf, workspaceFolders } from './files.ts';
import { packageFolders, upperFolders } from './folderListing.ts';

export interface Choice<Value> extends vscode.QuickPickItem {
  value: Value;
}

const guardDetails: Record<GuardLevel, string> = {
  strict: 'Withhold a sentence that the workspace does not support.',
  flag: 'Show such a sentence, marked.',
  off: 'Check nothing.',
};

const modeDetails: Record<GenerationMode, string> = {
  expert: 'Steer away from what the anti-expert would write.',
  base: 'The model as it was published.',
  'anti-expert': 'Wrong on purpose.',
  contrast: 'Like expert, in two passes, and so slower.',
};

export async function pick<Value>(
  placeHolder: string,
  choices: Choice<Value>[] | Promise<Choice<Value>[]>,
): Promise<Value | undefined> {
  return (await vscode.window.showQuickPick(choices, { placeHolder, matchOnDescription: true }))?.value;
}

/** A list would draw `$(name)` in a file's text as an icon. */
export function literal(text: string): string {
  return text.replaceAll('$(', '\\$(');
}

export function pickGuard(current: GuardLevel): Promise<GuardLevel | undefined> {
  return pick('How strictly should answers be checked?', settingChoices(guardLevels, guardDetails, current));
}

export function pickMode(current: GenerationMode): Promise<GenerationMode | undefined> {
  return pick('How should answers be written?', settingChoices(generationModes, modeDetails, current));
}

export function pickClass(): Promise<Question['class']> {
  return pick<Question['class']>('Which class of passage should be favoured?', [
    { label: 'Automatic', description: 'Decide from the question', value: 'auto' },
    { label: 'Any', description: 'Favour none', value: 'none' },
    ...passageClasses.map((value) => ({ label: classNames[value], value })),
  ]);
}

/** An empty scope is the whole workspace. */
export function pickScope(): Promise<Scope | undefined> {
  return pick('Where should Footnote look?', scopeChoices());
}

export function scopeOf(uri: vscode.Uri): Scope | undefined {
  const file = fileNameOf(uri);
  return file && { root: file.root, path: file.path || undefined };
}

async function scopeChoices(): Promise<Choice<Scope>[]> {
  const [packages, folders] = await Promise.all([packageFolders(), upperFolders()]);
  const choice = (icon: string, description: string, uri: vscode.Uri): Choice<Scope>[] => {
    const value = scopeOf(uri);
    const label = `$(${icon}) ${literal(value?.path ? vscode.workspace.asRelativePath(uri) : basename(uri.fsPath))}`;
    return value && (value.path ?? workspaceFolders().length > 1) ? [{ label, description, value }] : [];
  };
  const active = vscode.window.activeTextEditor?.document.uri;
  return [
    { label: '$(globe) Whole workspace', value: {} },
    ...(active ? choice('file', 'the active file', active) : []),
    ...[...new Set([...packages, ...folders])].flatMap((path) =>
      packages.includes(path)
        ? choice('package', 'package', vscode.Uri.file(path))
        : choice('folder', '', vscode.Uri.file(path)),
    ),
  ];
}

function settingChoices<Value extends string>(
  values: readonly Value[],
  details: Record<Value, string>,
  current: Value,
): Choice<Value>[] {
  return values.map((value) => ({
    label: `$(${value === current ? 'check' : 'blank'}) ${value}`,
    description: details[value],
    ariaLabel: `${value}${value === current ? ', current' : ''}. ${details[value]}`,
    value,
  }));
}
