/** What a user can set, with the defaults that the editor and the command line share. */

export const guardLevels = ['strict', 'flag', 'off'] as const;
export type GuardLevel = (typeof guardLevels)[number];

export const generationModes = ['expert', 'base', 'anti-expert', 'contrast'] as const;
export type GenerationMode = (typeof generationModes)[number];

export const deviceChoices = ['auto', 'cpu', 'webgpu', 'cuda'] as const;
export type DeviceChoice = (typeof deviceChoices)[number];
export type Device = Exclude<DeviceChoice, 'auto'>;

/** A generator outside the engine. Retrieval and the guard still run locally. */
export type RemoteGenerator =
  { kind: 'endpoint'; url: string; model: string; apiKey?: string } | { kind: 'editor'; model: string };

/** A glob. With `when`, it holds only for files that have that sibling, such as `$(basename).ts`. */
export type Exclusion = string | { glob: string; when: string };

export interface Settings {
  guard: GuardLevel;
  mode: GenerationMode;
  device: DeviceChoice;
  /** The classifier's confidence from which a question gets its class's control token. */
  classThreshold: number;
  /** Footnote abstains below this confidence. Absent: the threshold fitted with the shipped models. */
  abstainThreshold?: number;
  /** Globs to leave out, besides the ignore files. */
  exclude: string[];
  /** More globs, each list for one root alone. */
  excludeByRoot?: Record<string, Exclusion[]>;
  /** Folders to index, as absolute paths. Empty: everything under the roots. */
  includeFolders: string[];
  /** A mirror's URL or a folder to take base weights from. Absent: the Hugging Face hub. */
  modelSource?: string;
  /** A hub name or folder of another generator. Absent: the default one. */
  generator?: string;
  remoteGenerator?: RemoteGenerator;
  /** The editor's `http.proxy` and `http.noProxy`, which win over the environment's. */
  proxy?: string;
  noProxy?: string[];
}

export const defaultSettings: Settings = {
  guard: 'strict',
  mode: 'expert',
  device: 'auto',
  classThreshold: 0.9,
  exclude: [],
  includeFolders: [],
};
