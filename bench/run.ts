/** `npm run bench`: scores and times Footnote and the stock recipe in one run, and prints Markdown tables. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { join, resolve } from 'node:path';
import { Option, program } from 'commander';
import {
  defaultSettings,
  deviceChoices,
  generationModes,
  guardLevels,
  type Settings,
} from '../src/protocol/settings.ts';
import { openFootnote } from './footnote.ts';
import { guardPartsTable, stageTable } from './guardTables.ts';
import { openStockPeer } from './peer.ts';
import { recordQuestion, type QuestionRecord } from './quality.ts';
import { cacheFolder, loadQuestions, setNames, spread, type SetName } from './questionSets.ts';
import { measureResponsiveness, responsivenessTable } from './responsiveness.ts';
import { answerTable, originTable, searchTable } from './tables.ts';
import { timeQuestions, timingTable, type TimedQuestion } from './timing.ts';

interface Flags extends Pick<Settings, 'guard' | 'mode' | 'device' | 'modelSource' | 'generator'> {
  set: SetName;
  only?: 'search' | 'ask' | 'speed';
  limit?: number;
  timed: number;
  idle?: boolean;
  peer: boolean;
  footnote: boolean;
  workspaces: string;
  out?: string;
}

const questionsStopped = 5;

const flags = program
  .name('npm run bench --')
  .addOption(new Option('--set <set>', 'the questions').choices(setNames).default('benchmark'))
  .addOption(new Option('--only <part>', 'one part of the report').choices(['search', 'ask', 'speed']))
  .option('--limit <count>', 'take this many questions, spread over the set', Number)
  .option('--timed <count>', 'how many of them are timed', Number, 30)
  .option('--idle', 'also wait for the models to unload, and measure the memory left')
  .addOption(new Option('--guard <level>').choices(guardLevels).default(defaultSettings.guard))
  .addOption(new Option('--mode <mode>').choices(generationModes).default(defaultSettings.mode))
  .addOption(new Option('--device <device>').choices(deviceChoices).default(defaultSettings.device))
  .addOption(new Option('--model-source <url|folder>', 'where base weights come from').env('FOOTNOTE_MODEL_SOURCE'))
  .option('--generator <name|folder>', 'another generator for Footnote')
  .option('--no-peer', 'leave out the stock recipe')
  .option('--no-footnote', 'score the stock recipe alone')
  .option('--workspaces <folder>', 'where packages are unpacked', join(cacheFolder, 'workspaces'))
  .option('--out <file>', "write every question's full result, as JSON")
  .parse()
  .opts<Flags>();

const { guard, mode, device, modelSource, generator } = flags;
const settings: Settings = { ...defaultSettings, guard, mode, device, modelSource, generator };
const wants = (part: Flags['only']) => !flags.only || flags.only === part;
const parts = { search: wants('search'), ask: wants('ask') };

mkdirSync(cacheFolder, { recursive: true });
const workspaces = await loadQuestions(flags.set, resolve(flags.workspaces), flags.limit);
const all = workspaces.flatMap(({ questions }) => questions);
const toTime = new Set(wants('speed') && flags.footnote ? spread(all, flags.timed) : []);
const stock = flags.peer ? await openStockPeer(settings) : undefined;

const records: QuestionRecord[] = [];
const timings: TimedQuestion[] = [];
let deviceUsed: string | undefined;
for (const { folder, questions } of workspaces) {
  console.error(`Indexing ${folder}`);
  const peer = await stock?.open(folder);
  const engine = flags.footnote ? await openFootnote(folder, settings) : undefined;
  try {
    const timed = questions.filter((labelled) => toTime.has(labelled));
    if (engine && timed.length > 0) timings.push(...(await timeQuestions(timed, engine, peer)));
    for (const labelled of flags.only === 'speed' ? [] : questions) {
      records.push(await recordQuestion(labelled, engine, peer, parts));
      if (records.length % 10 === 0) console.error(`${records.length} of ${all.length} questions`);
    }
    deviceUsed = (await engine?.request('status', null))?.models.device;
  } finally {
    await engine?.dispose();
  }
}
await stock?.close();

const machine = `${cpus()[0]?.model}, ${availableParallelism()} cores, load ${loadavg()[2]?.toFixed(1)}, Node ${process.versions.node}`;
const folders = Object.fromEntries(workspaces.map(({ folder, questions }) => [questions[0]!.workspace, folder]));
const save = (more = {}) =>
  flags.out && writeFileSync(flags.out, JSON.stringify({ flags, machine, folders, records, timings, ...more }));
save();

const print = (text: string) => console.log(`${text}\n`);
print(`${all.length} questions of the ${flags.set} set; guard ${guard}, mode ${mode}, device ${deviceUsed ?? device}.`);
print(`${machine}. Shares have their 95% intervals.`);
if (parts.search) print(searchTable(records));
if (parts.ask) print(answerTable(records));
if (parts.ask && flags.footnote) print(originTable(records));
if (parts.ask && flags.footnote) print(stageTable(records));
if (parts.ask && flags.footnote && guard === 'off') print(guardPartsTable(records));
if (timings.length > 0) {
  print(timingTable(timings));
  const { folder, questions } = workspaces[0]!;
  const responsiveness = await measureResponsiveness(
    folder,
    spread(questions, questionsStopped),
    settings,
    !!flags.idle,
  );
  save({ responsiveness });
  print(responsivenessTable(responsiveness));
}
