/** The line to the extension, and what the view keeps while it is hidden. */
/// <reference types="vscode-webview" />
import type { MessageFromView, ViewCommand } from '../src/protocol/view.ts';

interface Remembered {
  typed: string;
  /** The sections that the user has opened or closed, by key. */
  folds: Record<string, boolean>;
  scroll?: { turnId: string; top: number };
}

const api = acquireVsCodeApi<Remembered>();

export const remembered: Remembered = api.getState() ?? { typed: '', folds: {} };

export function remember(change: Partial<Remembered>): void {
  api.setState(Object.assign(remembered, change));
}

export function send(message: MessageFromView): void {
  api.postMessage(message);
}

/** A click handler. */
export function run(command: ViewCommand): () => void {
  return () => send({ type: 'command', command });
}
