/** Breaks a long, half-remembered description into clues, some of which may be false. */
import { sentenceSpans } from './units.ts';
import { isIdentifier, tellingWords } from './words.ts';

export interface Clue {
  text: string;
  weight: number;
}

export interface Description {
  /** The description without its pleasantries. */
  text: string;
  clues: Clue[];
  /** What the asker says that it is not: "CLI" in "not the CLI one". */
  excluded: string[];
}

const minWords = 35;
const maxClues = 6;
const hedgedWeight = 0.5;
const hedge =
  /\b(i think|i believe|maybe|might|may have|perhaps|possibly|probably|pretty sure|fairly sure|not sure|or so|could be)\b/i;
const pleasantry =
  /\b(hi|hello|hey|sorry|apolog\w+|thanks?|cheers|please|appreciat\w+|grateful|rings? (a|any) bells?|any (ideas?|help|pointers?|clue)|anyone|driving me|bear with|what (was|is) (it|that)|what's (it|that|the name)|sound familiar|long shot)\b/gi;
const maxPleasantryWords = 2;
const exclusion =
  /\b(?:not|n't(?: mean)?) the ((?:[\w.-]+ ){0,2}?[\w.-]+) (?:one|ones|thing|option|flag|setting|version)\b/gi;

export function readDescription(question: string): Description {
  const excluded = Array.from(question.matchAll(exclusion), ([, what]) => what!);
  const sentences = sentenceSpans(question).map((span) => question.slice(...span));
  const kept = sentences.filter((text) => !isPleasantry(text));
  if (wordCount(question) < minWords || kept.length < 2) return { text: question, clues: [], excluded };
  const clues = kept
    .flatMap((sentence) => sentence.split(/; |, (?:and|but) (?=(?:\S+ ){4})/))
    .filter((text) => wordCount(text) >= 4 && text.search(exclusion) < 0)
    .map((text) => ({ text, weight: hedge.test(text) ? hedgedWeight : 1 }));
  return { text: kept.join(' '), clues: clues.slice(0, maxClues), excluded };
}

/** The weighted mean of a passage's match with each clue, less its worst, so that one false memory costs nothing. */
export function combineClues(clues: Clue[], matches: number[]): number {
  const worst = clues.length > 2 ? matches.indexOf(Math.min(...matches)) : -1;
  let [sum, weights] = [0, 0];
  for (const [index, { weight }] of clues.entries()) {
    if (index === worst) continue;
    sum += weight * matches[index]!;
    weights += weight;
  }
  return weights > 0 ? sum / weights : 0;
}

/** "Sorry to bother you", but not "Please tell me the default of bodyLimit". */
function isPleasantry(sentence: string): boolean {
  const rest = sentence.replace(pleasantry, '');
  const words = tellingWords(rest);
  return rest !== sentence && words.length <= maxPleasantryWords && !words.some(isIdentifier);
}

function wordCount(text: string): number {
  return text.trim().split(/\s+/).length;
}
