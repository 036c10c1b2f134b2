/** `ask`, `search` and `verify`, for one input or a batch of them. */
import type { ZodType } from 'zod';
import type { EngineClient } from '../client/engineClient.ts';
import type { Answer, Verification } from '../protocol/answers.ts';
import { FootnoteError } from '../protocol/errors.ts';
import type { SearchResponse } from '../protocol/search.ts';
import { describeError, exitCodes } from './failures.ts';
import { parseInput, questionInput, readBatch, verifyInput, type QuestionInput, type VerifyInput } from './inputs.ts';
import type { Flags } from './options.ts';
import { renderAnswer, renderSearch, renderVerification, type Layout } from './results.ts';
import type { Session } from './session.ts';
import { print, printJson, warn } from './terminal.ts';

export interface Query<Input, Result> {
  /** The field that the command's argument fills. */
  field: keyof Input & string;
  schema: ZodType<Input>;
  needsIndex(input: Input): boolean;
  send(engine: EngineClient, input: Input, flags: Flags, signal?: AbortSignal): Promise<Result>;
  render(result: Result, layout: Layout): string;
}

export const askQuery: Query<QuestionInput, Answer> = {
  field: 'question',
  schema: questionInput,
  needsIndex: () => true,
  send: (engine, { question, history }, flags, signal) =>
    engine.request('ask', { question, history: history ?? [], class: flags.class }, { signal }),
  render: renderAnswer,
};

export const searchQuery: Query<QuestionInput, SearchResponse> = {
  ...askQuery,
  send: (engine, { question, history }, flags, signal) =>
    engine.request('search', { question, history: history ?? [], class: flags.class, top: flags.top }, { signal }),
  render: renderSearch,
};

export const verifyQuery: Query<VerifyInput, Verification> = {
  field: 'text',
  schema: verifyInput,
  needsIndex: ({ source }) => typeof source !== 'string',
  send: (engine, { text, source }, _flags, signal) =>
    engine.request('verify', { text, source: source ?? undefined }, { signal }),
  render: renderVerification,
};

export async function runQuery<Input, Result>(
  query: Query<Input, Result>,
  session: Session,
  flags: Flags,
  argument: string | undefined,
): Promise<void> {
  if ((argument === undefined) === (flags.batch === undefined)) {
    throw new FootnoteError('bad-input', `Give either the ${query.field}, in quotes, or --batch FILE.`);
  }
  const resultOf = async (fields: unknown) => {
    const input = parseInput(query.schema, fields);
    await (query.needsIndex(input) ? session.completeIndex() : session.fetchModels());
    return query.send(session.engine, input, flags);
  };
  if (flags.batch !== undefined) return runBatch(flags.batch, resultOf);
  const result = await resultOf({ [query.field]: argument });
  if (flags.json) printJson(result);
  else print(query.render(result, layoutOf(session, flags)));
}

export function layoutOf({ roots }: Session, { guard }: Flags): Layout {
  return { severalRoots: roots.length > 1, guardOff: guard === 'off', wholePassages: false };
}

async function runBatch(file: string, resultOf: (fields: unknown) => Promise<unknown>): Promise<void> {
  for (const { line, fields } of await readBatch(file)) {
    const id = fields?.id ?? null;
    try {
      if (!fields) throw new FootnoteError('bad-input', 'This is not a JSON object. Write one object on each line.');
      printJson({ id, ...((await resultOf(fields)) as object) });
    } catch (thrown) {
      const error = describeError(thrown);
      if (error.code === 'cancelled') throw thrown;
      printJson({ id, line, error });
      warn(`footnote: line ${line}: ${error.message}`);
      process.exitCode = exitCodes.failed;
    }
  }
}
