/** Commands that control the index and report on it. */
import * as vscode from 'vscode';
import { durationLabel, sizeLabel } from '../protocol/wording.ts';
import type { Commands } from './commands.ts';
import type { Engine } from './engine.ts';
import { upperFolders } from './folderListing.ts';
import { indexReportText } from './indexReport.ts';
import { confirm, inform } from './notifications.ts';
import { literal } from './pickers.ts';
import { chosenFoldersKey } from './settings.ts';

const reportUri = vscode.Uri.from({ scheme: 'footnote-report', path: '/Footnote Index Report' });
const longIndexSeconds = 600;
const toldOfLongIndexKey = 'toldOfLongIndex';

export function indexCommands(engine: Engine, { workspaceState, subscriptions }: vscode.ExtensionContext): Commands {
  const reportChanged = new vscode.EventEmitter<vscode.Uri>();
  subscriptions.push(
    reportChanged,
    vscode.workspace.registerTextDocumentContentProvider(reportUri.scheme, {
      onDidChange: reportChanged.event,
      provideTextDocumentContent: async () =>
        indexReportText(await engine.request('indexReport', null), await engine.request('status', null)),
    }),
    engine.onDidChange(() => tellOfLongIndex(engine, workspaceState)),
  );
  return {
    pauseIndex: () => engine.controlIndex('pause'),
    resumeIndex: () => engine.controlIndex('resume'),
    rebuildIndex: () => engine.controlIndex('rebuild'),

    async clearIndex() {
      const detail = 'Nothing is found until you resume or rebuild it. Your files are not touched.';
      if (await confirm('Clear the index of this workspace?', detail, 'Clear')) await engine.controlIndex('clear');
    },

    async indexReport() {
      reportChanged.fire(reportUri);
      await vscode.window.showTextDocument(reportUri);
    },

    async chooseFolders() {
      const chosen = await pickFolders(workspaceState.get<string[]>(chosenFoldersKey, []));
      if (!chosen) return;
      await workspaceState.update(chosenFoldersKey, chosen);
      engine.reconfigure();
    },
  };
}

/** Once for a workspace: the view, which also shows the estimate, may never have been opened. */
async function tellOfLongIndex(engine: Engine, state: vscode.Memento): Promise<void> {
  const { secondsLeft = 0, estimatedBytes } = engine.status?.index ?? {};
  if (secondsLeft < longIndexSeconds || state.get(toldOfLongIndexKey)) return;
  void state.update(toldOfLongIndexKey, true);
  const size = estimatedBytes ? ` and ${sizeLabel(estimatedBytes)} of disk` : '';
  const text = `Footnote needs about ${durationLabel(secondsLeft)}${size} to index this workspace. You can search meanwhile.`;
  const action = await inform(text, 'Choose Folders', 'Pause');
  if (action)
    await vscode.commands.executeCommand(action === 'Pause' ? 'footnote.pauseIndex' : 'footnote.chooseFolders');
}

async function pickFolders(current: string[]): Promise<string[] | undefined> {
  const items = [...new Set([...(await upperFolders()), ...current])].sort().map((path) => ({
    label: literal(vscode.workspace.asRelativePath(path)),
    picked: current.includes(path),
    path,
  }));
  const placeHolder = 'Choose the folders to index, or none to index everything';
  return (await vscode.window.showQuickPick(items, { canPickMany: true, placeHolder }))?.map(({ path }) => path);
}
