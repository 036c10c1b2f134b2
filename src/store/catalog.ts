/** The files and passages of an index: reading and replacing them. */
import type { Passage } from '../documents/passage.ts';
import type { FileName } from '../protocol/engine.ts';
import type { PassageClass } from '../protocol/places.ts';
import type { IndexReport } from '../protocol/status.ts';
import type { Database } from './database.ts';
import { damaged } from './failures.ts';
import type { Hit, StoredPassage } from './reader.ts';
import { inputKey, termsOf, type FileRecord, type FileState, type Terms } from './records.ts';
import { fileIdOf, passageIdRange } from './schema.ts';

export interface StoredFile extends FileState {
  id: number;
}

export interface Totals {
  files: number;
  passages: number;
  skippedFiles: number;
}

interface PassageRow {
  id: number;
  input: string;
  class: PassageClass;
  details: string;
  text: string;
}

const fileColumns = 'id, root, path, stamp, readAt, hash, reason';

export class Catalog {
  readonly database: Database;
  private readonly memos = new Map<string, unknown>();
  private memoVersion?: number;

  constructor(database: Database) {
    this.database = database;
  }

  /** Keeps a result until any process changes the index. */
  memo<Value>(key: string, compute: () => Value): Value {
    const version = this.database.value('PRAGMA data_version');
    if (version !== this.memoVersion || this.memos.size > 5000) this.memos.clear();
    this.memoVersion = version;
    if (!this.memos.has(key)) this.memos.set(key, compute());
    return this.memos.get(key) as Value;
  }

  file({ root, path }: FileName): StoredFile | undefined {
    return this.database.one(`SELECT ${fileColumns} FROM files WHERE root = ? AND path = ?`, root, path);
  }

  /** The entries at or under a path; "" is the root. */
  filesUnder<Row = StoredFile>({ root, path }: FileName, columns = fileColumns): Row[] {
    const select = `SELECT ${columns} FROM files WHERE root = ?`;
    if (!path) return this.database.all(select, root);
    // "0" follows "/".
    const sql = `${select} AND path = ? UNION ALL ${select} AND path >= ? AND path < ?`;
    return this.database.all(sql, root, path, root, `${path}/`, `${path}0`);
  }

  totals(): Totals {
    const sql =
      'SELECT count(*) - count(reason) AS files, total(passages) AS passages, count(reason) AS skippedFiles FROM files';
    return this.memo('totals', () => ({ ...this.database.one<Totals>(sql)! }));
  }

  skipped(): IndexReport['skipped'] {
    const sql = 'SELECT root, path, reason FROM files WHERE reason IS NOT NULL ORDER BY root, path';
    return this.database.all<IndexReport['skipped'][number]>(sql).map((row) => ({ ...row }));
  }

  passage(id: number): StoredPassage | undefined {
    const row = this.database.one<PassageRow>('SELECT * FROM passages WHERE id = ?', id);
    const file = row && this.nameOf(fileIdOf(id));
    return file && passageFrom(row, file);
  }

  passagesOf(file: StoredFile): StoredPassage[] {
    const rows = this.database.all<PassageRow>(
      'SELECT * FROM passages WHERE id BETWEEN ? AND ?',
      ...passageIdRange(file.id),
    );
    return rows.map((row) => passageFrom(row, file));
  }

  passageIds({ root, path }: FileName): number[] {
    const sql = 'SELECT id, passages FROM files WHERE root = ? AND path = ?';
    const file = this.database.one<{ id: number; passages: number }>(sql, root, path);
    return file ? Array.from({ length: file.passages }, (_, at) => passageIdRange(file.id)[0] + at) : [];
  }

  passageCountAfter(passageId: number): number {
    return this.database.value('SELECT total(passages) FROM files WHERE id > ?', fileIdOf(passageId))!;
  }

  /** Ties go by place and not by id, so that the order in which files were indexed does not show. */
  best(hits: Hit[], limit: number): Hit[] {
    const places = new Map<number, string>();
    const placeOf = (id: number): string => {
      if (!places.has(id)) places.set(id, Object.values(this.nameOf(fileIdOf(id)) ?? {}).join('\0'));
      return places.get(id)!;
    };
    const byPlace = (a: number, b: number): number =>
      placeOf(a) === placeOf(b) ? a - b : placeOf(a) < placeOf(b) ? -1 : 1;
    const sorted = hits.sort((a, b) => b.score - a.score || byPlace(a.id, b.id));
    return sorted.slice(0, limit).map(({ id, score }) => ({ id, score }));
  }

  /** Replaces whatever is stored for these files, and removes those with these ids, all or nothing. */
  write(records: FileRecord[], removedIds: number[] = []): void {
    if (records.length + removedIds.length === 0) return;
    const { database } = this;
    this.memos.clear();
    database.transaction(() => {
      const oldIds = [...removedIds, ...records.flatMap((record) => this.file(record)?.id ?? [])];
      const removed = oldIds.sort((a, b) => a - b).flatMap((id) => this.remove(id));
      const added = records.flatMap((record) => this.insert(record));
      // FTS5 writes a new segment whenever ids stop rising, so its rows go in two sorted runs.
      for (const row of removed) this.writeTerms('delete', row);
      for (const row of added) this.writeTerms(null, row);
    });
  }

  /** For files that were touched, but hold the same bytes. */
  restamp(files: Pick<StoredFile, 'id' | 'stamp' | 'readAt'>[]): void {
    if (files.length === 0) return;
    this.database.transaction(() => {
      for (const { id, stamp, readAt } of files) {
        this.database.run('UPDATE files SET stamp = ?, readAt = ? WHERE id = ?', stamp, readAt, id);
      }
    });
  }

  private nameOf(fileId: number): FileName | undefined {
    return this.database.one('SELECT root, path FROM files WHERE id = ?', fileId);
  }

  private remove(fileId: number): { id: number; terms: Terms }[] {
    const file = this.database.one<StoredFile>(`SELECT ${fileColumns} FROM files WHERE id = ?`, fileId);
    if (!file) return [];
    const passages = this.passagesOf(file);
    this.database.run('DELETE FROM passages WHERE id BETWEEN ? AND ?', ...passageIdRange(fileId));
    this.database.run('DELETE FROM files WHERE id = ?', fileId);
    return passages.map((passage) => ({ id: passage.id, terms: termsOf(file.path, passage) }));
  }

  private insert({
    root,
    path,
    stamp,
    readAt,
    hash,
    reason,
    declares,
    passages,
  }: FileRecord): { id: number; terms: Terms }[] {
    const values = [root, path, stamp, readAt, hash, reason, declares ?? null, passages.length];
    const [firstId] = passageIdRange(
      this.database.run('INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)', ...values),
    );
    return passages.map(({ terms, input, class: passageClass, text, ...details }, index) => {
      const id = firstId + index;
      this.database.run(
        'INSERT INTO passages VALUES (?, ?, ?, ?, ?)',
        id,
        input,
        passageClass,
        JSON.stringify(details),
        text,
      );
      return { id, terms };
    });
  }

  private writeTerms(command: 'delete' | null, { id, terms }: { id: number; terms: Terms }): void {
    const { database } = this;
    // A number is bound as a float, which FTS5 does not take for a row id.
    const row = [command, BigInt(id)];
    const { path, trail, text, wholes, symbols } = terms;
    database.run(
      'INSERT INTO keywords (keywords, rowid, path, trail, text, wholes) VALUES (?, ?, ?, ?, ?, ?)',
      ...row,
      path,
      trail,
      text,
      wholes,
    );
    database.run('INSERT INTO spellings (spellings, rowid, text) VALUES (?, ?, ?)', ...row, text);
    if (symbols)
      database.run('INSERT INTO definitions (definitions, rowid, symbols) VALUES (?, ?, ?)', ...row, symbols);
  }
}

/** SQLite does not notice damage inside a value, but the input's hash does. */
function passageFrom({ id, input, details, ...row }: PassageRow, { root, path }: FileName): StoredPassage {
  try {
    const passage = { id, root, path, ...(JSON.parse(details) as Passage), ...row };
    if (inputKey(path, passage) === input) return passage;
  } catch (error) {
    throw damaged(error);
  }
  throw damaged();
}
