/** What the command line, batch files and MCP tools take, checked before anything is downloaded or indexed. */
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import * as z from 'zod';
import { maxVerifyLength } from '../protocol/answers.ts';
import { FootnoteError } from '../protocol/errors.ts';
import { maxQuestionLength } from '../protocol/search.ts';

export const maxTop = 100;

function text(maxLength: number) {
  return z
    .string('must be given as a string')
    .max(maxLength, `is longer than ${maxLength} characters: shorten it`)
    .regex(/\S/, 'is empty: type a few words');
}

export const questionInput = z.object({
  question: text(maxQuestionLength).describe('A question, a few keywords or a pasted error'),
  history: z.array(z.string()).nullish().describe('Earlier questions of the same thread, oldest first'),
});

export const verifyInput = z.object({
  text: text(maxVerifyLength).describe('The sentences to check'),
  source: z.string().nullish().describe('Check against this text instead of the workspace'),
});

export type QuestionInput = z.infer<typeof questionInput>;
export type VerifyInput = z.infer<typeof verifyInput>;

export function parseInput<Input>(schema: z.ZodType<Input>, value: unknown): Input {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0]!;
  throw new FootnoteError('bad-input', `The ${path.join('.')} ${message.replace(/^Invalid input/, 'is wrong')}.`);
}

export interface BatchLine {
  /** 1-based. */
  line: number;
  /** Absent when the line is not a JSON object. */
  fields?: Record<string, unknown>;
}

/** The lines that are not blank. `-` is standard input. */
export async function readBatch(file: string): Promise<BatchLine[]> {
  const bytes = await (file === '-' ? buffer(process.stdin) : readFile(file)).catch((error: NodeJS.ErrnoException) => {
    throw new FootnoteError('bad-input', `Cannot read the batch file ${file} (${error.code}). Check its path.`);
  });
  return legacyHookDecode(bytes, 'utf-8')
    .split(/\r\n|\r|\n/)
    .flatMap((line, index) => (line.trim() ? [{ line: index + 1, fields: parseObject(line) }] : []));
}

function parseObject(line: string): Record<string, unknown> | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
