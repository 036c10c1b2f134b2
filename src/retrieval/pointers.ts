/** Passages that a question points at instead of describing: the editor's text, a stack frame, a name, the project. */
import type { Workspace } from '../indexing/workspace.ts';
import type { EditorContext, Question } from '../protocol/search.ts';
import type { IndexReader, StoredPassage } from '../store/reader.ts';
import type { Candidate } from './candidates.ts';
import { inSameFile } from './collapse.ts';
import type { Query } from './query.ts';
import { typedWords } from './words.ts';

const aboutProject =
  /^\W*(what('s| is| does)|describe|explain|summari[sz]e|tell me about|(give me )?(an )?overview of) (this|the) (project|repo(sitory)?|package|library|workspace|code ?base)( (do|for|about|all about))?\W*$/i;
const aboutFile = /\b(this|the current|the open) (file|module|script|document|page)\b/i;
const aboutCursor = /\b(this|these|the current) (function|method|class|lines?|code|block|section|snippet|test|loop)\b/i;
const aboutSelection = /\b(this|these|here|selection|selected)\b/i;
const maxPinned = 3;
const maxFilePassages = 12;

export interface Pointed {
  /** Lead the results. */
  pinned: StoredPassage[];
  /** Are reranked whatever the index says of them. */
  considered: StoredPassage[];
  /** The editor's file as it now stands, when it may be read. */
  buffer?: StoredPassage[];
}

export async function pointedPassages(request: Question, query: Query, workspace: Workspace): Promise<Pointed> {
  const reader = workspace.reader();
  const { editor, question, scope } = request;
  if (aboutProject.test(question)) return { pinned: projectIntroduction(reader, scope?.package), considered: [] };
  const buffer = editor && (await bufferPassages(editor, workspace));
  if (!editor || !buffer) return { pinned: [], considered: [] };

  const lines = editor.selection && aboutSelection.test(question) ? editor.selection : undefined;
  if (lines ?? aboutCursor.test(question)) {
    const { startLine, endLine } = lines ?? { startLine: editor.cursorLine, endLine: editor.cursorLine };
    const under = buffer.filter((passage) => passage.startLine <= endLine && passage.endLine >= startLine);
    const pinned = under.slice(0, maxPinned).map((passage) => (lines ? clip(passage, lines) : passage));
    return { pinned, considered: [], buffer };
  }
  if (aboutFile.test(query.text)) return { pinned: buffer.slice(0, maxFilePassages), considered: [], buffer };
  const saved = new Set(reader.passagesOfFile(editor.root, editor.path).map(({ text }) => text));
  return { pinned: [], considered: buffer.filter(({ text }) => !saved.has(text)).slice(0, maxPinned), buffer };
}

/** Puts the editor's text in place of the index's: unchanged passages get their new lines, and changed ones go. */
export function withBuffer(candidates: Candidate[], editor: EditorContext, buffer: StoredPassage[]): Candidate[] {
  return candidates.flatMap((candidate) => {
    if (!inSameFile(candidate.passage, editor)) return [candidate];
    const passage = buffer.find(({ text }) => text === candidate.passage.text);
    return passage ? [{ ...candidate, passage }] : [];
  });
}

/** A bare name's definitions lead. */
export function isDefinitionAsked(query: Query, { signals, passage }: Candidate): boolean {
  return typedWords(query.text).length === 1 && signals.defines === 1 && ['source', 'docs'].includes(passage.class);
}

/** The passage at the innermost stack frame that lies in a file among the candidates' roots. */
export function framePassages({ frames }: Query, reader: IndexReader, roots: string[]): StoredPassage[] {
  for (const { path, line } of frames.slice(0, maxFilePassages)) {
    const folders = path.split('/');
    // What follows node_modules or site-packages is another project's file, whatever its name.
    const foreign = folders.findLastIndex((folder) => /^(node_modules|site-packages)$/.test(folder));
    for (let start = 0; start < (foreign < 0 ? folders.length - 1 : foreign + 1) || start === 0; start++) {
      const file = roots.flatMap((root) => reader.passagesOfFile(root, folders.slice(start).join('/')));
      const found = file.filter(({ startLine, endLine }) => startLine <= line && line <= endLine);
      if (found.length > 0) return found;
    }
  }
  return [];
}

/** The package that the question names, or else the active file's. Nothing where there is only one. */
export function preferredPackage(
  { question, history = [], editor }: Question,
  reader: IndexReader,
): string | undefined {
  const packages = reader.packages();
  if (packages.length < 2) return undefined;
  const byName = new Map(packages.map((name) => [name.toLowerCase(), name]));
  const named = [question, ...history.slice(-1)].flatMap(typedWords).find((word) => byName.has(word.toLowerCase()));
  return named ? byName.get(named.toLowerCase()) : editor && reader.packageOf(editor.root, editor.path);
}

function projectIntroduction(reader: IndexReader, packageName?: string): StoredPassage[] {
  const all = reader.readmes(100).filter((passage) => !packageName || passage.package === packageName);
  return all.filter((passage) => inSameFile(passage, all[0]!)).slice(0, maxPinned);
}

async function bufferPassages(
  { root, path, text }: EditorContext,
  workspace: Workspace,
): Promise<StoredPassage[] | undefined> {
  const passages = await workspace.splitBuffer({ root, path }, text);
  const packageName = workspace.reader().packageOf(root, path);
  return passages?.map((passage, index) => ({ ...passage, root, path, package: packageName, id: -1 - index }));
}

function clip(passage: StoredPassage, lines: { startLine: number; endLine: number }): StoredPassage {
  const startLine = Math.max(passage.startLine, lines.startLine);
  const endLine = Math.min(passage.endLine, lines.endLine);
  return { ...passage, startLine, endLine, text: linesOf(passage, startLine, endLine) };
}

export function linesOf(passage: { text: string; startLine: number }, startLine: number, endLine: number): string {
  return passage.text
    .split('\n')
    .slice(startLine - passage.startLine, endLine - passage.startLine + 1)
    .join('\n');
}
