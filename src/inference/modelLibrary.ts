/** The one door to the models: what is on disk, and the networks loaded from it. */
import type { Settings } from '../protocol/settings.ts';
import type { ModelInfo, ModelStatus } from '../protocol/status.ts';
import type { DecoderNetwork, EncoderNetwork, EncoderRole, Networks } from './networks.ts';

export type ModelSettings = Pick<
  Settings,
  'device' | 'modelSource' | 'generator' | 'remoteGenerator' | 'proxy' | 'noProxy'
>;

export interface ModelLibraryOptions {
  /** Base weights and compiled graphs are kept under it. */
  home: string;
  /** The package's `models/` folder, which holds the manifest and the trained parts. */
  modelsFolder: string;
  settings: ModelSettings;
  /** Absent: the cores that this process may use, up to 8. */
  threads?: number;
  /** Networks unused for this long give back their memory, and load again on their next run. Default: 5 minutes. */
  idleMs?: number;
  onStatus?: (status: ModelStatus) => void;
  /** Something to tell the user once, such as a fall back to the CPU. */
  onNotice?: (message: string) => void;
  onLog?: (message: string) => void;
}

/** Constructing it loads nothing. Networks that it has handed out stay usable until `close`. */
export declare class ModelLibrary implements Networks {
  constructor(options: ModelLibraryOptions);
  encoder(role: EncoderRole): Promise<EncoderNetwork | undefined>;
  decoder(): Promise<DecoderNetwork | undefined>;
  /** Takes new settings. Networks are dropped only if the device or the generator has changed. */
  configure(settings: ModelSettings): Promise<void>;
  status(): ModelStatus;
  /** Names the encoder's vectors: base, part and compiler. The same on every device, with or without the weights. */
  encoderFingerprint(): string;
  /** Fetches whatever is missing. The only method that uses the network. */
  download(signal: AbortSignal): Promise<void>;
  list(): ModelInfo[];
  remove(name: string): Promise<void>;
  exportTo(folder: string): Promise<void>;
  importFrom(folder: string): Promise<void>;
  close(): Promise<void>;
}
