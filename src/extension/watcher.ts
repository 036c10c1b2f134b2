/** Tells the index what may have changed, and which files are open. These are only hints. */
import * as vscode from 'vscode';
import type { Engine } from './engine.ts';

const batchMs = 100;

export function watchWorkspace(engine: Engine): vscode.Disposable {
  const changed = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  function hint(hints: { changed?: string[]; open?: string[] }): void {
    // An engine that is down scans everything when it starts.
    if (engine.status) engine.request('hintIndex', hints).catch(() => {});
  }

  function note(uri: vscode.Uri): void {
    if (uri.scheme !== 'file') return;
    changed.add(uri.fsPath);
    timer ??= setTimeout(() => {
      hint({ changed: [...changed] });
      changed.clear();
      timer = undefined;
    }, batchMs);
  }

  const watcher = vscode.workspace.createFileSystemWatcher('**/*');
  return vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(note),
    watcher.onDidChange(note),
    watcher.onDidDelete(note),
    // Sooner than the watcher, and also where `files.watcherExclude` silences it.
    vscode.workspace.onDidSaveTextDocument(({ uri }) => note(uri)),
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => opened.length > 0 && hint({ open: openFiles() })),
    engine.onDidSync(() => hint({ open: openFiles() })),
    { dispose: () => clearTimeout(timer) },
  );
}

function openFiles(): string[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap(({ input }) =>
      input instanceof vscode.TabInputText || input instanceof vscode.TabInputNotebook ? input.uri : [],
    )
    .filter((uri) => uri.scheme === 'file')
    .map((uri) => uri.fsPath);
}
