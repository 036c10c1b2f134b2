/** Which passages of an index have a vector in the shared store, under one encoder. */
import type { PassageClass } from '../protocol/places.ts';
import type { Catalog } from './catalog.ts';
import type { Database } from './database.ts';
import { shortName } from './layout.ts';
import { digest } from './records.ts';
import { isUnitVector, today, VectorStore } from './vectorStore.ts';

export interface Embedding {
  input: string;
  vector: Float32Array;
}

export interface Point {
  label: number;
  input: string;
}

const pageSize = 2000;
const isLinked = 'EXISTS (SELECT 1 FROM links WHERE links.input = passages.input AND encoder = ?)';

export class VectorLinks {
  readonly encoder: string;
  readonly store: VectorStore;
  /** Rises whenever passages lose their vectors, so that those passages are looked for again. */
  losses = 0;
  private readonly catalog: Catalog;
  private readonly database: Database;
  private readonly lost = new Set<string>();

  constructor(catalog: Catalog, home: string, fingerprint: string) {
    this.catalog = catalog;
    this.database = catalog.database;
    this.encoder = shortName(fingerprint);
    this.store = new VectorStore(home, fingerprint);
  }

  /** The next page of passages after this id, each with whether it has its vector. */
  passagesAfter(id: number): { id: number; class: PassageClass; linked: number }[] {
    return this.database.all(
      `SELECT id, class, ${isLinked} AS linked FROM passages WHERE id > ? ORDER BY id LIMIT ${pageSize}`,
      this.encoder,
      id,
    );
  }

  /** The passage's input key, unless it has its vector or is gone. */
  missingInput(id: number): string | undefined {
    return this.database.value<string>(`SELECT input FROM passages WHERE id = ? AND NOT ${isLinked}`, id, this.encoder);
  }

  /** Stores new vectors and links them. Returns how many passages they serve. */
  add(embeddings: Embedding[]): number {
    if (embeddings.length === 0) return 0;
    if (!embeddings.every(({ vector }) => isUnitVector(vector)))
      throw new RangeError('The encoder gave a vector that is not of unit length.');
    this.store.put(embeddings);
    this.link(embeddings);
    return embeddings.reduce(
      (sum, { input }) => sum + this.database.value('SELECT count(*) FROM passages WHERE input = ?', input)!,
      0,
    );
  }

  /** For vectors that are in the shared store already. */
  link(embeddings: Embedding[]): void {
    if (embeddings.length === 0) return;
    const { database, encoder } = this;
    database.transaction(() => {
      for (const { input, vector } of embeddings) {
        if (database.value('SELECT 1 FROM links WHERE input = ? AND encoder = ?', input, encoder)) continue;
        const key = digest(encoder + digest(vector));
        const label =
          database.value('SELECT label FROM points WHERE digest = ?', key) ??
          database.run('INSERT INTO points VALUES (NULL, ?)', key);
        database.run('INSERT INTO links VALUES (?, ?, ?)', input, encoder, label);
      }
    });
  }

  /** For a linked input. A vector found missing is noted for `tidy`. */
  vector(input: string): Float32Array | undefined {
    const vector = this.store.get(input);
    if (!vector) this.lost.add(input);
    return vector;
  }

  /** Of the embedded passages in a range of ids. */
  inputsBetween(first: number, last: number): { id: number; input: string }[] {
    const sql =
      'SELECT id, input FROM passages CROSS JOIN links USING (input) WHERE id BETWEEN ? AND ? AND encoder = ?';
    return this.database.all(sql, first, last, this.encoder);
  }

  pointsAfter(label: number, limit: number): Point[] {
    const sql =
      'SELECT label, min(input) AS input FROM links WHERE label > ? AND encoder = ? GROUP BY label ORDER BY label LIMIT ?';
    return this.database.all(sql, label, this.encoder, limit);
  }

  /** None for a point whose text has left the workspace. It is kept a while, for the way back from another branch. */
  passagesAt(label: number): { id: number; input: string }[] {
    return this.database.all('SELECT id, input FROM links CROSS JOIN passages USING (input) WHERE label = ?', label);
  }

  /** Exact in an index small enough to count at once. */
  unembeddedCount(): number {
    const { passages } = this.catalog.totals();
    if (passages > 10 * pageSize) return Math.max(0, passages - this.pointCount());
    return this.database.value(`SELECT count(*) FROM passages WHERE NOT ${isLinked}`, this.encoder)!;
  }

  bytes(): number {
    const [first] = this.pointsAfter(0, 1);
    return this.pointCount() * ((first && this.store.get(first.input)?.byteLength) ?? 0);
  }

  hasLostVectors(): boolean {
    return this.lost.size > 0;
  }

  pointCount(): number {
    return this.database.value('SELECT count(*) FROM points')!;
  }

  /** Drops the links that lead nowhere, and once a day what is unused. It yields between short steps. */
  *tidy(): Generator<void> {
    const { database, encoder, store } = this;
    if (this.lost.size > 0) this.unlink([...this.lost].filter((input) => !store.get(input)));
    this.lost.clear();
    const state = `${today()} ${store.identity()} ${encoder}`;
    const isDue = database.meta('tidied') !== state;
    if (!isDue && this.pointCount() <= 1.5 * this.catalog.totals().passages + 100) return;
    // A process with another encoder may have dropped this one's links.
    if (isDue) this.losses++;

    const page = `SELECT DISTINCT input FROM links WHERE input > ? ORDER BY input LIMIT ${pageSize}`;
    const unused = 'encoder != ? OR NOT EXISTS (SELECT 1 FROM passages WHERE passages.input = links.input)';
    for (let after = '', last; (last = database.all<Point>(page, after).at(-1)?.input); after = last) {
      database.run(`DELETE FROM links WHERE input > ? AND input <= ? AND (${unused})`, after, last, encoder);
      const kept = database.all<Point>('SELECT input FROM links WHERE input > ? AND input <= ?', after, last);
      this.unlink(store.renew(kept.map(({ input }) => input)));
      yield;
    }
    store.collectUnused();
    database.connection.exec('PRAGMA incremental_vacuum');
    database.setMeta('tidied', state);
  }

  private unlink(inputs: string[]): void {
    if (inputs.length === 0) return;
    this.losses++;
    // By label: a point that was passed over for want of its vector must come back under a new one.
    const sql = 'DELETE FROM links WHERE label = (SELECT label FROM links WHERE input = ? AND encoder = ?)';
    this.database.transaction(() => inputs.forEach((input) => this.database.run(sql, input, this.encoder)));
  }
}
