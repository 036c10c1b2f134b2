/** One workspace's index on disk, open in this process. */
import type { FileName } from '../protocol/engine.ts';
import type { Scope } from '../protocol/places.ts';
import { Catalog } from './catalog.ts';
import { Database } from './database.ts';
import { graphBytes } from './graphFile.ts';
import { KeywordSearch } from './keywordSearch.ts';
import { indexFolder } from './layout.ts';
import type { Hit, IndexReader, StoredPassage } from './reader.ts';
import { fileIdOf, indexSchema } from './schema.ts';
import { packageFinder, packageNames, select, type Selection } from './scopes.ts';
import { VectorLinks } from './vectorLinks.ts';
import { VectorSearch } from './vectorSearch.ts';

const passagesPerReadme = 3;

export class IndexStore implements IndexReader {
  readonly database: Database;
  readonly catalog: Catalog;
  /** Absent without an encoder. */
  vectors?: { links: VectorLinks; search: VectorSearch };
  /** Ids of files that are known to be out of date and could not be replaced. Their passages are not given out. */
  readonly hiddenFiles = new Set<number>();
  private readonly home: string;
  private readonly roots: string[];
  private readonly isExcluded: (file: FileName) => boolean;
  private readonly keywords: KeywordSearch;

  /** The passages of files that `isExcluded` names are not given out. */
  constructor(home: string, roots: string[], isExcluded: (file: FileName) => boolean = () => false) {
    this.isExcluded = isExcluded;
    this.home = home;
    this.roots = roots;
    this.database = Database.open(indexFolder(home, roots), indexSchema);
    this.catalog = new Catalog(this.database);
    this.keywords = new KeywordSearch(this.catalog);
  }

  useEncoder(fingerprint: string | undefined): void {
    this.vectors?.links.store.close();
    this.vectors = undefined;
    if (fingerprint === undefined) return;
    const links = new VectorLinks(this.catalog, this.home, fingerprint);
    this.vectors = { links, search: new VectorSearch(this.catalog, links) };
  }

  /** On disk, with its share of the vector store. */
  bytes(): number {
    return this.database.bytes() + graphBytes(this.database) + (this.vectors?.links.bytes() ?? 0);
  }

  close(): void {
    this.useEncoder(undefined);
    this.database.close();
  }

  searchWords(words: string[], limit: number, scope?: Scope): Hit[] {
    return this.keywords.words(words, limit, this.select(scope));
  }

  searchPhrase(phrase: string, limit: number, scope?: Scope): Hit[] {
    return this.keywords.phrase(phrase, limit, this.select(scope));
  }

  searchVector(vector: Float32Array, limit: number, scope?: Scope): Hit[] {
    return this.vectors?.search.search(vector, limit, this.select(scope)) ?? [];
  }

  definitions(name: string, limit: number, scope?: Scope): number[] {
    return this.keywords.definitions(name, limit, this.select(scope));
  }

  passages(ids: number[]): StoredPassage[] {
    return this.shown(ids.flatMap((id) => this.catalog.passage(id) ?? []));
  }

  passagesOfFile(root: string, path: string): StoredPassage[] {
    const file = this.catalog.file({ root, path });
    return file ? this.shown(this.catalog.passagesOf(file)) : [];
  }

  readmes(limit: number): StoredPassage[] {
    const sql = `SELECT root, path FROM files WHERE passages > 0 AND path LIKE '%readme%'
      ORDER BY length(path) - length(replace(path, '/', '')), length(path), path, root`;
    const files = this.catalog.memo('readmes', () =>
      this.database.all<FileName>(sql).filter(({ path }) => /(^|\/)readme(\.[^/]*)?$/i.test(path)),
    );
    const ids = files.slice(0, limit).flatMap((file) => this.catalog.passageIds(file).slice(0, passagesPerReadme));
    return this.passages(ids).slice(0, limit);
  }

  vectorOf(id: number): Float32Array | undefined {
    const linked = this.vectors?.links.inputsBetween(id, id)[0];
    return linked && this.vectors?.links.vector(linked.input);
  }

  passageFrequency(word: string): number {
    return this.keywords.frequency(word);
  }

  vocabulary(initial: string): ReturnType<IndexReader['vocabulary']> {
    return this.keywords.vocabulary(initial);
  }

  passageCount(): number {
    return this.catalog.totals().passages;
  }

  packages(): string[] {
    return packageNames(this.catalog);
  }

  packageOf(root: string, path: string): string | undefined {
    return packageFinder(this.catalog)({ root, path });
  }

  private select(scope?: Scope): Selection | undefined {
    return select(this.catalog, this.roots, scope);
  }

  private shown(passages: StoredPassage[]): StoredPassage[] {
    const packageOf = packageFinder(this.catalog);
    return passages
      .filter((passage) => !this.hiddenFiles.has(fileIdOf(passage.id)) && !this.isExcluded(passage))
      .map((passage) => {
        const name = packageOf(passage);
        return name === undefined ? passage : { ...passage, package: name };
      });
  }
}
