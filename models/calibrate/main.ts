/** `npm run calibrate`: refits every weight and threshold in models/parts/calibration.json on the dev split. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Option, program } from 'commander';
import { cacheFolder, loadQuestions } from '../../bench/questionSets.ts';
import { defaultHome } from '../../src/client/home.ts';
import { Engine } from '../../src/engine/engine.ts';
import { defaultSettings } from '../../src/protocol/settings.ts';
import calibration from '../parts/calibration.json' with { type: 'json' };
import { attempt, fitAnswers, type Attempt } from './answers.ts';
import { fitRanking, type Asked } from './ranking.ts';

const {
  only,
  workspaces,
  attempts: attemptsFile,
} = program
  .addOption(new Option('--only <stage>').choices(['ranking', 'answers']))
  .option('--workspaces <folder>', 'where the packages are unpacked', join(cacheFolder, 'workspaces'))
  .option('--attempts <file>', 'also writes each question with its answer and signals')
  .parse()
  .opts<{ only?: string; workspaces: string; attempts?: string }>();

const modelsFolder = join(import.meta.dirname, '..');
const { signal } = new AbortController();
const engines: Engine[] = [];
const questions: Asked[] = [];
for (const { folder, questions: labelled } of await loadQuestions('dev', workspaces)) {
  const engine = new Engine({
    modelsFolder,
    workerPath: join(modelsFolder, '../src/engine/indexWorker.ts'),
    notify() {},
    editorModel: () => Promise.reject(new Error('There is no editor.')),
  });
  engines.push(engine);
  await engine.configure({ roots: [folder], home: defaultHome(), settings: defaultSettings });
  await engine.withModels((models) => models.download(signal));
  await engine.sync('complete', signal);
  const context = await engine.question(signal, async (own) => own);
  // One set of networks serves every workspace.
  const networks = questions[0]?.context.networks ?? context.networks;
  questions.push(...labelled.map((each) => ({ context: { ...context, networks }, labelled: each })));
}

const save = (): void =>
  writeFileSync(join(modelsFolder, 'parts/calibration.json'), `${JSON.stringify(calibration, null, 2)}\n`);
if (only !== 'answers') {
  await fitRanking(questions);
  save();
}
if (only !== 'ranking') {
  const attempts: Attempt[] = [];
  for (const asked of questions) attempts.push(await attempt(asked));
  if (attemptsFile) writeFileSync(attemptsFile, JSON.stringify(attempts));
  fitAnswers(attempts);
  save();
}
for (const engine of engines) await engine.close();
