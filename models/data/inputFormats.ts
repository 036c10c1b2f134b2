/** Fingerprints of each model's input format. A part records the one that it was trained on, and a test compares them. */
import { createHash } from 'node:crypto';
import type { Excerpt } from '../../src/answer/evidence.ts';
import { evidencePieces, verdicts, verifierInput } from '../../src/answer/guard.ts';
import { answerMark, promptTokens } from '../../src/answer/prompt.ts';
import { framed, passageTokens } from '../../src/inference/embedding.ts';
import type { Tokenizer } from '../../src/inference/networks.ts';
import { passageClasses } from '../../src/protocol/places.ts';
import { extractorPassage } from '../../src/retrieval/extractor.ts';
import { rerankerPassage, rerankerQuestion } from '../../src/retrieval/reranker.ts';
import { questionTokens } from '../../src/retrieval/routing.ts';
import { splitUnits } from '../../src/retrieval/units.ts';
import { encoderText } from '../../src/store/records.ts';
import { loosePassage } from './publicSets.ts';

export const roles = ['encoder', 'reranker', 'extractor', 'verifier', 'generator'] as const;
export type Role = (typeof roles)[number];

/** One token a character, so that a fingerprint needs no model. */
const tokenizer: Tokenizer = {
  encode: (text) => Array.from(text, (character) => character.codePointAt(0)!),
  decode: (ids) => String.fromCodePoint(...ids),
  special: (token) => -createHash('sha256').update(token).digest().readUInt16BE(),
};

/** The hash of what a fixed question and passage become. */
export function inputFormat(role: Role): string {
  const text = '## Pool\n\nIt holds [ten](#size) sockets. See:\n\n- `size`\n\n```js\npool({ size: 2 })\n```';
  const passage = { ...loosePassage(0, 'docs/pool.md', text), trail: ['Guide', 'Pool'] };
  const units = splitUnits(passage).map((unit) => ({ ...unit, score: 1 }));
  const excerpts: Excerpt[] = [{ passage, score: 0, reading: { logit: 0, uncertainty: 0, units }, units }];
  const [earlier, question] = [['Is there a pool?'], 'how big?'];
  const vocabulary = { tokenizer, firstControlToken: 1e6 };
  const inputs: Record<Role, unknown> = {
    encoder: [
      passageClasses,
      framed(vocabulary, null, questionTokens(tokenizer, earlier, question).ids),
      passageTokens(vocabulary, passage.class, encoderText(passage.path, passage)),
    ],
    reranker: [rerankerQuestion(tokenizer, earlier, question), rerankerPassage(tokenizer, passage, units)],
    extractor: [rerankerQuestion(tokenizer, earlier, question), extractorPassage(tokenizer, passage, units)],
    verifier: [verdicts, verifierInput(tokenizer, 'It holds ten.', evidencePieces(excerpts))],
    generator: [
      answerMark,
      promptTokens({ tokenizer, architecture: 'llama' }, { excerpts, earlier, question, hint: 'ten', answerSoFar: '' }),
    ],
  };
  return createHash('sha256').update(JSON.stringify(inputs[role])).digest('hex').slice(0, 16);
}
