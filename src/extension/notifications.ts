/** Messages and progress in the editor's own notifications. */
import * as vscode from 'vscode';
import { hasCode, messageOf } from './failures.ts';

export function inform<Action extends string>(text: string, ...actions: Action[]): Thenable<Action | undefined> {
  return vscode.window.showInformationMessage(withoutLinks(text), ...actions);
}

export function reportFailure(error: unknown): void {
  if (!hasCode(error, 'cancelled')) void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
}

export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, action)) === action;
}

export function withProgress<Result>(title: string, work: (signal: AbortSignal) => Promise<Result>): Thenable<Result> {
  const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
  return vscode.window.withProgress(options, (_progress, token) => work(signalOf(token)));
}

export function signalOf(token: vscode.CancellationToken): AbortSignal {
  const controller = new AbortController();
  if (token.isCancellationRequested) controller.abort();
  token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}

/** A notification turns `[text](command:…)` into a link, and a message can hold a file's name. */
function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}
