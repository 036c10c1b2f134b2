/** What the benchmark sees of the stock recipe, whose packages are installed apart. */
import type { Span } from './scoring.ts';

export interface Asked {
  question: string;
  history: string[];
}

export interface PeerAnswer {
  answer: string;
  sources: Span[];
  promptTokens: number;
  generatedTokens: number;
  /** From the first generated token to the last. */
  generateMs: number;
}

export interface PeerWorkspace {
  search(asked: Asked, top: number): Promise<Span[]>;
  ask(asked: Asked): Promise<PeerAnswer>;
}

export interface Peer {
  /** Returns once the folder is indexed. */
  open(folder: string): Promise<PeerWorkspace>;
  close(): Promise<void>;
}

export type OpenPeer = (options: {
  cache: string;
  threads: number;
  gpu: boolean;
  /** The folder that holds a hub model's files. */
  weights(name: string): Promise<string>;
}) => Promise<Peer>;
