/**
 * A SQLite database that several processes share. It lives in a numbered folder, and is replaced by starting the next
 * number: a file that another process has open cannot safely be deleted and made again.
 */
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';
import { FootnoteError } from '../protocol/errors.ts';
import { isBusy, isDamage } from './failures.ts';

const busyTimeoutMs = 20_000;
const fileName = 'data.sqlite';

export class Database {
  /** This generation's folder. Files put in it go when the database does. */
  readonly folder: string;
  readonly file: string;
  readonly connection: DatabaseSync;
  private readonly nextFolder: string;
  private readonly statements = new Map<string, StatementSync>();

  /** Starts afresh if what is there cannot be opened. */
  static open(parent: string, schema: string): Database {
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    const existing = readdirSync(parent).filter((name) => /^\d+$/.test(name));
    let generation = Math.max(1, ...existing.map(Number));
    for (let attempt = 0; ; attempt++) {
      try {
        const database = new Database(parent, generation, schema);
        for (const name of existing) if (Number(name) < generation) removeIfUnused(join(parent, name));
        return database;
      } catch (error) {
        // Turning WAL on does not wait for another process that is doing the same.
        if (isBusy(error) && attempt < 50) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
        else if (isDamage(error) && attempt < 50) generation++;
        else throw error;
      }
    }
  }

  private constructor(parent: string, generation: number, schema: string) {
    this.folder = join(parent, String(generation));
    this.nextFolder = join(parent, String(generation + 1));
    this.file = join(this.folder, fileName);
    mkdirSync(this.folder, { recursive: true });
    this.connection = connect(this.file);
    try {
      this.connection.exec(`PRAGMA busy_timeout = ${busyTimeoutMs}`);
      const isNew = (): boolean => this.value('PRAGMA user_version') === 0;
      if (isNew())
        this.connection.exec('PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL');
      this.connection.exec(
        'PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000; PRAGMA journal_size_limit = 33554432',
      );
      if (isNew())
        this.transaction(() => isNew() && this.connection.exec(`${schema}; ${metaSchema}; PRAGMA user_version = 1`));
      this.meta('');
    } catch (error) {
      this.connection.close();
      throw error;
    }
  }

  /** False once any process has replaced or removed it. */
  isCurrent(): boolean {
    return existsSync(this.file) && !existsSync(this.nextFolder);
  }

  /** The next `open`, in any process, gives an empty database. */
  discard(): void {
    mkdirSync(this.nextFolder, { recursive: true });
  }

  /** Without the write-ahead log, which goes when the last process closes. */
  bytes(): number {
    return this.value('PRAGMA page_count')! * this.value('PRAGMA page_size')!;
  }

  close(): void {
    if (this.connection.isOpen) this.connection.close();
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.statement(sql).all(...values) as Row[];
  }

  one<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.statement(sql).get(...values) as Row | undefined;
  }

  /** The first column of the first row. */
  value<Value = number>(sql: string, ...values: SQLInputValue[]): Value | undefined {
    return Object.values(this.one<Record<string, Value>>(sql, ...values) ?? {})[0];
  }

  /** Returns the last inserted row's id. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.statement(sql).run(...values).lastInsertRowid);
  }

  transaction(work: () => unknown): void {
    this.connection.exec('BEGIN IMMEDIATE');
    try {
      work();
      this.connection.exec('COMMIT');
    } catch (error) {
      // After some failures, such as a full disk, SQLite has rolled back already.
      if (this.connection.isTransaction) this.connection.exec('ROLLBACK');
      throw error;
    }
  }

  meta(key: string): string | undefined {
    return this.value<string>('SELECT value FROM meta WHERE key = ?', key);
  }

  setMeta(key: string, value: string): void {
    this.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', key, value);
  }

  private statement(sql: string): StatementSync {
    if (!this.statements.has(sql)) this.statements.set(sql, this.connection.prepare(sql));
    return this.statements.get(sql)!;
  }
}

const metaSchema = `CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  INSERT INTO meta VALUES ('identity', hex(randomblob(8)))`;

/** Loaded on use, so that a Node without it gets a message and not a failed import. */
export function connect(file: string): DatabaseSync {
  const sqlite = process.getBuiltinModule?.('node:sqlite');
  // `backup` came in the same release as full-text search.
  if (!sqlite?.backup) {
    throw new FootnoteError(
      'unsupported',
      `Footnote needs Node 22.16 or VS Code 1.103, or later. This is Node ${process.version}.`,
    );
  }
  return new sqlite.DatabaseSync(file);
}

/** Windows refuses while another process has it open; a later call removes it then. */
export function removeIfUnused(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    return;
  }
}
