/** The exact half of the guard: every name, flag, path, number and version in a claim must stand in its evidence. */
import { isIdentifier, typedWords } from '../retrieval/words.ts';
import { quantitiesIn, quantitiesStatedBy, sameQuantity } from './quantities.ts';
import { isCodeBlock } from './sentences.ts';

export interface Term {
  written: string;
  kind: 'name' | 'word' | 'number';
  standsIn(text: string): boolean;
}

/** What a claim may borrow from the question. */
export interface Asked {
  question: string;
  /** Whether the workspace holds a name anywhere. */
  exists(name: string): boolean;
}

const version = /^v?\d+(\.(\d+|x)){2,}/;
const negation = String.raw`(\b(no|not|never|cannot|neither|than)|n't)`;

export function termsOf(claim: string): Term[] {
  const text = claim.replace(/^\s*```[\w+-]*$|^\s*\d+[.)] /gm, '');
  const code = isCodeBlock(claim) ? text : (text.match(/`[^`]+`/g) ?? []).join(' ');
  const isName = (word: string): boolean =>
    (isIdentifier(word) && !/^\d*[KMG]iB$/.test(word)) || version.test(word) || /^\p{L}+\d/u.test(word);
  const words = new Set([
    ...typedWords(code).filter((word) => !/^-*\d/.test(word)),
    ...typedWords(text).filter(isName),
  ]);
  return [
    ...Array.from(words, (word): Term => ({
      written: word,
      kind: isName(word) ? 'name' : 'word',
      standsIn: (evidence) => holdsName(evidence, word),
    })),
    ...quantitiesIn(text).map((quantity): Term => ({
      written: quantity.written,
      kind: 'number',
      standsIn: (evidence) => quantitiesStatedBy(evidence).some((stated) => sameQuantity(quantity, stated)),
    })),
  ];
}

export function missingTerms(claim: string, evidence: string, asked?: Asked): string[] {
  // The asker's own words may be repeated or denied, but they never show that an option or a value is so.
  const denied = (claim.match(new RegExp(String.raw`${negation} (\S*[^\s,;:] ){0,2}\S+`, 'gi')) ?? []).join(' ');
  const isInstruction = /^(set|use|run|pass|call|add)\b/i.test(claim) && !/default/i.test(claim);
  const mayRepeat = { word: () => true, name: (name: string) => asked?.exists(name), number: () => isInstruction };
  const isBorrowed = (term: Term): boolean =>
    asked !== undefined &&
    term.standsIn(asked.question) &&
    (term.standsIn(denied) || Boolean(mayRepeat[term.kind](term.written)));
  return termsOf(claim)
    .filter((term) => !term.standsIn(evidence) && !isBorrowed(term))
    .map(({ written }) => written);
}

/** `reply.send` may stand as its two names, and `--force` as the option `force`. Only a short flag's case matters. */
function holdsName(text: string, name: string): boolean {
  const words = typedWords(text);
  if (words.includes(name)) return true;
  if (/^-\w$/.test(name)) return false;
  // "This will force it" shows no `--force`; a heading, a key or a quoted name does.
  if (/^--[a-z]+$/i.test(name)) return new RegExp(`(--|[\`'"]|> |^)${name.slice(2)}(?![\\w-])`, 'im').test(text);
  const bare = (word: string): string => word.toLowerCase().replace(/^(-+|@|v(?=\d))/, '');
  const parts = (word: string): string[] => word.split(/[./]|::/).map(bare);
  if (version.test(name)) return words.some((word) => bare(word).split(/[@/]/).includes(bare(name)));
  if (name.includes('/')) return words.some((word) => `/${bare(word)}/`.includes(`/${bare(name)}/`));
  const held = new Set(words.flatMap(parts));
  return parts(name).every((part) => held.has(part));
}
