/** `npm run calibrate`: refits every weight and threshold in models/parts/calibration.json on the dev split. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Option, program } from 'commander';
import { openInProcess } from '../../bench/inProcess.ts';
import { cacheFolder } from '../../bench/questionSets.ts';
import calibration from '../parts/calibration.json' with { type: 'json' };
import { attempt, fitAnswers, fitEvidence, readSources, type Attempt, type Read } from './answers.ts';
import { fitClassifier, fitRanking } from './ranking.ts';

const {
  only,
  workspaces,
  attempts: attemptsFile,
} = program
  .addOption(new Option('--only <stage>').choices(['classes', 'ranking', 'answers']))
  .option('--workspaces <folder>', 'where the packages are unpacked', join(cacheFolder, 'workspaces'))
  .option('--attempts <file>', 'also writes each question with its answer and signals')
  .parse()
  .opts<{ only?: string; workspaces: string; attempts?: string }>();

const { questions, close } = await openInProcess('dev', workspaces);
const save = (): void =>
  writeFileSync(join(import.meta.dirname, '../parts/calibration.json'), `${JSON.stringify(calibration, null, 2)}\n`);
const wants = (stage: string): boolean => !only || only === stage;
if (wants('classes')) {
  await fitClassifier(questions);
  save();
}
if (wants('ranking')) {
  await fitRanking(questions);
  save();
}
if (wants('answers')) {
  const read: Read[] = [];
  for (const asked of questions) read.push(await readSources(asked));
  fitEvidence(read);
  const attempts: Attempt[] = [];
  for (const each of read) attempts.push(await attempt(each));
  if (attemptsFile) writeFileSync(attemptsFile, JSON.stringify(attempts));
  fitAnswers(attempts);
  save();
}
await close();
