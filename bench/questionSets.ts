/** The labelled questions, and the workspaces that they are about. */
import { join } from 'node:path';
import { readJsonLines } from '../models/data/jsonLines.ts';
import { fetchPackage, trainingPackages, type PinnedPackage } from '../models/data/packages.ts';
import type { LabelledQuestion } from './scoring.ts';

export const setNames = ['benchmark', 'dev', 'test'] as const;
export type SetName = (typeof setNames)[number];

export interface WorkspaceQuestions {
  /** The unpacked package. */
  folder: string;
  questions: LabelledQuestion[];
}

export const cacheFolder = join(import.meta.dirname, '../.cache/bench');

/** With a limit, the questions are spread evenly over the set. Fetches the workspaces that `parent` lacks. */
export async function loadQuestions(set: SetName, parent: string, limit = Infinity): Promise<WorkspaceQuestions[]> {
  const questions = spread(
    set === 'benchmark' ? readQuestions('questions/questions.jsonl') : splitQuestions(set),
    limit,
  );
  const loaded: WorkspaceQuestions[] = [];
  for (const [workspace, group] of Map.groupBy(questions, (question) => question.workspace)) {
    loaded.push({ folder: await fetchPackage(pinnedPackage(workspace), parent), questions: group });
  }
  return loaded;
}

export function spread<Item>(items: Item[], count: number): Item[] {
  if (count >= items.length) return items;
  return Array.from({ length: count }, (_, i) => items[Math.floor(((i + 0.5) * items.length) / count)]!);
}

function splitQuestions(split: SetName): LabelledQuestion[] {
  return trainingPackages
    .filter((pinned) => pinned.split === split)
    .flatMap(({ id }) => readQuestions(`../models/data/questions/${id}.jsonl`));
}

/** A workspace is a training package's id, or an npm package as `name@version`. */
function pinnedPackage(workspace: string): PinnedPackage {
  const [name = '', version = ''] = workspace.split('@');
  const omit = ['node_modules', 'man', 'docs/output'];
  return trainingPackages.find(({ id }) => id === workspace) ?? { id: name, registry: 'npm', name, version, omit };
}

function readQuestions(path: string): LabelledQuestion[] {
  return readJsonLines(join(import.meta.dirname, path));
}
