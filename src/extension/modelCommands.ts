/** Commands that download, list, remove, export and import models. */
import * as vscode from 'vscode';
import type { ModelInfo } from '../protocol/status.ts';
import { sizeLabel } from '../protocol/wording.ts';
import type { Commands } from './commands.ts';
import type { Download } from './download.ts';
import type { Engine } from './engine.ts';
import { confirm, inform, withProgress } from './notifications.ts';
import { pick, type Choice } from './pickers.ts';

export function modelCommands(engine: Engine, download: Download): Commands {
  async function remove({ name, bytes }: ModelInfo): Promise<void> {
    const detail = `This frees ${sizeLabel(bytes)}. Footnote cannot answer until it is downloaded or imported again.`;
    if (await confirm(`Remove ${name}?`, detail, 'Remove')) await engine.request('removeModel', { name });
  }

  async function transfer(verb: 'Export' | 'Import'): Promise<void> {
    const options = { canSelectFolders: true, canSelectFiles: false, title: `${verb} Models`, openLabel: verb };
    const folder = (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
    if (!folder) return;
    const method = verb === 'Export' ? 'exportModels' : 'importModels';
    await withProgress(`${verb}ing models…`, (signal) => engine.request(method, { folder }, { signal }));
    void inform(`${verb}ed the models.`);
  }

  return {
    downloadModels: () => download.offer(),
    startDownload: () => (engine.status?.models.unsized ? download.offer() : download.start()),
    stopDownload: () => download.stop(),
    declineDownload: () => download.decline(),

    async manageModels() {
      const models = await engine.request('listModels', null);
      const choices: Choice<() => Promise<void>>[] = models.map((model) => ({
        label: `$(${model.present ? 'check' : 'cloud-download'}) ${model.name}`,
        description: [model.roles.join(', '), model.bytes > 0 && sizeLabel(model.bytes)].filter(Boolean).join(' · '),
        detail: model.present
          ? 'On this machine. Select to remove it.'
          : 'Missing. Select to download what is missing.',
        value: () => (model.present ? remove(model) : download.offer()),
      }));
      const action = await pick('Manage models', [
        ...choices,
        {
          label: '$(export) Export to a Folder…',
          description: 'for a machine that cannot download',
          value: () => transfer('Export'),
        },
        { label: '$(folder-opened) Import from a Folder…', value: () => transfer('Import') },
      ]);
      await action?.();
    },
  };
}
