/** One encoder's vectors, by the hash of their input. Every workspace on the machine shares them. */
import { Database } from './database.ts';
import { isDamage } from './failures.ts';
import { dayMs, keepUnusedDays, markUsed, vectorFolder } from './layout.ts';

/** The day of use is kept apart from the vector, so that renewing it does not rewrite the vectors' pages. */
const schema = `
  CREATE TABLE inputs (input TEXT PRIMARY KEY, vector INTEGER NOT NULL, usedDay INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE vectors (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
  CREATE TRIGGER unused AFTER DELETE ON inputs BEGIN DELETE FROM vectors WHERE id = old.vector; END`;

export function today(): number {
  return Math.floor(Date.now() / dayMs);
}

/** False for NaN too. hnswlib accepts NaN and zero vectors, and then returns wrong neighbours. */
export function isUnitVector(vector: Float32Array): boolean {
  let squares = 0;
  for (let at = 0; at < vector.length; at++) squares += vector[at]! * vector[at]!;
  return Math.abs(squares - 1) < 1e-3;
}

export class VectorStore {
  private readonly folder: string;
  private database: Database;

  constructor(home: string, fingerprint: string) {
    this.folder = vectorFolder(home, fingerprint);
    this.database = Database.open(this.folder, schema);
  }

  /** Changes when the store has been replaced, and so has lost its vectors. */
  identity(): string {
    if (!this.database.isCurrent()) this.reopen();
    markUsed(this.folder);
    return this.healing((database) => database.meta('identity')!);
  }

  /** Undefined if it is missing or damaged. */
  get(input: string): Float32Array | undefined {
    const sql = 'SELECT data FROM inputs JOIN vectors ON id = vector WHERE input = ?';
    const data = this.healing((database) => database.value<unknown>(sql, input));
    if (!(data instanceof Uint8Array)) return undefined;
    const vector = new Float32Array(data.buffer, data.byteOffset, data.byteLength >> 2);
    return isUnitVector(vector) ? vector : undefined;
  }

  put(entries: { input: string; vector: Float32Array }[]): void {
    this.write((database) => {
      for (const { input, vector } of entries) {
        const data = new Uint8Array(vector.buffer, vector.byteOffset, vector.byteLength);
        database.run('DELETE FROM inputs WHERE input = ?', input);
        const id = database.run('INSERT INTO vectors VALUES (NULL, ?)', data);
        database.run('INSERT INTO inputs VALUES (?, ?, ?)', input, id, today());
      }
    });
  }

  /** Keeps these from being collected, and returns those that are missing. */
  renew(inputs: string[]): string[] {
    let missing: string[] = [];
    this.write((database) => {
      missing = inputs.filter((input) => {
        const usedDay = database.value('SELECT usedDay FROM inputs WHERE input = ?', input);
        if (usedDay !== undefined && usedDay < today() - 3)
          database.run('UPDATE inputs SET usedDay = ? WHERE input = ?', today(), input);
        return usedDay === undefined;
      });
    });
    return missing;
  }

  collectUnused(): void {
    this.write((database) => {
      database.run('DELETE FROM inputs WHERE usedDay < ?', today() - keepUnusedDays);
      database.connection.exec('PRAGMA incremental_vacuum');
    });
  }

  discard(): void {
    this.database.discard();
    this.reopen();
  }

  close(): void {
    this.database.close();
  }

  private write(work: (database: Database) => void): void {
    this.healing((database) => database.transaction(() => work(database)));
  }

  private healing<Result>(work: (database: Database) => Result): Result {
    try {
      return work(this.database);
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.discard();
      return work(this.database);
    }
  }

  private reopen(): void {
    this.database.close();
    this.database = Database.open(this.folder, schema);
  }
}
