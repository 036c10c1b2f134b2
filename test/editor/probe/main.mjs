/** Does what only an extension can: calls tools, reads the default key bindings, and offers a language model. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import * as vscode from 'vscode';

const inFolder = (name) => join(process.env.EDITOR_TEST_DIR, name);
const read = (name) => JSON.parse(readFileSync(inFolder(name), 'utf8'));

export function activate() {
  vscode.commands.registerCommand('probe.run', async () => {
    const { id, tool, input } = read('request.json');
    const text = await (tool ? invoke(tool, input) : defaultKeybindings()).catch((error) => error.message);
    writeFileSync(inFolder('response.txt'), text);
    vscode.window.setStatusBarMessage(`Probed ${id}`);
  });
  vscode.lm.registerLanguageModelChatProvider('probe', {
    provideLanguageModelChatInformation: () => [
      {
        id: 'parrot',
        name: 'Parrot',
        family: 'parrot',
        version: '1',
        maxInputTokens: 4000,
        maxOutputTokens: 100,
        // Chat lists no model without these.
        isUserSelectable: true,
        capabilities: { toolCalling: true },
      },
    ],
    provideLanguageModelChatResponse: (_model, _messages, _options, progress) => reply(progress),
    provideTokenCount: async () => 1,
  });
}

/** Says what the test has written down; for null, it never answers. */
async function reply(progress) {
  const text = read('reply.json');
  if (text !== null) return progress.report(new vscode.LanguageModelTextPart(text));
  vscode.window.setStatusBarMessage('Parrot is silent');
  await new Promise(() => {});
}

async function invoke(tool, input) {
  return (await vscode.lm.invokeTool(tool, { input })).content[0].value;
}

async function defaultKeybindings() {
  return (
    await vscode.workspace.openTextDocument(vscode.Uri.parse('vscode://defaultsettings/keybindings.json'))
  ).getText();
}
