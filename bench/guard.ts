/** `npm run bench:guard`: the verifier and abstention on packages and public sets that they never saw. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { program } from 'commander';
import { readJsonLines } from '../models/data/jsonLines.ts';
import type { ReadingRow } from '../models/data/publicSets.ts';
import { defaultHome } from '../src/client/home.ts';
import { defaultSettings } from '../src/protocol/settings.ts';
import { openFootnote } from './footnote.ts';
import { cacheFolder, loadQuestions, spread } from './questionSets.ts';
import { share, type LabelledQuestion } from './scoring.ts';
import { formatNumber, formatShare, table } from './tables.ts';

interface Support {
  source: string;
  claim: string;
  label: string;
}

interface Turn {
  text: string;
  history?: { role: string; text: string }[];
  answerability: string;
  split: string;
  category: string;
}

const flags = program
  .name('npm run bench:guard --')
  .requiredOption('--public <folder>', 'public data sets')
  .option('--workspaces <folder>', 'where packages are unpacked', join(cacheFolder, 'workspaces'))
  .option('--claims <count>', 'of each label, from each set', Number, 150)
  .option('--questions <count>', 'answerable, and as many unanswerable, from each set', Number, 40)
  .parse()
  .opts<{ public: string; workspaces: string; claims: number; questions: number }>();

const contextLines = 6;
const rowsOf = <Row>(set: string, file = 'test'): Row[] =>
  readJsonLines<Row>(join(flags.public, set, `${file}.jsonl.gz`));

const squad = rowsOf<ReadingRow>('squad2');
const engine = await openFootnote(
  workspaceOf('squad2', [...new Set(squad.map(({ title, context }) => `# ${title}\n\n${context}`))]),
  defaultSettings,
);
const claims: Record<string, Support[]> = {
  'technical edits': await technicalEdits(),
  'ragtruth sentences': rowsOf<Support & { sentences: { text: string; label: string }[] }>('ragtruth').flatMap(
    ({ source, sentences }) => sentences.map(({ text, label }) => ({ source, claim: text, label })),
  ),
  wice: rowsOf('wice'),
  'mtrag-support': rowsOf('mtrag-support'),
};
const verified: string[][] = [];
for (const [name, rows] of Object.entries(claims)) {
  const judge = async ({ claim, source }: Support): Promise<boolean> =>
    (await engine.request('verify', { text: claim, source })).sentences.every(({ verdict }) => verdict === 'supported');
  verified.push([
    name,
    ...(await balanced(
      rows.filter(({ claim }) => claim.trim()),
      ({ label }) => label === 'supported',
      judge,
      flags.claims,
    )),
  ]);
}
console.log(`${table(['Verifier', 'supported, passed', 'others, caught', 'balanced accuracy'], verified)}\n`);

const answers = async (question: string, history: string[] = []): Promise<boolean> =>
  (await engine.request('ask', { question, history })).outcome === 'answered';
const abstained = [
  [
    'squad2',
    ...(await balanced(
      squad,
      ({ answerable }) => answerable,
      ({ question }) => answers(question),
      flags.questions,
    )),
  ],
];
// Its documentation category is the one like a workspace.
const isDocumentation = ({ category }: { category: string }): boolean => category === 'cloud';
const documents = rowsOf<{ text: string; category: string }>('mtrag', 'corpus').filter(isDocumentation);
await engine.configure({
  roots: [
    workspaceOf(
      'mtrag',
      documents.map(({ text }) => text),
    ),
  ],
  home: defaultHome(),
  settings: defaultSettings,
});
await engine.request('syncIndex', { until: 'complete' });
const turns = rowsOf<Turn>('mtrag', 'queries').filter(
  (turn) => turn.split === 'test' && isDocumentation(turn) && turn.answerability.endsWith('answerable'),
);
const askTurn = ({ text, history = [] }: Turn): Promise<boolean> =>
  answers(
    text,
    history.filter(({ role }) => role === 'user').map((turn) => turn.text),
  );
abstained.push([
  'mtrag',
  ...(await balanced(turns, ({ answerability }) => answerability === 'answerable', askTurn, flags.questions)),
]);
console.log(table(['Abstention', 'answerable, answered', 'others, declined', 'balanced accuracy'], abstained));
await engine.dispose();

async function balanced<Row>(
  rows: Row[],
  isYes: (row: Row) => boolean,
  judge: (row: Row) => Promise<boolean>,
  count: number,
): Promise<string[]> {
  const shares = [];
  for (const truth of [true, false]) {
    const outcomes: boolean[] = [];
    for (const row of spread(
      rows.filter((each) => isYes(each) === truth),
      count,
    ))
      outcomes.push((await judge(row)) === truth);
    shares.push(share(outcomes, Boolean));
  }
  return [...shares.map(formatShare), formatNumber((shares[0]!.value + shares[1]!.value) / 2, '', 2)];
}

/** The test split's right answers and their minimal edits, against the evidence and the lines around it. */
async function technicalEdits(): Promise<Support[]> {
  return (await loadQuestions('test', resolve(flags.workspaces))).flatMap(({ folder, questions }) =>
    questions.flatMap(({ evidence: [span], right, wrong }: LabelledQuestion & { right?: string; wrong?: string }) => {
      if (!span || !right || !wrong) return [];
      const lines = readFileSync(join(folder, span.path), 'utf8').split('\n');
      const source = lines.slice(Math.max(0, span.start - 1 - contextLines), span.end + contextLines).join('\n');
      return [
        { source, claim: right, label: 'supported' },
        { source, claim: wrong, label: 'contradicted' },
      ];
    }),
  );
}

function workspaceOf(name: string, texts: string[]): string {
  const folder = join(cacheFolder, name);
  mkdirSync(folder, { recursive: true });
  for (const [index, text] of texts.entries()) writeFileSync(join(folder, `${index}.md`), text);
  return folder;
}
