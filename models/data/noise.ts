/** Typos and speech-recognition errors for training questions. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TrainingQuestion } from './collection.ts';
import { readJsonLines } from './jsonLines.ts';
import { pick, random, sample } from './random.ts';

export interface Noise {
  /** The talk's three kinds of typo. `corrected` also gives what the spelling step would put after each. */
  typos(text: string, corrected?: boolean): string;
  /** What whisper heard, where the question was spoken. */
  heard(question: TrainingQuestion): string | undefined;
  /** Applies the mishearings of the spoken training questions to any other. */
  misheard(text: string): string;
}

const keyboard = ['qwertyuiop', 'asdfghjkl', 'zxcvbnm'];

/** `dictionary` is codespell's dictionary.txt, with lines of `wrong->right`. */
export function loadNoise(dictionary: string, questions: TrainingQuestion[]): Noise {
  const entries = readFileSync(dictionary, 'utf8')
    .split('\n')
    .map((line) => line.split('->'));
  const misspellings = Map.groupBy(entries, ([, right]) => right);
  const speech = new Map(
    readJsonLines<{ id: string; heard: string }>(join(import.meta.dirname, 'speech.jsonl')).map(({ id, heard }) => [
      id,
      heard,
    ]),
  );
  const spoken = questions.filter(({ id, split }) => split === 'train' && speech.has(id));
  const confusions = Map.groupBy(
    spoken.flatMap(({ id, question }) => mishearings(question, speech.get(id)!)),
    ([said]) => said,
  );
  const common = (word: string): string => pick(misspellings.get(word.toLowerCase()) ?? [])?.[0] ?? randomTypo(word);

  return {
    typos(text, corrected) {
      // Long words carry a question, and typos in them cost the most.
      const longest = (text.match(/[A-Za-z]{4,}/g) ?? []).sort((a, b) => b.length - a.length).slice(0, 5);
      const chosen = sample(longest, 1 + Math.floor(random() * 3));
      const typo = (word: string): string =>
        pick([randomTypo, keyboardTypo, common])!(word) + (corrected ? ` ${word}` : '');
      return text.replace(/[A-Za-z]{4,}/g, (word) => (chosen.includes(word) ? typo(word) : word));
    },
    heard: ({ id }) => speech.get(id),
    misheard: (text) =>
      spokenWords(text)
        .map((word) => (random() < 0.5 && pick(confusions.get(word) ?? [])?.[1]) || word)
        .join(' '),
  };
}

function randomTypo(word: string): string {
  const at = 1 + Math.floor(random() * (word.length - 2));
  const [before, here, next, after] = [word.slice(0, at), word[at]!, word[at + 1]!, word.slice(at + 2)];
  const letter = pick([...keyboard.join('')])!;
  return before + pick([letter + here + next, next, next + here, letter + next])! + after;
}

function keyboardTypo(word: string): string {
  const at = Math.floor(random() * word.length);
  const letter = word[at]!.toLowerCase();
  const row = keyboard.findIndex((keys) => keys.includes(letter));
  const column = keyboard[row]!.indexOf(letter);
  const near = [
    keyboard[row]![column - 1],
    keyboard[row]![column + 1],
    keyboard[row - 1]?.[column],
    keyboard[row + 1]?.[column],
  ];
  return word.slice(0, at) + pick(near.filter((key) => key !== undefined))! + word.slice(at + 1);
}

/** Words that came out differently between two neighbours that were heard right. */
function mishearings(said: string, heard: string): [said: string, heard: string][] {
  const words = ['<', ...spokenWords(said), '>'];
  const transcript = `< ${spokenWords(heard).join(' ')} >`;
  return words.slice(1, -1).flatMap((word, at): [string, string][] => {
    const between = new RegExp(`(?:^| )${words[at]} (\\w+(?: \\w+)??) ${words[at + 2]}(?: |$)`).exec(transcript)?.[1];
    return between && between !== word ? [[word, between]] : [];
  });
}

function spokenWords(text: string): string[] {
  return (
    text
      .toLowerCase()
      .replaceAll("'", '')
      .match(/[a-z\d]+/g) ?? []
  );
}
