/** Between the editor's URIs and the engine's roots and paths. */
import { relative, sep } from 'node:path';
import * as vscode from 'vscode';
import type { FileName } from '../protocol/engine.ts';
import type { Quotation } from '../protocol/places.ts';
import type { EditorContext } from '../protocol/search.ts';

const maxBufferLength = 1_000_000;

export function workspaceFolders(): vscode.WorkspaceFolder[] {
  return (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
}

/** Undefined outside the workspace's folders. A folder's own path is "". */
export function fileNameOf(uri: vscode.Uri): FileName | undefined {
  const root = uri.scheme === 'file' ? vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath : undefined;
  return root === undefined ? undefined : { root, path: relative(root, uri.fsPath).split(sep).join('/') };
}

export function uriOf({ root, path }: FileName): vscode.Uri {
  return vscode.Uri.joinPath(vscode.Uri.file(root), path);
}

/** With several folders open, a path starts with its folder's name. */
export function withFolderName<File extends FileName>(file: File): File {
  return { ...file, path: vscode.workspace.asRelativePath(uriOf(file)) };
}

export function activeEditorContext(): EditorContext | undefined {
  const editor = vscode.window.activeTextEditor;
  const file = editor && fileNameOf(editor.document.uri);
  if (!editor || !file) return undefined;
  const { document, selection } = editor;
  if (document.offsetAt(new vscode.Position(document.lineCount, 0)) > maxBufferLength) return undefined;
  return {
    ...file,
    text: document.getText(),
    cursorLine: selection.active.line + 1,
    selection: selection.isEmpty ? undefined : linesOf(selection),
  };
}

export interface Selected {
  text: string;
  /** Absent for text outside the workspace's files. */
  place?: Omit<Quotation, 'text'>;
}

/** The selection, or else the cursor's line. */
export function selectedText(): Selected {
  const editor = vscode.window.activeTextEditor;
  const range = editor?.selection.isEmpty ? editor.document.lineAt(editor.selection.active).range : editor?.selection;
  const text = range && editor?.document.getText(range).trim();
  if (!editor || !range || !text) throw new Error('Select some text in an editor first.');
  const file = fileNameOf(editor.document.uri);
  return { text, place: file && { ...file, ...linesOf(range) } };
}

/** A selection of whole lines ends at the start of the next one, which it does not include. */
function linesOf({ start, end }: vscode.Range): { startLine: number; endLine: number } {
  return {
    startLine: start.line + 1,
    endLine: Math.max(start.line + 1, end.character === 0 ? end.line : end.line + 1),
  };
}
