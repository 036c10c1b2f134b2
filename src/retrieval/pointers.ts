/** Passages that a question points at instead of describing: the editor's text, a stack frame, a name, the project. */
import type { Workspace } from '../indexing/workspace.ts';
import type { PassageClass, Scope } from '../protocol/places.ts';
import type { EditorContext, Question } from '../protocol/search.ts';
import type { IndexReader, StoredPassage } from '../store/reader.ts';
import type { Candidate } from './candidates.ts';
import { inSameFile, isWithin, linesOf, overlaps } from './spans.ts';
import type { Query } from './query.ts';
import { introductionLine, readmePassages, sectionAsked } from './readme.ts';
import { typedWords } from './words.ts';

const project = String.raw`(project|repo(sitory)?|package|library|workspace|code ?base|app|tool)\b`;
const asksForSummary = new RegExp(
  [
    String.raw`^\W*(explain|describe|summari[sz]e|tell me about|(give me )?(an )?overview of)( \S+){1,4}$`,
    String.raw`^\W*what('s| is| are| does| do) ((this|these|the (current|selected|open))( \w+)?|the ${project})( (do|doing|for|about|mean))?\W*$`,
  ].join('|'),
  'i',
);
const aboutProject = new RegExp(String.raw`\b(this|the) ${project}( (do|for|about))?\W*$`, 'i');
const aboutThis = /^\W*what('s| is| does) this( (do|for|about))?\W*$/i;
const aboutFile = /\b(this|the current|the open) (file|module|script|document|page)\b/i;
const aboutCursor =
  /\b(this|these|the current) (function|method|class|lines?|code(?! ?base)|block|section|snippet|test|loop)\b/i;
const aboutSelection = new RegExp(String.raw`\b(this(?! ${project}| file)|these|here|selection|selected)\b`, 'i');
/** Packages are often called after words that a question uses for other things. */
const ordinaryName =
  /^(api|app|cli|client|common|config|core|docs|examples?|lib|server|shared|tests?|types|ui|utils?|web)$/i;
const maxPinned = 3;
const maxFrames = 12;

export interface Pointed {
  /** Lead the results. */
  pinned: StoredPassage[];
  /** Are reranked whatever the index says of them. */
  considered: StoredPassage[];
  /** The question asks what the pinned passages are, as a whole. */
  summary: boolean;
  /** The request's, or the file that the question names as "this file". */
  scope?: Scope;
  /** The editor's file as it now stands, when it may be read. */
  buffer?: StoredPassage[];
}

export async function pointedPassages(
  { editor, question, scope, history = [] }: Question,
  workspace: Workspace,
): Promise<Pointed> {
  const reader = workspace.reader();
  const summary = asksForSummary.test(question);
  const pin = (passages: StoredPassage[]): Pointed => ({
    pinned: passages.slice(0, maxPinned),
    considered: [],
    summary: summary && passages.length > 0,
    scope,
  });
  if (asksAboutProject(question) && !(editor?.selection && aboutThis.test(question))) {
    return pin(fromIntroduction(readmePassages(reader, scope)));
  }
  const section = history.slice(-1).every(asksAboutProject) ? sectionAsked(question, reader, scope) : [];
  if (section.length > 0) return { ...pin(section), summary: true };
  const buffer = editor && (await bufferPassages(editor, workspace));
  if (!editor || !buffer) return pin([]);

  const { root, path, selection, cursorLine } = editor;
  const selected = selection
    ? buffer
        .filter((passage) => overlaps(passage, { root, path, ...selection }))
        .map((passage) => clip(passage, selection))
    : [];
  if (selection && aboutSelection.test(question)) return { ...pin(selected), buffer };
  if (aboutCursor.test(question)) {
    return {
      ...pin(buffer.filter((passage) => overlaps(passage, { root, path, startLine: cursorLine, endLine: cursorLine }))),
      buffer,
    };
  }
  const inFile = aboutFile.test(question);
  if (inFile && summary) return { ...pin(buffer), buffer };
  const within = inFile ? { root, path } : scope;
  const saved = new Set(reader.passagesOfFile(root, path).map(({ text }) => text));
  const considered = buffer
    .filter((passage) => !saved.has(passage.text) && isWithin(within, passage))
    .slice(0, maxPinned);
  return { ...pin([]), considered, scope: within, buffer };
}

/** A bare "this" is the project too, unless something is selected. */
export function asksAboutProject(question: string): boolean {
  return aboutThis.test(question) || (asksForSummary.test(question) && aboutProject.test(question));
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
  for (const { path, line } of frames.slice(0, maxFrames)) {
    const root = roots.find((folder) => path.startsWith(`${folder.replaceAll('\\', '/')}/`));
    const folders = path.slice(root ? root.length + 1 : 0).split('/');
    // Elsewhere, a bare file name or what follows node_modules may be another project's file.
    const foreign = folders.findLastIndex((folder) => /^(node_modules|site-packages)$/.test(folder));
    for (let start = 0; start < Math.max(1, foreign < 0 ? folders.length - 1 : foreign + 1); start++) {
      const file = roots.flatMap((folder) => reader.passagesOfFile(folder, folders.slice(start).join('/')));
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
  const words = [question, ...history.slice(-1)].flatMap(typedWords);
  const named = words.find(
    (word, at) =>
      byName.has(word.toLowerCase()) &&
      (!ordinaryName.test(word) || [words[at - 1], words[at + 1]].includes('package')),
  );
  return named ? byName.get(named.toLowerCase()) : editor && reader.packageOf(editor.root, editor.path);
}

/** The class that the user chose, or those that the question names. Otherwise these rank low, as they seldom answer. */
export function wantedClasses({ question, class: chosen = 'auto' }: Question): PassageClass[] {
  if (chosen !== 'auto') return chosen === 'none' ? [] : [chosen];
  const wording: [PassageClass, RegExp][] = [
    ['test', /\b(is there a|which|any|unit) tests?\b|\btests? (for|that|covers?|checks?)\b|\btested\b/i],
    ['example', /\b(an?|which|any) (example|sample|demo)\b/i],
    ['changelog', /\b(changelog|release notes|what changed|when was)\b|\b(which|what) (release|version) \w+ed\b/i],
  ];
  return wording.filter(([, pattern]) => pattern.test(question)).map(([name]) => name);
}

function fromIntroduction(readme: StoredPassage[]): StoredPassage[] {
  for (const [at, passage] of readme.entries()) {
    const line = introductionLine(passage);
    if (line >= 0) return [clip(passage, { ...passage, startLine: passage.startLine + line }), ...readme.slice(at + 1)];
  }
  return readme;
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
