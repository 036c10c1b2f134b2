/** The folders that a picker offers, as absolute paths. */
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { workspaceFolders } from './files.ts';

const manifests = '**/{package.json,pyproject.toml,setup.py,Cargo.toml,go.mod,pom.xml,composer.json}';
const maxPackages = 1000;

/** The first two levels under each root, and the roots themselves when there are several. */
export async function upperFolders(): Promise<string[]> {
  const roots = workspaceFolders().map(({ uri }) => uri.fsPath);
  const first = (await Promise.all(roots.map(subfolders))).flat();
  const second = (await Promise.all(first.map(subfolders))).flat();
  return [...(roots.length > 1 ? roots : []), ...first, ...second].sort();
}

export async function packageFolders(): Promise<string[]> {
  const found = await vscode.workspace.findFiles(manifests, '**/{node_modules,.*}/**', maxPackages);
  return found.map(({ fsPath }) => dirname(fsPath)).sort();
}

async function subfolders(folder: string): Promise<string[]> {
  const entries = await vscode.workspace.fs.readDirectory(vscode.Uri.file(folder)).then(undefined, () => []);
  return entries
    .filter(([name, type]) => type === vscode.FileType.Directory && !/^(\.|node_modules$)/.test(name))
    .map(([name]) => join(folder, name));
}
