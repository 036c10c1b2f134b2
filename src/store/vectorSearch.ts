/** Search by vector: through the graph, and exactly over what the graph lacks or a narrow scope holds. */
import { dot } from '../inference/heads.ts';
import type { Catalog } from './catalog.ts';
import { Graph } from './graph.ts';
import { loadGraph, saveGraph } from './graphFile.ts';
import type { Hit } from './reader.ts';
import { fileIdOf, passageIdRange } from './schema.ts';
import type { Selection } from './scopes.ts';
import type { VectorLinks } from './vectorLinks.ts';

/** The graph is built anew when it is this many times larger than it needs to be. */
const maxBloat = 1.25;
/** Adding this many points again at the next start is quicker than writing a large graph after every edit. */
const maxUnsaved = 500;

export class VectorSearch {
  private readonly catalog: Catalog;
  private readonly links: VectorLinks;
  private graph?: Graph;
  private isLoaded = false;
  private savedSize = 0;

  constructor(catalog: Catalog, links: VectorLinks) {
    this.catalog = catalog;
    this.links = links;
  }

  search(vector: Float32Array, limit: number, selection?: Selection): Hit[] {
    if (limit < 1) return [];
    const graph = this.load();
    const share = selection ? selection.passages / this.catalog.totals().passages : 1;
    const firstCount = Math.ceil((1.5 * limit) / share);
    if (selection && selection.passages <= 2 * firstCount) return this.searchExactly(vector, limit, selection);

    const recent = this.links.pointsAfter(graph?.lastLabel ?? 0, -1).flatMap(({ label, input }) => {
      const other = this.links.vector(input);
      return other ? { label, score: dot(vector, other) } : [];
    });
    // Points outside the scope or without a passage are dropped, so ask for more until enough are left.
    for (let count = firstCount; ; count *= 4) {
      if (selection && selection.passages <= count) return this.searchExactly(vector, limit, selection);
      const found = graph?.nearest(vector, count) ?? [];
      const floor = found.length < count ? -Infinity : found.at(-1)!.score;
      const hits: Hit[] = [];
      for (const { label } of [...found, ...recent]
        .filter(({ score }) => score >= floor)
        .sort((a, b) => b.score - a.score)) {
        const passages = this.links.passagesAt(label).filter(({ id }) => selection?.fileIds.has(fileIdOf(id)) ?? true);
        // Scored from the stored vector, so that a passage's score is the same however it was found.
        const stored = passages[0] && this.links.vector(passages[0].input);
        if (!stored) continue;
        const score = dot(vector, stored);
        for (const { id } of passages) hits.push({ id, score });
        if (hits.length >= limit) break;
      }
      if (hits.length >= limit || floor === -Infinity) return this.catalog.best(hits, limit);
    }
  }

  searchExactly(vector: Float32Array, limit: number, selection?: Selection): Hit[] {
    const ranges = selection ? Array.from(selection.fileIds, passageIdRange) : [[0, Number.MAX_SAFE_INTEGER] as const];
    const hits = ranges.flatMap(([first, last]) =>
      this.links.inputsBetween(first, last).flatMap(({ id, input }) => {
        const other = this.links.vector(input);
        return other ? { id, score: dot(vector, other) } : [];
      }),
    );
    return this.catalog.best(hits, limit);
  }

  /** Adds the points that the graph lacks, yielding after each. `isFinal`: no more are expected soon. */
  *updateGraph(isFinal: boolean): Generator<void> {
    const old = this.load();
    // The old graph goes on serving searches while a smaller one is built.
    const isBloated = isFinal && old !== undefined && old.size > maxBloat * this.links.pointCount();
    let graph = isBloated ? undefined : old;
    for (let after = graph?.lastLabel ?? 0, points; (points = this.links.pointsAfter(after, 256)).length > 0;) {
      for (const { label, input } of points) {
        after = label;
        const vector = this.links.vector(input);
        if (!vector) continue;
        graph ??= new Graph(vector.length);
        if (!isBloated) this.graph = graph;
        if (label > graph.lastLabel) graph.add(label, vector);
        yield;
      }
    }
    this.graph = graph;
    if (isBloated) this.savedSize = 0;
    if (!graph) return;
    const tolerated = isFinal ? Math.min(maxUnsaved, graph.size / 20) : Math.max(10 * maxUnsaved, graph.size / 10);
    if (graph.size - this.savedSize > tolerated) {
      saveGraph(this.catalog.database, this.links.encoder, graph);
      this.savedSize = graph.size;
    }
  }

  private load(): Graph | undefined {
    if (!this.isLoaded) {
      this.graph = loadGraph(this.catalog.database, this.links.encoder);
      this.savedSize = this.graph?.size ?? 0;
      this.isLoaded = true;
    }
    return this.graph;
  }
}
