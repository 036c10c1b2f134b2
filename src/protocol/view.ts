/** What the sidebar shows, and the messages between the extension and its webviews. */
import type { Answer, Claim } from './answers.ts';
import type { Quotation, Scope } from './places.ts';
import type { Question, SearchResult, Understanding } from './search.ts';
import type { GenerationMode, GuardLevel } from './settings.ts';
import type { Status } from './status.ts';

interface TurnBase {
  id: string;
  /** The question, or what was searched or checked. */
  title: string;
  state: 'running' | 'done' | 'cancelled' | 'failed';
  error?: string;
  /** A limit of what is shown, in a sentence. */
  note?: string;
}

export interface Found {
  sources: SearchResult[];
  understanding: Understanding;
}

export interface AskTurn extends TurnBase, Pick<Question, 'class' | 'scope'> {
  kind: 'ask';
  guard: GuardLevel;
  /** The selection that the question was asked about. */
  about?: string;
  /** These three stream in, and `answer` replaces them. */
  found?: Found;
  sentences?: Claim[];
  draft?: string;
  answer?: Answer;
  /** The editor's own list of references or definitions, in place of an answer. */
  listing?: Listing;
}

export interface Listing {
  heading: string;
  places: Quotation[];
  note?: string;
}

export interface SearchTurn extends TurnBase {
  kind: 'search';
  found?: Found;
}

export interface VerifyTurn extends TurnBase {
  kind: 'verify';
  sentences?: Claim[];
}

export type Turn = AskTurn | SearchTurn | VerifyTurn;

export interface Thread {
  id: string;
  /** Milliseconds since 1970. */
  updated: number;
  turns: Turn[];
}

/** Everything around the thread. */
export interface ViewContext {
  /** The names of the workspace's folders, by path. */
  folders: Record<string, string>;
  status?: Status;
  /** Why the engine is not running. */
  engineError?: string;
  downloadError?: string;
  downloadDeclined: boolean;
  guard: GuardLevel;
  mode: GenerationMode;
  /** Where questions and passages are sent, when the generator is remote. */
  destination?: string;
  scope?: Scope;
  suggestions: string[];
}

export interface Comparison {
  question: string;
  columns: { mode: GenerationMode; turn: AskTurn }[];
}

export type MessageToView =
  | { type: 'context'; context: ViewContext }
  | { type: 'thread'; turns: Turn[] }
  | { type: 'turn'; turn: Turn }
  | { type: 'comparison'; comparison: Comparison }
  | { type: 'focus' };

/** The only commands that a webview can run. */
export const viewCommands = [
  'chooseFolders',
  'declineDownload',
  'indexReport',
  'manageModels',
  'narrow',
  'openFolder',
  'pauseIndex',
  'restartEngine',
  'resumeIndex',
  'setGuard',
  'setMode',
  'showLog',
  'startDownload',
  'stop',
  'stopDownload',
] as const;
export type ViewCommand = (typeof viewCommands)[number];

export type MessageFromView =
  | { type: 'ready' }
  | { type: 'typing' }
  | { type: 'ask'; question: string }
  | { type: 'askAgain'; turnId: string }
  | { type: 'changeClass'; turnId: string }
  | { type: 'open'; quotation: Quotation; beside: boolean }
  | { type: 'copy'; text: string }
  | { type: 'insert'; text: string }
  | { type: 'findInFiles'; terms: string[] }
  | { type: 'command'; command: ViewCommand };
