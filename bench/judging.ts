/** Writes samples for a model to judge, and scores its verdicts. Usage: judging.ts export RESULTS DIR | score DIR */
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJsonLines } from '../models/data/jsonLines.ts';
import { footnoteText, stockText, type QuestionRecord } from './quality.ts';
import { share } from './scoring.ts';
import { formatShare, systemNames, table } from './tables.ts';

const answersPerSystem = 50;
const citationsJudged = 100;

const instructions = `Judge each line of answers.jsonl and citations.jsonl. Do not open key.json.
Write one line for each to verdicts.jsonl:

- for an answer, {"id", "complete", "false"}: it gives all that the question asks for; any sentence of it is false or
  invented. "evidence" holds lines known to answer the question, and is empty when the workspace holds no answer.
- for a citation, {"id", "supports"}: the cited lines support the sentence. Where "alongside" lists more lines cited for
  that sentence, it is enough that these support their part of it.
`;

interface Verdict {
  id: string;
  complete?: boolean;
  false?: boolean;
  supports?: boolean;
}

function exportSamples(resultsFile: string, folder: string): void {
  const { records, folders } = JSON.parse(readFileSync(resultsFile, 'utf8')) as {
    records: QuestionRecord[];
    folders: Record<string, string>;
  };
  const sample = (system: string, textOf: (record: QuestionRecord) => string | undefined) => {
    const given = records.map((record) => ({ system, labelled: record.labelled, answer: textOf(record) }));
    return shuffled(given.filter(({ answer }) => answer !== undefined)).slice(0, answersPerSystem);
  };
  const answers = shuffled([
    ...sample(systemNames.footnote, ({ footnote }) => footnoteText(footnote?.reply)),
    ...sample(systemNames.stock, ({ stock, labelled }) => stockText(stock?.reply, labelled)),
  ]).map((entry, index) => ({ ...entry, id: `answer-${index + 1}` }));
  const blind = answers.map(({ id, answer, labelled: { workspace, history, question, evidence } }) => ({
    id,
    workspace,
    history,
    question,
    answer,
    evidence: evidence.map(({ path, start, end }) => ({
      path,
      text: readFileSync(join(folders[workspace]!, path), 'utf8')
        .split('\n')
        .slice(start - 1, end)
        .join('\n'),
    })),
  }));

  // A quotation cites itself, and a contradicted sentence cites what contradicts it.
  const citations = records.flatMap(({ labelled: { question }, footnote }) =>
    (footnote?.reply?.quoted ? [] : (footnote?.reply?.sentences ?? []))
      .filter(({ verdict }) => verdict === 'supported')
      .flatMap(({ text: sentence, citations }) =>
        citations.map(({ path, text }) => {
          const alongside = citations.map((other) => other.text).filter((other) => other !== text);
          return { question, sentence, path, text, alongside };
        }),
      ),
  );
  const cited = shuffled(citations)
    .slice(0, citationsJudged)
    .map((entry, index) => ({ id: `citation-${index + 1}`, ...entry }));

  const write = (name: string, lines: object[]) =>
    writeFileSync(join(folder, name), lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  mkdirSync(folder, { recursive: true });
  write('answers.jsonl', blind);
  write('citations.jsonl', cited);
  write('key.json', [Object.fromEntries(answers.map(({ id, system }) => [id, system]))]);
  writeFileSync(join(folder, 'INSTRUCTIONS.md'), instructions);
}

function scoreVerdicts(folder: string): string {
  const key = JSON.parse(readFileSync(join(folder, 'key.json'), 'utf8')) as Record<string, string>;
  const verdicts = readJsonLines<Verdict>(join(folder, 'verdicts.jsonl'));
  const systems = Object.values(systemNames);
  const row = (name: string, field: 'complete' | 'false') => [
    name,
    ...systems.map((system) =>
      formatShare(
        share(
          verdicts.filter(({ id }) => key[id] === system),
          (verdict) => verdict[field] === true,
        ),
      ),
    ),
  ];
  const cited = share(
    verdicts.filter(({ id }) => id.startsWith('citation')),
    ({ supports }) => supports === true,
  );
  return table(
    ['Model-judged', ...systems],
    [row('complete', 'complete'), row('has a false sentence', 'false'), ['cited', formatShare(cited), '-']],
  );
}

/** The same order on every run. */
function shuffled<Item>(items: Item[]): Item[] {
  const hash = (item: Item) => createHash('sha256').update(JSON.stringify(item)).digest('hex');
  return items
    .map((item) => ({ item, rank: hash(item) }))
    .sort((a, b) => a.rank.localeCompare(b.rank))
    .map(({ item }) => item);
}

const [command, first, second] = process.argv.slice(2);
if (command === 'export' && first && second) exportSamples(first, second);
else if (command === 'score' && first) console.log(scoreVerdicts(first));
else throw new Error('Usage: npm run bench:judging -- export RESULTS.json FOLDER, or score FOLDER');
