/** Pairs that a package holds already: a heading or FAQ entry and its section, a doc comment and its code. */
import type { StoredPassage } from '../../src/store/reader.ts';
import type { Collection } from './collection.ts';
import { looseQuestion } from './publicSets.ts';
import { sample } from './random.ts';

const pairsOfEachKind = 12;
const leadingComment = /^(?:\s*(?:\/\*\*?|\*\/?|\/\/+|#) ?.*\n){1,12}/;

/** The question's words are taken out of the passage, which would otherwise match them trivially. */
export function withMinedPairs(collection: Collection): Collection {
  const passages = [...collection.passages];
  const questions = [...collection.questions];
  for (const mine of [sectionPair, commentPair]) {
    const pairs = collection.passages.flatMap((passage) => mine(passage) ?? []);
    for (const { question, passage } of sample(pairs, pairsOfEachKind)) {
      const id = passages.length;
      passages.push({ ...passage, id });
      const mined = looseQuestion(`${collection.name}-mined-${id}`, collection.name, question, 'train');
      questions.push({ ...mined, kind: 'mined', positives: [id], excluded: [passage.id] });
      // The copy answers whatever its original does.
      for (const other of collection.questions) if (other.excluded.includes(passage.id)) other.excluded.push(id);
    }
  }
  return { ...collection, passages, questions };
}

interface Pair {
  question: string;
  passage: StoredPassage;
}

function sectionPair(passage: StoredPassage): Pair | undefined {
  const question = passage.trail.at(-1) ?? '';
  const [first = '', ...body] = passage.text.split('\n');
  if (passage.kind !== 'prose' || question.split(' ').length < 4 || !first.includes(question) || body.length < 4)
    return undefined;
  return { question, passage: { ...passage, text: body.join('\n'), trail: passage.trail.slice(0, -1) } };
}

function commentPair(passage: StoredPassage): Pair | undefined {
  const comment = passage.kind === 'code' && passage.startLine > 1 ? leadingComment.exec(passage.text)?.[0] : undefined;
  const question =
    comment
      ?.replace(/^\s*[/*#]+ ?/gm, '')
      .replace(/\s+/g, ' ')
      .trim()
      .split(/\. | @/)[0] ?? '';
  const text = passage.text.slice(comment?.length);
  return question.split(' ').length >= 6 && text.length > 150 ? { question, passage: { ...passage, text } } : undefined;
}
