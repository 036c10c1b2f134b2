/** Mends typos and unfinished words with the workspace's own words, and failing that with common English ones. */
import englishWords from 'an-array-of-english-words' with { type: 'json' };
import { distance } from 'fastest-levenshtein';
import type { Tokenizer } from '../inference/networks.ts';
import type { Understanding } from '../protocol/search.ts';
import type { IndexReader } from '../store/reader.ts';

type Vocabulary = Pick<IndexReader, 'vocabulary' | 'passageFrequency'>;

/** A plain word of five letters or more. What is quoted, capitalised inside or joined to other text is a name. */
const plainWord = /(?<![\w`'"./\\$@#<-])[A-Za-z][a-z]{4,23}(?![\w`'"(/\\=-]|\.\w)/g;
const maxCorrections = 6;
const letters = [...'abcdefghijklmnopqrstuvwxyz'];

export interface Spelling {
  /** Each correction follows the word as it was typed. */
  text: string;
  corrections: Understanding['corrections'];
}

/** An English word is never a typo. The encoder's tokenizer says which are common: those are one token, with a low id. */
export function correctSpelling(question: string, reader: Vocabulary, tokenizer?: Tokenizer): Spelling {
  const commonness = (word: string): number => {
    const ids = tokenizer?.encode(` ${word}`) ?? [];
    return ids.length === 1 ? 1 / (1 + ids[0]!) : 0;
  };
  const corrections: Spelling['corrections'] = [];
  let tried = 0;
  const text = question.replace(plainWord, (typed) => {
    const word = typed.toLowerCase();
    if (tried >= maxCorrections || reader.passageFrequency(word) > 0 || englishWords.includes(word) || commonness(word))
      return typed;
    tried++;
    const corrected = nearestWord(word, reader, commonness);
    if (!corrected) return typed;
    corrections.push({ typed, corrected });
    return `${typed} ${corrected}`;
  });
  return { text, corrections };
}

/** With each correction in place of its typo. */
export function asMeant({ text, corrections }: Spelling): string {
  return corrections.reduce((sofar, { typed, corrected }) => sofar.replace(`${typed} ${corrected}`, corrected), text);
}

/** The last word, or the last part of a name, is finished as the workspace most often does, unless it is whole already. */
export function withLastWordFinished(text: string, reader: Vocabulary): string {
  const start = /\p{Lu}?\p{Ll}{2,}$/u.exec(text.slice(-40))?.[0].toLowerCase();
  if (!start || reader.passageFrequency(start) > 0 || (start.length > 4 && englishWords.includes(start))) return text;
  const finished = commonest(reader.vocabulary(start[0]!).filter(({ word }) => word.startsWith(start)));
  return text + (finished?.slice(start.length) ?? '');
}

function commonest(words: { word: string; passages: number }[]): string | undefined {
  return words.filter(({ passages }) => passages > 0).sort((a, b) => b.passages - a.passages)[0]?.word;
}

function nearestWord(word: string, reader: Vocabulary, commonness: (word: string) => number): string | undefined {
  const edits = singleEdits(word);
  // The second letter leads the word when the first was typed by mistake or out of turn.
  const known = [...new Set(word.slice(0, 2))].flatMap((initial) => reader.vocabulary(initial));
  const common = Array.from(edits, (edit) => ({ word: edit, passages: commonness(edit) }));
  return (
    commonest(known.filter((entry) => edits.has(entry.word))) ??
    commonest(common.filter((entry) => entry.passages > 0 && englishWords.includes(entry.word))) ??
    (word.length >= 9 ? commonest(known.filter((entry) => distance(entry.word, word) <= 2)) : undefined)
  );
}

function singleEdits(word: string): Set<string> {
  const edits = new Set<string>();
  for (let at = 0; at <= word.length; at++) {
    const [before, after] = [word.slice(0, at), word.slice(at)];
    edits.add(before + after.slice(1)).add(before + after.charAt(1) + after.charAt(0) + after.slice(2));
    for (const letter of letters) edits.add(before + letter + after).add(before + letter + after.slice(1));
  }
  edits.delete(word);
  return edits;
}
