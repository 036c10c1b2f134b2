/** Loads the webview's bundle under a strict policy, and does what every page can ask for. */
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { MessageFromView } from '../protocol/view.ts';
import type { Citations } from './citations.ts';
import { reportFailure } from './notifications.ts';

export interface PageServices {
  extensionUri: vscode.Uri;
  citations: Citations;
}

export function loadPage(
  webview: vscode.Webview,
  page: 'sidebar' | 'comparison',
  { extensionUri, citations }: PageServices,
  receive: (message: MessageFromView) => unknown,
): vscode.Disposable {
  const dist = vscode.Uri.joinPath(extensionUri, 'dist');
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const nonce = randomUUID();
  const { cspSource } = webview;
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; font-src ${cspSource}; style-src ${cspSource} 'nonce-${nonce}'; script-src 'nonce-${nonce}'`;
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
  // The toolkit takes the nonce for its own style element from the second meta element.
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta property="csp-nonce" content="${nonce}">
    <title>Footnote</title>
    <link rel="stylesheet" href="${asset('codicon.css')}">
    <link rel="stylesheet" href="${asset('webview.css')}">
  </head>
  <body data-page="${page}"><script nonce="${nonce}" src="${asset('webview.js')}"></script></body>
</html>`;

  async function handle(message: MessageFromView): Promise<unknown> {
    if (message.type === 'open')
      return citations.open(message.quotation, { beside: message.beside || page === 'comparison' });
    if (message.type === 'copy') return copy(message.text);
    if (message.type === 'insert') return insert(message.text);
    return receive(message);
  }
  return webview.onDidReceiveMessage((message: MessageFromView) => handle(message).catch(reportFailure));
}

export async function copy(text: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  vscode.window.setStatusBarMessage('Copied', 2000);
}

async function insert(text: string): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error('Open a file and place the cursor where the code should go.');
  // As a snippet it takes the indentation of its line; `appendText` keeps `$` and `}` literal.
  await editor.insertSnippet(new vscode.SnippetString().appendText(text));
}
