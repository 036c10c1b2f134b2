/** "Compare Modes": one question, answered unchecked in three modes. The answers are kept in no thread. */
import * as vscode from 'vscode';
import type { Question } from '../protocol/search.ts';
import type { Comparison, MessageToView, ViewContext } from '../protocol/view.ts';
import type { Engine } from './engine.ts';
import { newTurn, settle, streamAnswer } from './turns.ts';
import { loadPage, type PageServices } from './webviewPage.ts';

const modes = ['expert', 'base', 'anti-expert'] as const;

/** Throws when the three answers would be the same one. */
export function requireUnit({ status, destination }: ViewContext): void {
  if (destination) throw new Error(`Only the local generator has modes, and answers now come from ${destination}.`);
  if (status?.models.state !== 'ready')
    throw new Error('Comparing modes needs the models: run “Footnote: Download Models”.');
  if (!status.models.hasUnit)
    throw new Error(`${status.models.generator} has no anti-expert unit, so it has only base mode.`);
}

export async function compareModes(
  engine: Engine,
  services: PageServices,
  context: ViewContext,
  question: Question,
): Promise<void> {
  const comparison: Comparison = {
    question: question.question,
    columns: modes.map((mode) => ({ mode, turn: { ...newTurn(question.question), kind: 'ask', guard: 'off' } })),
  };
  const panel = vscode.window.createWebviewPanel('footnote.comparison', 'Compare Modes', vscode.ViewColumn.Active);
  const closed = new AbortController();
  const post = (message: MessageToView): unknown => closed.signal.aborted || panel.webview.postMessage(message);
  const progress = { signal: closed.signal, show: () => void post({ type: 'comparison', comparison }) };
  const page = loadPage(panel.webview, 'comparison', services, () => {
    post({ type: 'context', context });
    progress.show();
  });
  panel.onDidDispose(() => {
    closed.abort();
    page.dispose();
  });
  for (const { mode, turn } of comparison.columns) {
    await settle(turn, progress, () => streamAnswer(engine, turn, { ...question, mode, guard: 'off' }, progress));
  }
}
