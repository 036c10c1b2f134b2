/** The stock recipe's retrieval: chunks of up to 500 tokens, BM25 and MiniLM, fused by rank. */
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import type { Span } from '../scoring.ts';
import { fingerprint, stockSettings } from './stockSettings.ts';

export interface Chunk extends Span {
  text: string;
}

export interface IndexTools {
  countTokens(text: string): number;
  embed(text: string): Promise<Float32Array>;
}

export type Retrieve = (query: string, top: number) => Promise<Chunk[]>;

const width = 384;

export async function buildIndex(folder: string, tools: IndexTools, cache: string): Promise<Retrieve> {
  const chunks = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'))
    .sort()
    .flatMap((path) => chunkFile(path, readFileSync(join(folder, path), 'utf8'), tools));
  const texts = chunks.map(({ path, text }) => `${path}\n${text}`);
  const vectors = await embedAll(texts, tools, cache);

  const database = new DatabaseSync(':memory:');
  database.exec("CREATE VIRTUAL TABLE chunks USING fts5(text, tokenize = 'porter unicode61')");
  const insert = database.prepare('INSERT INTO chunks (rowid, text) VALUES (?, ?)');
  texts.forEach((text, id) => insert.run(BigInt(id), text));
  const match = database.prepare('SELECT rowid FROM chunks WHERE chunks MATCH ? ORDER BY rank LIMIT ?');

  return async (query, top) => {
    const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))].map((word) => `"${word}"`);
    const byWords = match.all(words.join(' OR '), stockSettings.candidates).map(({ rowid }) => Number(rowid));
    const fused = new Map<number, number>();
    for (const list of [byWords, nearest(vectors, await tools.embed(query))]) {
      list.forEach((id, rank) => fused.set(id, (fused.get(id) ?? 0) + 1 / (stockSettings.fusionDamping + rank + 1)));
    }
    return [...fused]
      .sort((a, b) => b[1] - a[1])
      .slice(0, top)
      .map(([id]) => chunks[id]!);
  };
}

/** Whole lines. A full chunk ends before the last heading in its later part, or else at a blank line there. */
function chunkFile(path: string, content: string, { countTokens }: IndexTools): Chunk[] {
  if (content.includes('\0')) return [];
  // Three characters a token, so that one minified line still makes a chunk of about the usual size.
  const lines = content.split(/\r?\n/).map((line) => line.slice(0, 3 * stockSettings.chunkTokens));
  const tokens = lines.map((line) => countTokens(line) + 1);
  const chunks: Chunk[] = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    for (let used = tokens[start]!; end < lines.length && used + tokens[end]! <= stockSettings.chunkTokens; end++) {
      used += tokens[end]!;
    }
    if (end < lines.length) {
      const half = Math.ceil((start + end) / 2);
      const later = lines.slice(half, end + 1);
      const breaks = [/^#{1,6} /, /^\s*$/].map((pattern) => later.findLastIndex((line) => pattern.test(line)));
      end = half + (breaks.find((at) => at >= 0) ?? end - half);
    }
    const text = lines.slice(start, end).join('\n').trim();
    if (text) chunks.push({ path, startLine: start + 1, endLine: end, text });
  }
  return chunks;
}

async function embedAll(texts: string[], { embed }: IndexTools, cache: string): Promise<Float32Array> {
  const file = join(cache, `vectors-${fingerprint(stockSettings.embedder, stockSettings.embedderType, texts)}.f32`);
  if (!existsSync(file)) {
    const vectors = new Float32Array(texts.length * width);
    for (const [id, text] of texts.entries()) vectors.set(await embed(text), id * width);
    writeFileSync(`${file}.${process.pid}`, vectors);
    renameSync(`${file}.${process.pid}`, file);
  }
  return new Float32Array(new Uint8Array(readFileSync(file)).buffer);
}

function nearest(vectors: Float32Array, query: Float32Array): number[] {
  const scores = new Float32Array(vectors.length / width);
  for (let id = 0; id < scores.length; id++) {
    let sum = 0;
    for (let i = 0; i < width; i++) sum += vectors[id * width + i]! * query[i]!;
    scores[id] = sum;
  }
  return [...scores.keys()].sort((a, b) => scores[b]! - scores[a]!).slice(0, stockSettings.candidates);
}
