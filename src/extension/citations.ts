/** Opens a quotation where it now stands, with its lines highlighted. */
import * as vscode from 'vscode';
import type { FileName } from '../protocol/engine.ts';
import type { Quotation } from '../protocol/places.ts';
import type { Engine } from './engine.ts';
import { uriOf } from './files.ts';
import { locateQuotation, type Lines } from './locateQuotation.ts';
import { inform } from './notifications.ts';

/** Read-only documents that hold the text of a PDF or DOCX file. */
const extractedScheme = 'footnote-text';

export interface OpenOptions {
  beside?: boolean;
  /** A glance from a list, which keeps the focus and says nothing of changes. */
  glance?: boolean;
}

export class Citations {
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.wordHighlightStrongBackground'),
    borderColor: new vscode.ThemeColor('focusBorder'),
    borderStyle: 'solid',
    borderWidth: '0 0 0 2px',
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.findMatchForeground'),
  });
  private readonly extractedChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly engine: Engine;
  private readonly subscriptions: vscode.Disposable;

  constructor(engine: Engine) {
    this.engine = engine;
    this.subscriptions = vscode.Disposable.from(
      this.highlight,
      this.extractedChanged,
      vscode.workspace.registerTextDocumentContentProvider(extractedScheme, {
        onDidChange: this.extractedChanged.event,
        provideTextDocumentContent: ({ query }) => engine.request('readDocument', JSON.parse(query) as FileName),
      }),
      vscode.window.onDidChangeTextEditorSelection(({ kind, textEditor }) => {
        const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
        if (kind === Keyboard || kind === Mouse) textEditor.setDecorations(this.highlight, []);
      }),
    );
  }

  async open(quotation: Quotation, { beside, glance }: OpenOptions = {}): Promise<void> {
    await vscode.workspace.fs.stat(uriOf(quotation)).then(undefined, () => {
      throw new Error(`${quotation.path} has been moved or deleted. Ask again for current sources.`);
    });
    const options = { viewColumn: beside ? vscode.ViewColumn.Beside : undefined, preserveFocus: glance, preview: true };
    const isFound = await (quotation.cell ? this.showCell(quotation, options) : this.showLines(quotation, options));
    if (!isFound && !glance) {
      void inform(`${quotation.path} has changed, and no longer holds the quoted text. Ask again for current sources.`);
    }
  }

  clearHighlight(): void {
    for (const editor of vscode.window.visibleTextEditors) editor.setDecorations(this.highlight, []);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async showLines(quotation: Quotation, options: vscode.TextDocumentShowOptions): Promise<boolean> {
    const uri = documentUri(quotation);
    if (quotation.extracted) this.extractedChanged.fire(uri);
    const document = await vscode.workspace.openTextDocument(uri);
    const lines = await this.locate(quotation, document);
    const editor = await vscode.window.showTextDocument(document, options);
    this.reveal(editor, lines ?? quotation, lines !== undefined);
    return lines !== undefined;
  }

  /** The engine's reading of a saved file can differ from the editor's: in encoding, markup and masked secrets. */
  private async locate(quotation: Quotation, document: vscode.TextDocument): Promise<Lines | undefined> {
    const inEditor = quotation.extracted ? undefined : locateQuotation(document.getText(), quotation);
    if (inEditor ?? document.isDirty) return inEditor;
    const { root, path } = quotation;
    return locateQuotation(await this.engine.request('readDocument', { root, path }).catch(() => ''), quotation);
  }

  private async showCell(quotation: Quotation, options: vscode.TextDocumentShowOptions): Promise<boolean> {
    const notebook = await vscode.workspace.openNotebookDocument(uriOf(quotation));
    const distance = (cell: vscode.NotebookCell): number => Math.abs(cell.index + 1 - quotation.cell!);
    const cells = notebook.getCells().sort((a, b) => distance(a) - distance(b));
    // A passage can run on into its cell's output.
    const opening = { startLine: 1, endLine: 1, text: quotation.text.trim().split('\n', 1)[0]! };
    const holder = [quotation, opening]
      .map((wanted) => cells.find((cell) => locateQuotation(cell.document.getText(), wanted)))
      .find(Boolean);
    const index = (holder ?? cells[0])?.index ?? 0;
    const range = new vscode.NotebookRange(index, index + 1);
    const editor = await vscode.window.showNotebookDocument(notebook, { ...options, selections: [range] });
    editor.revealRange(range, vscode.NotebookEditorRevealType.InCenterIfOutsideViewport);
    if (holder) return true;
    const { root, path } = quotation;
    return !notebook.isDirty && !!locateQuotation(await this.engine.request('readDocument', { root, path }), quotation);
  }

  /** Selects nothing, so that the next question is not taken to be about these lines. */
  private reveal(editor: vscode.TextEditor, { startLine, endLine }: Lines, highlighted: boolean): void {
    const range = editor.document.validateRange(new vscode.Range(startLine - 1, 0, endLine - 1, 0));
    this.clearHighlight();
    editor.selection = new vscode.Selection(range.start, range.start);
    editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    if (highlighted) editor.setDecorations(this.highlight, [range]);
  }
}

/** The document that a place's lines count in. */
export function documentUri({ root, path, extracted }: Quotation): vscode.Uri {
  if (!extracted) return uriOf({ root, path });
  return vscode.Uri.from({ scheme: extractedScheme, path: `/${path}.txt`, query: JSON.stringify({ root, path }) });
}
