/** Commands that change the guard, the mode and the generator. */
import * as vscode from 'vscode';
import type { Commands } from './commands.ts';
import { modelName } from './editorModel.ts';
import { literal, pick, pickGuard, pickMode } from './pickers.ts';
import { generationMode, guardLevel, saveSetting, secretName, text } from './settings.ts';

export function settingCommands({ secrets, extension }: vscode.ExtensionContext): Commands {
  async function useServer(): Promise<void> {
    const endpoint = await vscode.window.showInputBox({
      title: 'The server’s base URL',
      prompt: 'Your questions and the passages found for them will be sent here.',
      value: text('remote.endpoint'),
      placeHolder: 'http://localhost:11434/v1',
      ignoreFocusOut: true,
      validateInput: (value) =>
        /^https?:$/.test(URL.parse(value)?.protocol ?? '')
          ? undefined
          : 'Enter a URL that starts with http:// or https://',
    });
    if (!endpoint) return;
    const model = await vscode.window.showInputBox({
      title: 'The model’s name on that server',
      value: text('remote.model'),
      ignoreFocusOut: true,
    });
    if (model === undefined || !(await askForKey(endpoint))) return;
    await saveSetting('remote.model', model);
    await useRemote(endpoint, undefined);
  }

  /** False when dismissed. */
  async function askForKey(endpoint: string): Promise<boolean> {
    const name = secretName(endpoint);
    const key = await vscode.window.showInputBox({
      title: `API key for ${endpoint}`,
      prompt: 'It is kept in the editor’s secret storage. Leave it empty for none.',
      value: await secrets.get(name),
      password: true,
      ignoreFocusOut: true,
    });
    if (key === undefined) return false;
    await (key.trim() ? secrets.store(name, key.trim()) : secrets.delete(name));
    return true;
  }

  return {
    async setGuard() {
      const guard = await pickGuard(guardLevel());
      if (guard) await saveSetting('guard', guard);
    },

    async setMode() {
      const mode = await pickMode(generationMode());
      if (mode) await saveSetting('mode', mode);
    },

    async chooseGenerator() {
      const editorModels = (await vscode.lm.selectChatModels()).map((model) => ({
        label: `$(sparkle) ${literal(model.name)}`,
        description: `Text is sent to ${model.vendor}`,
        value: () => useRemote(undefined, modelName(model)),
      }));
      const use = await pick('What should write the answers? Search and checks stay on this machine.', [
        { label: '$(vm) This machine', description: 'Nothing leaves it', value: () => useRemote(undefined, undefined) },
        { label: '$(server) An OpenAI-compatible server…', description: 'Ollama, llama.cpp, vLLM', value: useServer },
        ...editorModels,
      ]);
      await use?.();
    },

    async setApiKey() {
      const endpoint = text('remote.endpoint');
      if (!endpoint) throw new Error('No server is set. Run “Footnote: Choose Generator” first.');
      await askForKey(endpoint);
    },

    openSettings: () => vscode.commands.executeCommand('workbench.action.openSettings', `@ext:${extension.id}`),
  };
}

async function useRemote(endpoint: string | undefined, editorModel: string | undefined): Promise<void> {
  await saveSetting('remote.editorModel', editorModel);
  await saveSetting('remote.endpoint', endpoint);
}
