/** `npm run bench:routing`: what the classifier routes, and what its token is worth to the encoder's search alone. */
import { join, resolve } from 'node:path';
import { Option, program } from 'commander';
import type { PassageClass } from '../src/protocol/places.ts';
import { classify } from '../src/retrieval/classifier.ts';
import { embedQuestion } from '../src/retrieval/routing.ts';
import { answeringClasses, classSignalsOf, openInProcess } from './inProcess.ts';
import { cacheFolder, setNames, type SetName } from './questionSets.ts';
import { hitRate, share, type LabelledQuestion, type Span } from './scoring.ts';
import { formatShare, table } from './tables.ts';

interface Search {
  labelled: LabelledQuestion;
  results: Span[];
  token: PassageClass | null;
  isTrue: boolean;
}

const tops = [1, 5, 10, 15, 20];
const thresholds = [0, 0.5, 0.7, 0.9];

const { set, workspaces } = program
  .name('npm run bench:routing --')
  .addOption(new Option('--set <set>', 'the questions').choices(setNames).default('test'))
  .option('--workspaces <folder>', 'where packages are unpacked', join(cacheFolder, 'workspaces'))
  .parse()
  .opts<{ set: SetName; workspaces: string }>();

const { questions, close } = await openInProcess(set, resolve(workspaces));
const rows = new Map<string, Search[]>();
for (const asked of questions) {
  const { context, labelled } = asked;
  const [reader, encoder] = [context.workspace.reader(), (await context.networks.encoder('encoder'))!];
  const answering = answeringClasses(asked);
  if (answering.length === 0) continue;
  const { query, signals } = await classSignalsOf(asked);
  const tokens: Record<string, PassageClass | null> = {
    'always `[unk]`': null,
    ...Object.fromEntries(thresholds.map((threshold) => [`threshold ${threshold}`, classify(signals, threshold)])),
    'true token': answering[0]!,
  };
  const found = new Map<PassageClass | null, Span[]>();
  for (const token of new Set(Object.values(tokens))) {
    const { vector } = await embedQuestion(encoder, token, query.earlier, query.text);
    found.set(token, reader.passages(reader.searchVector(vector, tops.at(-1)!).map(({ id }) => id)));
  }
  for (const [name, token] of Object.entries(tokens)) {
    const search = { labelled, token, results: found.get(token)!, isTrue: token !== null && answering.includes(token) };
    rows.set(name, [...(rows.get(name) ?? []), search]);
  }
}
await close();

console.log(
  table(
    ['Token', 'routed', 'of those, right', ...tops.map((top) => `top ${top}`)],
    Array.from(rows, ([name, searches]) => {
      const routed = searches.filter(({ token }) => token);
      const shares = [
        share(searches, ({ token }) => token !== null),
        share(routed, ({ isTrue }) => isTrue),
        ...tops.map((top) => hitRate(searches, top)),
      ];
      return [name, ...shares.map(formatShare)];
    }),
  ),
);
