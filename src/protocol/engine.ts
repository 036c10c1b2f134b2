/** Every message between a shell and the engine. */
import type { Answer, AskEvent, AskRequest, Verification, VerifyRequest } from './answers.ts';
import type { SearchRequest, SearchResponse } from './search.ts';
import type { Settings } from './settings.ts';
import type { IndexReport, ModelInfo, Status } from './status.ts';

export type IndexAction = 'pause' | 'resume' | 'rebuild' | 'clear';
/** The actions that leave an index paused. */
export type PauseCause = Extract<IndexAction, 'pause' | 'clear'>;

export interface EngineOptions {
  /** Absolute paths of the workspace's folders. */
  roots: string[];
  /** Where indexes and models are kept. */
  home: string;
  settings: Settings;
  /** Each index opens paused, for this cause. One that is already open follows `controlIndex`. */
  pausedBy?: PauseCause;
}

export interface FileName {
  root: string;
  path: string;
}

/** Requests to the engine. Each can be cancelled; `event` is what it streams meanwhile. */
export interface EngineMethods {
  configure: { params: EngineOptions; result: null };
  search: { params: SearchRequest; result: SearchResponse };
  ask: { params: AskRequest; result: Answer; event: AskEvent };
  verify: { params: VerifyRequest; result: Verification };
  /** Questions that this workspace can answer, for an empty view. */
  suggest: { params: null; result: string[] };
  /** Loads the models, so that the question being typed does not wait for them. */
  warm: { params: null; result: null };
  /** The text that a place's lines count in. Refused for an excluded file. */
  readDocument: { params: FileName; result: string };
  /** Those of the files that pass the exclusion gate. */
  admit: { params: FileName[]; result: FileName[] };
  status: { params: null; result: Status };

  /** Brings the index in step with the disk, and returns once it has reached that stage. */
  syncIndex: { params: { until: 'keywords' | 'complete' }; result: IndexReport };
  /** Hints, as absolute paths: what may have changed, and what is open and so embedded first. */
  hintIndex: { params: { changed?: string[]; open?: string[] }; result: null };
  controlIndex: { params: { action: IndexAction }; result: null };
  indexReport: { params: null; result: IndexReport };

  /** In bytes. For an `unsized` generator it fetches the small files, and refuses one that cannot run. */
  measureDownload: { params: null; result: number };
  /** The only request that downloads weights. */
  downloadModels: { params: null; result: null };
  listModels: { params: null; result: ModelInfo[] };
  removeModel: { params: { name: string }; result: null };
  exportModels: { params: { folder: string }; result: null };
  importModels: { params: { folder: string }; result: null };
}

export interface EngineNotifications {
  status: Status;
  /** Something to tell the user once, such as a fall back to the CPU. */
  notice: string;
  /** Never holds file contents or questions. */
  log: string;
}

export interface ChatMessage {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

/** Streams a reply from one of the editor's language models. The shell supplies it. */
export type EditorModel = (
  request: { model: string; messages: ChatMessage[] },
  onText: (text: string) => void,
  signal: AbortSignal,
) => Promise<void>;
