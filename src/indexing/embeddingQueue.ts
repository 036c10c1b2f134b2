/** The passages that have no vector yet: those of open files first, then prose, then code, and tests last. */
import type { FileName } from '../protocol/engine.ts';
import type { PassageClass } from '../protocol/places.ts';
import type { Catalog } from '../store/catalog.ts';
import { encoderText } from '../store/records.ts';
import type { VectorLinks } from '../store/vectorLinks.ts';

export interface EncoderInput {
  input: string;
  class: PassageClass;
  text: string;
}

const urgency: Record<PassageClass, number> = {
  docs: 1,
  policy: 2,
  example: 2,
  source: 3,
  config: 3,
  changelog: 4,
  test: 5,
};

export class EmbeddingQueue {
  private readonly catalog: Catalog;
  private readonly links: VectorLinks;
  /** Passage ids by urgency. The first is for open files. */
  private readonly levels = Array.from({ length: 6 }, () => new Set<number>());
  private lastSeenId = 0;

  constructor(catalog: Catalog, links: VectorLinks) {
    this.catalog = catalog;
    this.links = links;
  }

  get size(): number {
    return this.levels.reduce((sum, { size }) => sum + size, 0);
  }

  /** Takes in the passages stored since the last call, by any process. Yields after each page of them. */
  *discover(): Generator<void> {
    for (let page; (page = this.links.passagesAfter(this.lastSeenId)).length > 0;) {
      for (const passage of page) if (!passage.linked) this.levels[urgency[passage.class] ?? 1]!.add(passage.id);
      this.lastSeenId = page.at(-1)!.id;
      yield;
    }
  }

  /** About how many passages `discover` would take in, at a small part of its cost. */
  undiscovered(): number {
    if (this.lastSeenId > 0) return this.catalog.passageCountAfter(this.lastSeenId);
    return this.links.unembeddedCount();
  }

  /** The next `discover` looks at every passage again. */
  reset(): void {
    this.lastSeenId = 0;
    for (const level of this.levels) level.clear();
  }

  promote(files: FileName[]): void {
    for (const id of files.flatMap((file) => this.catalog.passageIds(file))) {
      if (this.levels.some((level) => level.delete(id))) this.levels[0]!.add(id);
    }
  }

  /** Drops the first passages while they are gone, or another process has embedded them. Yields after each. */
  *dropFinished(): Generator<void> {
    for (const level of this.levels) {
      for (const id of level) {
        if (this.links.missingInput(id)) break;
        level.delete(id);
        yield;
      }
    }
  }

  /** Takes up to `count` passages out, and gives the distinct inputs of those that still need a vector. */
  take(count: number): EncoderInput[] {
    const inputs = new Map<string, EncoderInput>();
    for (const level of this.levels) {
      for (const id of level) {
        if (count-- <= 0) break;
        level.delete(id);
        const input = this.links.missingInput(id);
        const passage = input && this.catalog.passage(id);
        if (passage) inputs.set(input, { input, class: passage.class, text: encoderText(passage.path, passage) });
      }
    }
    return [...inputs.values()];
  }
}
