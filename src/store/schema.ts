/** The tables of a workspace's index. */

/** Raise it with any change to these tables, to splitting, to the checks of a file's contents or to `termsOf`. */
export const indexFormat = 1;

/** A passage's id is its file's id times this, plus its place in the file. Ids are never used twice. */
export const passagesPerFile = 2 ** 16;

export function fileIdOf(passageId: number): number {
  return Math.floor(passageId / passagesPerFile);
}

export function passageIdRange(fileId: number): [first: number, last: number] {
  return [fileId * passagesPerFile, (fileId + 1) * passagesPerFile - 1];
}

export const indexSchema = `
  -- Indexed files, and skipped files and folders with their reason.
  CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, root TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL,
    readAt REAL NOT NULL, hash TEXT NOT NULL, reason TEXT, declares TEXT, passages INTEGER NOT NULL,
    UNIQUE (root, path));
  CREATE INDEX manifests ON files (declares) WHERE declares IS NOT NULL;
  CREATE INDEX sizes ON files (passages, reason);

  -- "details" is the rest of the passage, as JSON.
  CREATE TABLE passages (id INTEGER PRIMARY KEY, input TEXT NOT NULL, class TEXT NOT NULL, details TEXT NOT NULL, text TEXT NOT NULL);
  CREATE INDEX passagesByInput ON passages (input);

  CREATE VIRTUAL TABLE keywords USING fts5(path, trail, text, wholes, content = '', tokenize = 'porter ascii');
  CREATE VIRTUAL TABLE spellings USING fts5(text, content = '', detail = none, columnsize = 0, tokenize = 'ascii');
  CREATE VIRTUAL TABLE definitions USING fts5(symbols, content = '', detail = none, columnsize = 0, tokenize = 'ascii');
  CREATE VIRTUAL TABLE vocabulary USING fts5vocab(spellings, row);

  -- One point for each distinct vector, because copies of a vector damage an HNSW graph. Labels are never used twice.
  CREATE TABLE points (label INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL UNIQUE);
  -- The inputs whose vectors are in the shared store.
  CREATE TABLE links (input TEXT NOT NULL, encoder TEXT NOT NULL, label INTEGER NOT NULL, PRIMARY KEY (input, encoder)) WITHOUT ROWID;
  CREATE INDEX linksByLabel ON links (label);
  CREATE TRIGGER lastLink AFTER DELETE ON links WHEN NOT EXISTS (SELECT 1 FROM links WHERE label = old.label)
    BEGIN DELETE FROM points WHERE label = old.label; END`;
