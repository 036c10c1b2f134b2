/** Fits the classifier, and the weights that order passages: by keywords alone, fused with vectors, and reranked. */
import { answeringClasses, classSignalsOf, type Asked } from '../../bench/inProcess.ts';
import { isAnswerable, isHit, type LabelledQuestion } from '../../bench/scoring.ts';
import { passageClasses } from '../../src/protocol/places.ts';
import { gatherCandidates, type Candidate } from '../../src/retrieval/candidates.ts';
import { weigh, type Signals } from '../../src/retrieval/linearModel.ts';
import { understand } from '../../src/retrieval/query.ts';
import { fuse, matchedPassages, matchLastTurn, readCandidate, rerankedPassages } from '../../src/retrieval/ranking.ts';
import { rerankerQuestion } from '../../src/retrieval/reranker.ts';
import calibration from '../parts/calibration.json' with { type: 'json' };
import { fitWeights, type Choice } from './fit.ts';

const wordSignals =
  'keywords carriedKeywords defines length coverage titleCoverage headingAsked longestRun source config changelog policy example test'.split(
    ' ',
  );
const fusedSignals = [...wordSignals, 'dense', 'neutral'];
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
    report(name, choices, weights);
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

  // Fitted alone and last, on the candidates that it really reorders.
  const followUps: Choice[] = [];
  for (const { context, labelled, query, candidates } of lists.filter((list) => list.query.earlier.length > 0)) {
    const scoreOf = ({ signals }: Candidate): number => weigh(calibration.reranking, { ...signals, lastTurn: 0 });
    const reranked = candidates.sort((a, b) => scoreOf(b) - scoreOf(a));
    const encoder = (await context.networks.encoder('encoder'))!;
    const matched = (await matchLastTurn(encoder, query, reranked, new AbortController().signal)).slice(
      0,
      matchedPassages,
    );
    followUps.push({
      options: matched.map((candidate) => ({ score: scoreOf(candidate), lastTurn: candidate.signals.lastTurn! })),
      right: matched.map(({ passage }) => isHit(passage, labelled)),
    });
  }
  const weights = fitWeights(followUps, ['score', 'lastTurn'], penalty);
  Object.assign(calibration.reranking, { lastTurn: Number((weights.lastTurn! / weights.score!).toPrecision(4)) });
  report('follow-ups without the last turn', followUps, { score: 1 });
  report('follow-ups with it', followUps, weights);
}

export async function fitClassifier(questions: Asked[]): Promise<void> {
  const choices: Choice[] = [];
  for (const asked of questions.filter(({ labelled }) => isAnswerable(labelled))) {
    const answering = answeringClasses(asked);
    const { signals } = await classSignalsOf(asked);
    choices.push({ options: signals, right: passageClasses.map((name) => answering.includes(name)) });
  }
  const classes = fitWeights(choices, ['wording', 'vectors', 'words', ...passageClasses], penalty / 10);
  Object.assign(calibration, { classes });
  report('classes', choices, classes);
}

function report(name: string, choices: Choice[], weights: Signals): void {
  console.error(name, [1, 5, 20].map((top) => `hit@${top} ${hitRate(choices, weights, top).toFixed(3)}`).join(' '));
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
