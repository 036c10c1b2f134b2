#!/usr/bin/env node
/** The `footnote` command: its grammar, and how a run begins and ends. */
import { extname, join, resolve } from 'node:path';
import { Command, type Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { EngineClient } from '../client/engineClient.ts';
import { defaultHome } from '../client/home.ts';
import { describeError, exitCodeOf, exitCodes } from './failures.ts';
import * as options from './options.ts';
import type { Flags } from './options.ts';
import { askQuery, runQuery, searchQuery, verifyQuery } from './queries.ts';
import { renderIndex, renderModels, renderStatus } from './reports.ts';
import { Session } from './session.ts';
import { clearProgress, print, printJson, warn } from './terminal.ts';

type Action = (session: Session, flags: Flags, argument: string) => Promise<void>;

const bundled = extname(import.meta.filename) !== '.ts';
const enginePath = join(import.meta.dirname, bundled ? 'engine.cjs' : '../engine/main.ts');
const { answerOptions, batchOption, classOption, jsonOption, modelOptions, topOption, workspaceOptions } = options;

const program = new Command('footnote')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('Add --help to see what this command takes.')
  .exitOverride((error) => process.exit(error.exitCode === 0 ? 0 : exitCodes.usage));

const queryOptions = [jsonOption, batchOption, ...workspaceOptions];
define(
  program,
  'ask [question]',
  'answer a question, with citations',
  [...answerOptions, classOption, ...queryOptions],
  (...run) => runQuery(askQuery, ...run),
);
define(
  program,
  'search [query]',
  'find the passages that fit best',
  [topOption, classOption, ...queryOptions],
  (...run) => runQuery(searchQuery, ...run),
);
define(program, 'verify [text]', 'check each sentence against the workspace', queryOptions, (...run) =>
  runQuery(verifyQuery, ...run),
);
define(program, 'index', 'bring the index up to date', [jsonOption, ...workspaceOptions], async (session, flags) => {
  const report = await session.completeIndex();
  show(flags, report, renderIndex(report));
});
define(
  program,
  'status',
  'show the index and the models',
  [jsonOption, ...workspaceOptions],
  async ({ engine }, flags) => {
    const report = await engine.request('indexReport', null);
    const status = await engine.request('status', null);
    show(flags, { ...report, ...status, home: defaultHome() }, renderStatus(report, status, defaultHome()));
  },
);
define(
  program,
  'mcp',
  'serve search, ask and verify to other assistants',
  [...answerOptions, ...workspaceOptions],
  async (session, flags) => {
    const { serveMcp } = await import('./mcp.ts');
    await serveMcp(session, flags, manifest.version);
  },
);

const models = program.command('models').description('list, download, remove, export and import models');
defineForModels('list', 'show each model and whether it is here', async () => {});
defineForModels('download', 'download what is missing', (session) => session.download());
defineForModels('remove <name>', 'delete a model', ({ engine }, name) => engine.request('removeModel', { name }));
defineForModels('export <folder>', 'copy the models to a folder', ({ engine }, folder) =>
  engine.request('exportModels', { folder: resolve(folder) }),
);
defineForModels('import <folder>', 'take the models from an exported folder', ({ engine }, folder) =>
  engine.request('importModels', { folder: resolve(folder) }),
);

void program.parseAsync();

function define(parent: Command, usage: string, summary: string, accepted: Option[], action: Action): void {
  const command = parent.command(usage, { isDefault: usage === 'list' }).description(summary);
  for (const option of accepted) command.addOption(option);
  command.action(() => run(action, command.opts<Flags>(), command.args[0]!));
}

/** Each ends by listing the models as they now are. */
function defineForModels(
  usage: string,
  summary: string,
  change: (session: Session, argument: string) => Promise<unknown>,
): void {
  define(models, usage, summary, [jsonOption, ...modelOptions], async (session, flags, argument) => {
    await change(session, argument);
    const list = await session.engine.request('listModels', null);
    show(flags, { models: list }, renderModels(list));
  });
}

function show({ json }: Flags, value: unknown, text: string): void {
  if (json) printJson(value);
  else print(text);
}

async function run(action: Action, flags: Flags, argument: string): Promise<void> {
  let engine: EngineClient | undefined;
  let leaving = false;
  const leave = (exitCode: number) => {
    // A second Ctrl-C does not wait for the engine to save its work.
    if (leaving) process.exit(exitCode);
    leaving = true;
    clearProgress();
    void Promise.resolve(engine?.dispose()).then(() => process.exit(exitCode));
  };
  process.on('SIGINT', () => leave(exitCodes.interrupted));
  process.on('SIGTERM', () => leave(exitCodes.terminated));
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has all that it wants.
    if (error.code !== 'EPIPE') warn(`footnote: Cannot write the results: ${error.message}`);
    leave(error.code === 'EPIPE' ? 0 : exitCodes.failed);
  });

  try {
    const roots = options.rootsOf(flags);
    engine = new EngineClient(enginePath, { roots, home: defaultHome(), settings: options.settingsOf(flags) });
    if (flags.verbose) engine.on('log', warn);
    await action(new Session(engine, roots, flags.download ?? true), flags, argument);
  } catch (error) {
    if (leaving) return;
    if (flags.json) printJson({ error: describeError(error) });
    warn(`footnote: ${describeError(error).message}`);
    process.exitCode = exitCodeOf(error);
  }
  clearProgress();
  await engine?.dispose();
}
