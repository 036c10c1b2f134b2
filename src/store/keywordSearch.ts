/** BM25 and the other look-ups by word. Words reach FTS5 only as quoted strings of letters and digits. */
import type { Catalog } from './catalog.ts';
import type { Hit, IndexReader } from './reader.ts';
import { symbolTerm } from './records.ts';
import { fileIdOf } from './schema.ts';
import type { Selection } from './scopes.ts';
import { splitWords } from './words.ts';

/** For the columns: path, trail, text, wholes. */
const score = '-bm25(keywords, 1.0, 2.0, 1.0, 1.0)';

/** A search's time goes with the matches that it scores, so the commonest terms are dropped past this many. */
const matchBudget = 25_000;
const maxTerms = 32;
const maxTermsConsidered = 200;
/** Rows fetched past the limit, so that ties at the limit are broken by place too. */
const tieMargin = 100;

export class KeywordSearch {
  private readonly catalog: Catalog;
  private selection?: Selection;

  constructor(catalog: Catalog) {
    this.catalog = catalog;
    catalog.database.connection.function('selected', (id) =>
      Number(this.selection?.fileIds.has(fileIdOf(id as number))),
    );
  }

  words(words: string[], limit: number, selection?: Selection): Hit[] {
    const { parts, wholes } = splitWords(words.join(' '));
    // Single characters of an unspaced script are there for one-character queries: beside their pairs they are noise.
    const terms = [...new Set([...wholes.filter((whole) => [...whole].length > 1), ...parts])].slice(
      0,
      maxTermsConsidered,
    );
    const rarestFirst = terms
      .map((term) => ({ term: `"${term}"`, matches: this.count(`"${term}"`) }))
      .filter(({ matches }) => matches > 0)
      .sort((a, b) => a.matches - b.matches);
    // Matches outside a selection are passed over without being scored, which is several times cheaper.
    const share = selection ? Math.max(0.2, selection.passages / this.catalog.totals().passages) : 1;
    let spent = 0;
    const kept = rarestFirst
      .slice(0, maxTerms)
      .filter(({ matches }, rank) => (spent += matches * share) <= matchBudget || rank < 2);
    return kept.length > 0 ? this.search(kept.map(({ term }) => term).join(' OR '), limit, selection) : [];
  }

  phrase(phrase: string, limit: number, selection?: Selection): Hit[] {
    const parts = splitWords(phrase).parts.slice(0, maxTermsConsidered);
    return parts.length > 0 ? this.search(`text: "${parts.join(' ')}"`, limit, selection) : [];
  }

  /** Tests and examples come last. */
  definitions(name: string, limit: number, selection?: Selection): number[] {
    this.selection = selection;
    const hits = this.catalog.database.all<Hit>(
      `SELECT id, class NOT IN ('test', 'example') AS score FROM passages WHERE id IN
        (SELECT rowid FROM definitions WHERE definitions MATCH ? ${selection ? 'AND selected(rowid)' : ''} LIMIT 500)`,
      `"${symbolTerm(name)}"`,
    );
    return this.catalog.best(hits, limit).map(({ id }) => id);
  }

  frequency(word: string): number {
    const { parts, wholes } = splitWords(word);
    const names = wholes.filter((whole) => [...whole].length > 1).slice(0, maxTerms);
    if (names.length > 0) return this.count(names.map((name) => `"${name}"`).join(' AND '));
    return this.count(`"${parts.slice(0, maxTerms).join(' ')}"`);
  }

  vocabulary(initial: string): ReturnType<IndexReader['vocabulary']> {
    const sql =
      "SELECT term AS word, doc AS passages FROM vocabulary WHERE term >= ? AND term < ? AND term NOT GLOB '*[0-9]*'";
    const first = initial.toLowerCase();
    return this.catalog.memo(`vocabulary ${first}`, () => this.catalog.database.all(sql, first, `${first}\u{10ffff}`));
  }

  private count(query: string): number {
    const sql = 'SELECT count(*) FROM keywords WHERE keywords MATCH ?';
    return this.catalog.memo(`count ${query}`, () => this.catalog.database.value(sql, query)!);
  }

  private search(query: string, limit: number, selection?: Selection): Hit[] {
    this.selection = selection;
    const sql = `SELECT rowid AS id, ${score} AS score FROM keywords
      WHERE keywords MATCH ? ${selection ? 'AND selected(rowid)' : ''} ORDER BY score DESC LIMIT ?`;
    return this.catalog.best(this.catalog.database.all<Hit>(sql, query, limit + tieMargin), limit);
  }
}
