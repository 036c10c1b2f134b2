/** Lets the engine write with one of VS Code's language models. */
import * as vscode from 'vscode';
import type { EditorModel } from '../protocol/engine.ts';
import { FootnoteError } from '../protocol/errors.ts';

export function modelName({ vendor, id }: vscode.LanguageModelChat): string {
  return `${vendor}/${id}`;
}

export const askEditorModel: EditorModel = async (request, onText, signal) => {
  const model = (await vscode.lm.selectChatModels()).find((candidate) => modelName(candidate) === request.model);
  if (!model) {
    const advice = 'Sign in to its provider, or run “Footnote: Choose Generator”.';
    throw new FootnoteError('unsupported', `VS Code has no language model named ${request.model}. ${advice}`);
  }
  const cancellation = new vscode.CancellationTokenSource();
  if (signal.aborted) cancellation.cancel();
  signal.addEventListener('abort', () => cancellation.cancel());
  // The editor's API has no system role.
  const messages = request.messages.map(({ role, content }) =>
    role === 'assistant'
      ? vscode.LanguageModelChatMessage.Assistant(content)
      : vscode.LanguageModelChatMessage.User(content),
  );
  const justification = 'Footnote sends your question and the passages found for it, and checks the reply.';
  const response = await model.sendRequest(messages, { justification }, cancellation.token);
  for await (const text of response.text) onText(text);
};
