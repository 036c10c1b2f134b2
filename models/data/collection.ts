/** Passages and the questions asked of them: one package, or one public set. */
import { join } from 'node:path';
import { isHit, type LabelledQuestion } from '../../bench/scoring.ts';
import { openGate } from '../../src/documents/gate.ts';
import { passagesOfFile } from '../../src/documents/read.ts';
import type { Unit } from '../../src/retrieval/units.ts';
import type { StoredPassage } from '../../src/store/reader.ts';
import { readJsonLines } from './jsonLines.ts';
import { fetchPackage, trainingPackages, type Split } from './packages.ts';

export interface TrainingQuestion extends LabelledQuestion {
  split: Split;
  /** Places among the collection's passages. */
  positives: number[];
  /** Passages that may answer too, and so are no negatives. */
  excluded: number[];
  /** Of an unanswerable question: the passages that look as if they answered it. */
  nearMisses: number[];
  right?: string;
  wrong?: string;
  /** Other wordings that a public set supplies, by name. */
  variants?: Record<string, string>;
}

export interface Collection {
  name: string;
  passages: (StoredPassage & { category?: number })[];
  questions: TrainingQuestion[];
}

type Row = LabelledQuestion & { nearMiss?: LabelledQuestion['evidence']; right?: string; wrong?: string };

/** An answer's key found in more passages than this is an ordinary word, not a sign that they answer. */
const maxKeyHolders = 12;

export async function packageCollections(parent: string): Promise<Collection[]> {
  const collections: Collection[] = [];
  for (const pinned of trainingPackages) {
    const root = await fetchPackage(pinned, parent);
    const passages: StoredPassage[] = [];
    for (const { path, reason } of openGate(root).list()) {
      for (const passage of reason ? [] : await passagesOfFile(root, path))
        passages.push({ ...passage, root, path, id: passages.length });
    }
    const lowerCase = passages.map(({ text }) => text.toLowerCase());
    const at = (evidence: Row['evidence']): number[] =>
      passages.filter((passage) => isHit(passage, { evidence })).map(({ id }) => id);
    const questions = readJsonLines<Row>(join(import.meta.dirname, 'questions', `${pinned.id}.jsonl`)).map(
      (row): TrainingQuestion => {
        const keys = row.answers.map((key) => key.toLowerCase());
        const holdsKey = (id: number): boolean => keys.some((key) => lowerCase[id]!.includes(key));
        const holders = passages.map(({ id }) => id).filter(holdsKey);
        const touched = at(row.evidence);
        // A span across two passages counts for the one with the answer in it.
        const positives = touched.some(holdsKey) ? touched.filter(holdsKey) : touched;
        const excluded = [...touched, ...(holders.length <= maxKeyHolders ? holders : [])];
        return { ...row, split: pinned.split, positives, excluded, nearMisses: at(row.nearMiss ?? []) };
      },
    );
    collections.push({
      name: pinned.id,
      passages,
      questions: questions.filter((q) => q.positives.length > 0 || q.evidence.length === 0),
    });
  }
  return collections;
}

/** Other questions may have a history too, after a change of topic. */
export function earlierTurns({ kind, history }: LabelledQuestion): string[] {
  return kind === 'follow-up' || kind === 'unanswerable' ? history : [];
}

/** 1 for a unit of the evidence that holds the answer, and less for the rest of the evidence. */
export function unitLabels({ evidence, answers }: LabelledQuestion, path: string, units: Unit[]): number[] {
  const inEvidence = units.map((unit) =>
    evidence.some((span) => span.path === path && span.start <= unit.endLine && unit.startLine <= span.end),
  );
  const holdsKey = units.map(
    ({ text }, at) => inEvidence[at] && answers.some((key) => text.toLowerCase().includes(key.toLowerCase())),
  );
  return inEvidence.map((inside, at) => (holdsKey[at] ? 1 : !inside ? 0 : holdsKey.includes(true) ? 0.4 : 0.8));
}
