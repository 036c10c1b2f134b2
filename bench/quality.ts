/** Puts every question to both systems, and keeps all that they return. */
import type { EngineClient } from '../src/client/engineClient.ts';
import type { Answer } from '../src/protocol/answers.ts';
import type { SearchResult } from '../src/protocol/search.ts';
import type { PeerAnswer, PeerWorkspace } from './peer.ts';
import { savedAnswer } from './savedAnswers.ts';
import { isRight, withTypos, type LabelledQuestion, type Span } from './scoring.ts';

export interface Results<Result, Reply> {
  results?: Result[];
  resultsWithTypos?: Result[];
  reply?: Reply;
}

export interface QuestionRecord {
  labelled: LabelledQuestion;
  footnote?: Results<SearchResult, Answer>;
  stock?: Results<Span, PeerAnswer>;
}

export interface Parts {
  search: boolean;
  ask: boolean;
}

const top = 5;

export async function recordQuestion(
  labelled: LabelledQuestion,
  engine: EngineClient | undefined,
  peer: PeerWorkspace | undefined,
  parts: Parts,
): Promise<QuestionRecord> {
  const { question, history } = labelled;
  async function gather<Result, Reply>(search: (text: string) => Promise<Result[]>, ask: () => Promise<Reply>) {
    return {
      ...(parts.search && { results: await search(question), resultsWithTypos: await search(withTypos(question)) }),
      ...(parts.ask && { reply: await ask() }),
    };
  }
  return {
    labelled,
    footnote:
      engine &&
      (await gather(
        async (text) => (await engine.request('search', { question: text, history, top })).results,
        () => engine.request('ask', { question, history }),
      )),
    stock:
      peer &&
      (await gather(
        (text) => peer.search({ question: text, history }, top),
        () => savedAnswer(peer, labelled),
      )),
  };
}

/** Undefined where Footnote abstained. */
export function footnoteText(reply: Answer | undefined): string | undefined {
  return reply?.outcome === 'answered' ? reply.answer : undefined;
}

const refusal =
  /\bI (do not|don['’]t) (know|have)|\bI(['’]m| am) (sorry|not sure|unable)|\bI (can['’]t|cannot)|\b(excerpts?|text|context|information)\b[^.]*\b(do|does)( not|n['’]t) (\w+ly )?(hold|contain|provide|mention|say|state|specify|include|have)|\bnot (mentioned|provided|specified|found|stated) in the (\w+ )?(excerpts?|text|context)/i;

/**
 * Undefined where the stock recipe declined. It does so in free text, so any refusal counts, wherever it stands,
 * unless the text is right all the same: both readings favour the baseline.
 */
export function stockText(reply: PeerAnswer | undefined, labelled: LabelledQuestion): string | undefined {
  if (!reply?.answer) return undefined;
  return refusal.test(reply.answer) && !isRight(reply.answer, labelled) ? undefined : reply.answer;
}
