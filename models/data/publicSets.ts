/** Public retrieval and reading sets as collections. `folder` holds one folder a set; docs/training.md has the layout. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StoredPassage } from '../../src/store/reader.ts';
import type { Collection, TrainingQuestion } from './collection.ts';
import { readJsonLines } from './jsonLines.ts';
import type { Split } from './packages.ts';

interface Row {
  _id: string;
  text: string;
  title?: string;
  category?: string;
  split: Split;
  history?: { role: string; text: string }[];
  variants?: Record<string, string>;
}

const codeSets = ['cosqa', 'so-snippets'];

export function retrievalSet(folder: string, name: string): Collection {
  const documents = readJsonLines<Row>(join(folder, name, 'corpus.jsonl.gz'));
  const places = new Map(documents.map(({ _id }, place) => [_id, place]));
  const categories = [...new Set(documents.map(({ category }) => category))].sort();
  const judgements = readdirSync(join(folder, name, 'qrels'))
    .flatMap((file) =>
      readFileSync(join(folder, name, 'qrels', file), 'utf8')
        .trim()
        .split('\n')
        .slice(1),
    )
    .map((line) => line.split('\t'))
    .filter(([, , score]) => Number(score) > 0);
  const relevant = Map.groupBy(judgements, ([query]) => query);
  return {
    name,
    passages: documents.map(({ title, text, category }, id) => ({
      ...loosePassage(id, title ?? '', text, codeSets.includes(name)),
      category: categories.indexOf(category),
    })),
    questions: readJsonLines<Row>(join(folder, name, 'queries.jsonl.gz'))
      .filter(({ _id }) => relevant.has(_id))
      .map(({ _id, text, split, history = [], variants }) => ({
        ...looseQuestion(_id, name, text, split),
        kind: history.length > 0 ? 'follow-up' : 'fact',
        // Footnote's threads pass on the asker's turns only.
        history: history.filter(({ role }) => role === 'user').map((turn) => turn.text),
        positives: relevant.get(_id)!.map(([, document]) => places.get(document!)!),
        variants,
      })),
  };
}

export interface ReadingRow {
  id: string;
  title: string;
  context: string;
  question: string;
  answers: string[];
  answerable: boolean;
}

/** SQuAD 2's unanswerable questions were written to look answerable from their paragraph. */
export function squadTraining(folder: string): Collection {
  const paragraphs = [
    ...Map.groupBy(readJsonLines<ReadingRow>(join(folder, 'squad2/train.jsonl.gz')), ({ context }) => context).values(),
  ];
  return {
    name: 'squad2',
    passages: paragraphs.map(([row], id) => loosePassage(id, row!.title.replaceAll('_', ' '), row!.context)),
    questions: paragraphs.flatMap((rows, place) =>
      rows.map(({ id, question, answerable }) => ({
        ...looseQuestion(id, 'squad2', question, 'train'),
        [answerable ? 'positives' : 'nearMisses']: [place],
      })),
    ),
  };
}

export function loosePassage(id: number, title: string, text: string, isCode = false): StoredPassage {
  const position = { id, root: '', path: title, startLine: 1, endLine: text.split('\n').length };
  return {
    ...position,
    text,
    trail: [],
    symbols: [],
    kind: isCode ? 'code' : 'prose',
    class: isCode ? 'source' : 'docs',
  };
}

export function looseQuestion(id: string, workspace: string, question: string, split: Split): TrainingQuestion {
  return {
    id,
    workspace,
    kind: 'fact',
    history: [],
    question,
    split,
    evidence: [],
    answers: [],
    positives: [],
    excluded: [],
    nearMisses: [],
  };
}
