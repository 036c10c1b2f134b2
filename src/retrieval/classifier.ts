/**
 * Which class of passage answers a question. Its wording seldom shows whether docs or source will, so the encoder's head
 * is joined by the classes of the passages nearest to it in this workspace.
 */
import calibration from '../../models/parts/calibration.json' with { type: 'json' };
import { linear, softmax } from '../inference/heads.ts';
import type { EncoderNetwork } from '../inference/networks.ts';
import { passageClasses, type PassageClass, type Scope } from '../protocol/places.ts';
import type { Hit, IndexReader } from '../store/reader.ts';
import { weigh, type Signals } from './linearModel.ts';
import type { Embedded } from './routing.ts';
import { tellingWords } from './words.ts';

const neighbours = 20;
const temperatures = { cosine: 0.02, bm25: 2 };

/** One for each class. `vector` and `state` are the question's under `[unk]`. */
export function classSignals(
  encoder: EncoderNetwork,
  { question, vector, state }: Embedded & { question: string },
  reader: IndexReader,
  scope?: Scope,
): Signals[] {
  const byWording = softmax(linear(encoder, 'router', state));
  const byVectors = classShares(reader, reader.searchVector(vector, neighbours, scope), temperatures.cosine);
  const byWords = classShares(reader, reader.searchWords(tellingWords(question), neighbours, scope), temperatures.bm25);
  return passageClasses.map((name, at) => ({
    wording: Math.log(byWording[at]! + 1e-4),
    vectors: Math.log(byVectors[at]! + 1e-3),
    words: byWords[at]!,
    [name]: 1,
  }));
}

function classShares(reader: IndexReader, hits: Hit[], temperature: number): number[] {
  const weights = softmax(hits.map(({ score }) => score / temperature));
  const classOf = new Map(reader.passages(hits.map(({ id }) => id)).map((passage) => [passage.id, passage.class]));
  return passageClasses.map((name) =>
    hits.reduce((sum, { id }, at) => sum + (classOf.get(id) === name ? weights[at]! : 0), 0),
  );
}

/** Null below the threshold. */
export function classify(signals: Signals[], threshold: number): PassageClass | null {
  const probabilities = softmax(signals.map((each) => weigh(calibration.classes, each)));
  const best = Math.max(...probabilities);
  return best >= threshold ? passageClasses[probabilities.indexOf(best)]! : null;
}
