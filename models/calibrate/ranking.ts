/** Fits the weights that order passages (by keywords alone, fused with vectors, and reranked) and then their units. */
import { isAnswerable, isHit, isRight, type LabelledQuestion } from '../../bench/scoring.ts';
import { readCandidates, unitSignals } from '../../src/answer/evidence.ts';
import { gatherCandidates, type Candidate } from '../../src/retrieval/candidates.ts';
import type { Context } from '../../src/retrieval/context.ts';
import { weigh, type Signals } from '../../src/retrieval/linearModel.ts';
import { understand, wholeQuestion } from '../../src/retrieval/query.ts';
import { fuse, readCandidate, rerankedPassages } from '../../src/retrieval/ranking.ts';
import { rerankerQuestion } from '../../src/retrieval/reranker.ts';
import calibration from '../parts/calibration.json' with { type: 'json' };
import { fitWeights, type Choice } from './fit.ts';

export interface Asked {
  context: Context;
  labelled: LabelledQuestion;
}

const wordSignals =
  'keywords carriedKeywords defines length coverage titleCoverage headingAsked longestRun source config changelog policy example test'.split(
    ' ',
  );
const fusedSignals = [...wordSignals, 'dense', 'neutral', 'clues'];
const penalty = 3;

/** Changes the loaded calibration in place, since each stage is fitted on what the one before it passes on. */
export async function fitRanking(questions: Asked[]): Promise<void> {
  const gathered = async (withEncoder: boolean) => {
    const results = [];
    for (const { context, labelled } of questions.filter((asked) => isAnswerable(asked.labelled))) {
      const reader = context.workspace.reader();
      const encoder = withEncoder ? await context.networks.encoder('encoder') : undefined;
      const query = await understand(labelled, reader, encoder, context.settings.classThreshold);
      results.push({ context, labelled, query, candidates: gatherCandidates(query, reader, undefined) });
    }
    return results;
  };
  const fit = (
    name: 'keywords' | 'fusion' | 'reranking',
    signals: string[],
    lists: { labelled: LabelledQuestion; candidates: Candidate[] }[],
  ): void => {
    const choices = lists.map(({ labelled, candidates }) => ({
      options: candidates.map((candidate) => candidate.signals),
      right: candidates.map(({ passage }) => isHit(passage, labelled)),
    }));
    const weights = fitWeights(choices, signals, penalty);
    Object.assign(calibration, { [name]: weights });
    console.error(name, [1, 5, 20].map((top) => `hit@${top} ${hitRate(choices, weights, top).toFixed(3)}`).join(' '));
  };

  fit('keywords', wordSignals, await gathered(false));
  const lists = await gathered(true);
  fit('fusion', fusedSignals, lists);
  for (const list of lists) {
    const reranker = (await list.context.networks.encoder('reranker'))!;
    const question = rerankerQuestion(reranker.tokenizer, list.query.earlier, list.query.text);
    list.candidates = fuse(list.candidates, true).slice(0, rerankedPassages);
    for (const candidate of list.candidates) await readCandidate(reranker, question, candidate);
  }
  fit('reranking', [...fusedSignals, 'reranker', 'bestUnit'], lists);

  const units = lists.map(({ labelled, query, candidates }): Choice => {
    const reranked = candidates.map((candidate) => ({
      ...candidate,
      score: weigh(calibration.reranking, candidate.signals),
    }));
    const options = unitSignals(readCandidates(reranked.sort((a, b) => b.score - a.score)), wholeQuestion(query));
    return {
      options: options.map(({ signals }) => signals),
      right: options.map(({ unit }) => isRight(unit.text, labelled)),
    };
  });
  Object.assign(calibration, { selection: fitWeights(units, Object.keys(units[0]!.options[0]!), penalty) });
}

function hitRate(choices: Choice[], weights: Signals, top: number): number {
  const hits = choices.filter(({ options, right }) =>
    options
      .map((signals, option) => ({ score: weigh(weights, signals), right: right[option] }))
      .sort((a, b) => b.score - a.score)
      .slice(0, top)
      .some((option) => option.right),
  );
  return hits.length / choices.length;
}
