/** What the benchmark sees of the stock recipe, whose packages are installed apart. */
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Settings } from '../src/protocol/settings.ts';
import { cacheFolder } from './questionSets.ts';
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
  modelSource?: string;
}) => Promise<Peer>;

/** It gets the threads that Footnote takes, and the GPU unless the device is `cpu`. */
export async function openStockPeer({ device, modelSource }: Settings): Promise<Peer> {
  const peers = join(import.meta.dirname, 'peers');
  if (!existsSync(join(peers, 'node_modules'))) {
    throw new Error('Install the stock recipe with "npm ci --ignore-scripts --prefix bench/peers", or add --no-peer.');
  }
  const { openStockRecipe } = (await import(pathToFileURL(join(peers, 'stockRecipe.ts')).href)) as {
    openStockRecipe: OpenPeer;
  };
  const threads = Math.min(availableParallelism(), 8);
  return openStockRecipe({ cache: cacheFolder, threads, gpu: device !== 'cpu', modelSource });
}
