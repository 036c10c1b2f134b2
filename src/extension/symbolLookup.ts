/** Answers "who calls this?" and "where is it defined?" from the editor's language features. */
import * as vscode from 'vscode';
import type { Quotation, Scope } from '../protocol/places.ts';
import type { Listing } from '../protocol/view.ts';
import { count, scopeLabel } from '../protocol/wording.ts';
import type { Engine } from './engine.ts';
import { fileNameOf, uriOf } from './files.ts';
import type { SymbolQuestion } from './symbolQuestion.ts';

const maxPlaces = 200;
const functionKinds = [vscode.SymbolKind.Function, vscode.SymbolKind.Method, vscode.SymbolKind.Constructor];

/** Undefined when no language server knows the symbol. */
export async function lookUpSymbol(
  engine: Engine,
  { relation, subject }: SymbolQuestion,
  scope?: Scope,
): Promise<Listing | undefined> {
  for (const { uri, range } of await candidates(subject)) {
    const document = await vscode.workspace.openTextDocument(uri);
    const word = document.getWordRangeAtPosition(range.start);
    const provider = relation === 'references' ? 'executeReferenceProvider' : 'executeDefinitionProvider';
    const found = word ? await provided<vscode.Location | vscode.LocationLink>(provider, uri, word.start) : [];
    const locations = found.map((one) =>
      'targetUri' in one ? new vscode.Location(one.targetUri, one.targetSelectionRange ?? one.targetRange) : one,
    );
    if (locations.length > 0) return listing(engine, relation, document.getText(word), locations, scope);
  }
  return undefined;
}

/** Where the symbol may stand, the likeliest first. */
async function candidates(subject: SymbolQuestion['subject']): Promise<vscode.Location[]> {
  const editor = vscode.window.activeTextEditor;
  if (typeof subject === 'object') {
    const symbols = await provided<vscode.SymbolInformation>('executeWorkspaceSymbolProvider', subject.name);
    const declared = symbols.filter(({ name }) => name.replace(/\(.*/, '') === subject.name);
    const declaration = declared.length === 1 ? await nameWithin(declared[0]!.location, subject.name) : [];
    const whole =
      editor && new vscode.Location(editor.document.uri, new vscode.Range(0, 0, editor.document.lineCount, 0));
    // Of several symbols with one name, only the active file can say which is meant.
    return [...declaration, ...(whole ? await nameWithin(whole, subject.name) : [])];
  }
  if (!editor) return [];
  const cursor = new vscode.Location(editor.document.uri, editor.selection.start);
  const enclosing = await enclosingFunction(cursor);
  return subject === 'cursor' ? [cursor, ...enclosing] : [...enclosing, cursor];
}

async function nameWithin({ uri, range }: vscode.Location, name: string): Promise<vscode.Location[]> {
  const document = await vscode.workspace.openTextDocument(uri);
  const offset = document.getText(range).search(new RegExp(`(?<![\\w$])${name.replaceAll('$', '\\$')}(?![\\w$])`));
  return offset < 0 ? [] : [new vscode.Location(uri, document.positionAt(document.offsetAt(range.start) + offset))];
}

async function enclosingFunction({ uri, range }: vscode.Location): Promise<vscode.Location[]> {
  const around = (symbols: vscode.DocumentSymbol[] = []): vscode.DocumentSymbol[] =>
    symbols.filter((symbol) => symbol.range.contains(range)).flatMap((symbol) => [...around(symbol.children), symbol]);
  const innermostFirst = around(await provided<vscode.DocumentSymbol>('executeDocumentSymbolProvider', uri));
  // A callback has no name to look up, and `const f = () => …` is listed as a variable.
  const named = innermostFirst.filter(({ name }) => /^[\w$]+(\(|$)/.test(name) && !name.endsWith(' callback'));
  const symbol = named.find(({ kind }) => functionKinds.includes(kind)) ?? named.at(-1);
  return symbol ? [new vscode.Location(uri, symbol.selectionRange)] : [];
}

async function listing(
  engine: Engine,
  relation: SymbolQuestion['relation'],
  name: string,
  locations: vscode.Location[],
  scope?: Scope,
): Promise<Listing> {
  const uris = new Map(locations.map(({ uri }) => [uri.toString(), uri]));
  const files = [...uris.values()].flatMap((uri) => fileNameOf(uri) ?? []);
  const admitted = new Set((await engine.request('admit', files)).map((file) => uriOf(file).toString()));
  const allowed = locations.filter(({ uri }) => admitted.has(uri.toString()));
  const hidden = locations.length - allowed.length;
  const limits = [
    relation === 'references' && 'A language server can miss uses in files that it has not loaded.',
    hidden > 0 && `Not shown: ${hidden} in files that are excluded or outside the workspace.`,
    allowed.length > maxPlaces && `Only the first ${maxPlaces} are listed; Find All References has them all.`,
    scope && `This list is not narrowed to ${scopeLabel(scope)}.`,
  ];
  return {
    heading: `The language server finds ${count(locations.length, relation === 'references' ? 'reference' : 'definition')} of ${name}.`,
    places: await Promise.all(allowed.slice(0, maxPlaces).map(quote)),
    note: limits.filter(Boolean).join(' ') || undefined,
  };
}

async function quote({ uri, range }: vscode.Location): Promise<Quotation> {
  const { text } = (await vscode.workspace.openTextDocument(uri)).lineAt(range.start.line);
  return { ...fileNameOf(uri)!, startLine: range.start.line + 1, endLine: range.start.line + 1, text };
}

async function provided<Item>(command: string, ...parameters: unknown[]): Promise<Item[]> {
  return (await vscode.commands.executeCommand<Item[] | undefined>(`vscode.${command}`, ...parameters)) ?? [];
}
