/** The one status-bar item, for the index, the models and the device, and the menu behind it. */
import * as vscode from 'vscode';
import type { Status } from '../protocol/status.ts';
import { activityLabel, count, deviceNames, indexActivity, missingLabel, modelActivity } from '../protocol/wording.ts';
import type { Engine } from './engine.ts';
import { pick } from './pickers.ts';
import { destination } from './settings.ts';

export function createStatusBar(engine: Engine): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Right);
  item.name = 'Footnote';
  item.command = 'footnote.showMenu';
  return vscode.Disposable.from(
    item,
    engine.onDidChange(() => {
      const { status, error } = engine;
      if (!status && !error) return item.hide();
      const [icon, state] = status ? summary(status) : ['error', 'stopped'];
      item.text = `$(${icon}) Footnote: ${state}`;
      item.tooltip = status ? statusLines(status).join('\n') : error;
      item.accessibilityInformation = { label: `Footnote: ${state}` };
      item.show();
    }),
  );
}

export async function showMenu({ status }: Engine): Promise<void> {
  const isPaused = status?.index.phase === 'paused';
  const command = await pick('Footnote', [
    { label: '$(comment) Ask a Question', value: 'ask' },
    { label: '$(search) Search Workspace', value: 'search' },
    { label: '$(output) Show Index Report', value: 'indexReport' },
    isPaused
      ? { label: '$(play) Resume Indexing', value: 'resumeIndex' }
      : { label: '$(debug-pause) Pause Indexing', value: 'pauseIndex' },
    { label: '$(folder) Choose Folders to Index', value: 'chooseFolders' },
    { label: '$(database) Manage Models', value: 'manageModels' },
    { label: '$(gear) Open Settings', value: 'openSettings' },
    { label: '$(list-flat) Show Log', value: 'showLog' },
    { label: '$(debug-restart) Restart Engine', value: 'restartEngine' },
  ]);
  if (command) await vscode.commands.executeCommand(`footnote.${command}`);
}

export function statusLines({ index, models }: Status): string[] {
  const [indexing, loading] = [indexActivity(index), modelActivity(models)];
  const resting = index.phase === 'waiting-for-model' ? 'keywords only' : index.phase;
  const modelState = {
    missing: models.message ?? `${missingLabel(models)} still to download`,
    ready: `${models.generator}${models.hasUnit ? '' : ', in base mode'}`,
  }[models.state as string];
  const remote = destination();
  return [
    `Index: ${indexing ? activityLabel(indexing) : (index.message ?? resting)} (${count(index.files, 'file')})`,
    `Models: ${loading ? activityLabel(loading) : (modelState ?? models.message)}`,
    `Device: ${models.device ? deviceNames[models.device] : 'not chosen yet'}`,
    ...(remote ? [`Answers are written by ${remote}`] : []),
  ];
}

function summary({ index, models }: Status): [icon: string, state: string] {
  const loading = modelActivity(models);
  const activity = loading ?? indexActivity(index);
  if (activity) {
    const percent = activity.fraction === undefined ? '' : ` ${Math.floor(activity.fraction * 100)}%`;
    return ['sync~spin', `${loading ? 'models' : 'indexing'}${percent}`];
  }
  if (index.phase === 'failed') return ['error', 'index failed'];
  if (index.phase === 'paused') return ['debug-pause', 'paused'];
  if (models.state !== 'ready') return ['book', 'keywords only'];
  return ['book', models.device ? deviceNames[models.device] : 'ready'];
}
