/** Checks any text, sentence by sentence, against the workspace or a given source. */
import { setImmediate } from 'node:timers/promises';
import type { EncoderNetwork } from '../inference/networks.ts';
import { maxVerifyLength, type Claim, type Verification, type VerifyRequest } from '../protocol/answers.ts';
import { FootnoteError } from '../protocol/errors.ts';
import { maxQuestionLength } from '../protocol/search.ts';
import { required, type Context } from '../retrieval/context.ts';
import { readPassage, rerankerQuestion } from '../retrieval/reranker.ts';
import { retrieve } from '../retrieval/retrieve.ts';
import { overlaps } from '../retrieval/spans.ts';
import { splitUnits, type Unit } from '../retrieval/units.ts';
import { roughStems } from '../retrieval/words.ts';
import type { StoredPassage } from '../store/reader.ts';
import {
  maxSources,
  readCandidates,
  selectEvidence,
  wholeEvidence,
  type Excerpt,
  type ReadCandidate,
} from './evidence.ts';
import { checkClaim } from './guard.ts';
import { rankUnits } from './selector.ts';
import { claimSpans, substanceOf } from './sentences.ts';

const maxSourceLength = 500_000;
/** In characters: about what the verifier reads at once. */
export const verifierBudget = 1300;
const windowsRead = 3;

export async function verify(
  context: Context,
  { text, source, origin }: VerifyRequest,
  signal: AbortSignal,
): Promise<Verification> {
  if (!text.trim()) throw new FootnoteError('bad-input', 'There is no text to verify. Give a sentence or a paragraph.');
  checkLength('text', text, maxVerifyLength);
  checkLength('source', source ?? '', maxSourceLength);
  const verifier = required(await context.networks.encoder('verifier'));
  const reranker = required(await context.networks.encoder('reranker'));
  const windows = source === undefined ? undefined : sourceWindows(source);

  const fromWorkspace = async (claim: string): Promise<Excerpt[]> => {
    const { candidates } = await retrieve(
      context,
      { question: claim.slice(0, maxQuestionLength), class: 'none' },
      signal,
    );
    const others = readCandidates(candidates).filter(({ passage }) => !origin || !overlaps(passage, origin));
    return selectEvidence(rankUnits(others.slice(0, maxSources), claim), verifierBudget);
  };
  const sentences: Claim[] = [];
  for (const claim of claimsIn(text)) {
    await setImmediate(undefined, { signal });
    const said = substanceOf(claim);
    const excerpts = windows ? await fromSource(reranker, said, windows) : await fromWorkspace(said);
    sentences.push((await checkClaim(verifier, claim, excerpts)).claim);
  }
  return { sentences };
}

function checkLength(name: string, text: string, limit: number): void {
  if (text.length <= limit) return;
  throw new FootnoteError(
    'bad-input',
    `The ${name} has ${text.length} characters and the limit is ${limit}. Verify a part at a time.`,
  );
}

/** Headings and rules claim nothing. */
function claimsIn(text: string): string[] {
  const markdown = text.replace(/\r\n?/g, '\n').replace(/^#{1,6} .*/gm, '');
  return claimSpans(markdown)
    .map((span) => markdown.slice(...span).trim())
    .filter((claim) => /[\p{L}\p{N}]/u.test(claim));
}

interface Window {
  passage: StoredPassage;
  units: Unit[];
  stems: Set<string>;
}

/** Runs of whole units, each short enough for the models. A long line may span several windows. */
function sourceWindows(source: string): Window[] {
  const text = source.replace(/\r\n?/g, '\n').replace(/^#{1,6} (.*)/gm, '$1:');
  const lines = text.split('\n');
  const runs: Unit[][] = [];
  let length = Infinity;
  for (const unit of splitUnits({ text, startLine: 1, kind: 'prose' })) {
    length += unit.text.length;
    if (length < verifierBudget) runs.at(-1)!.push(unit);
    else {
      runs.push([unit]);
      length = unit.text.length;
    }
  }
  return runs.map((units, id) => {
    const [startLine, endLine] = [units[0]!.startLine, units.at(-1)!.endLine];
    const place = {
      id,
      root: '',
      path: 'source',
      startLine,
      endLine,
      text: lines.slice(startLine - 1, endLine).join('\n'),
    };
    return {
      passage: { ...place, trail: [], symbols: [], kind: 'prose', class: 'docs' },
      units,
      stems: new Set(units.flatMap((unit) => roughStems(unit.text))),
    };
  });
}

async function fromSource(reranker: EncoderNetwork, claim: string, windows: Window[]): Promise<Excerpt[]> {
  const stems = roughStems(claim);
  const nearest = windows
    .map((window) => ({ ...window, shared: stems.filter((stem) => window.stems.has(stem)).length }))
    .sort((a, b) => b.shared - a.shared)
    .slice(0, windowsRead);
  const question = rerankerQuestion(reranker.tokenizer, [], claim);
  const read: ReadCandidate[] = [];
  for (const { passage, units } of nearest) {
    const reading = await readPassage(reranker, question, passage, units);
    read.push({ passage, reading, score: reading.logit });
  }
  return windows.length === 1
    ? wholeEvidence(read, Infinity)
    : selectEvidence(rankUnits(read, claim), verifierBudget, 0);
}
