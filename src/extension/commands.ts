/** Registers commands under the `footnote.` prefix. What one throws is shown to the user. */
import * as vscode from 'vscode';
import { reportFailure } from './notifications.ts';

/** A menu of the explorer passes what was clicked. */
export type Commands = Record<string, (clicked?: vscode.Uri) => unknown>;

export function registerCommands(commands: Commands): vscode.Disposable[] {
  return Object.entries(commands).map(([name, run]) =>
    vscode.commands.registerCommand(`footnote.${name}`, async (clicked?: vscode.Uri) => {
      try {
        await run(clicked);
      } catch (error) {
        reportFailure(error);
      }
    }),
  );
}
