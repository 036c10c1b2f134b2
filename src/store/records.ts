/** What is stored for a file. It is plain data, so that it can be prepared in another process. */
import { hash } from 'node:crypto';
import { passageTitle, type Passage } from '../documents/passage.ts';
import type { FileName } from '../protocol/engine.ts';
import { splitWords } from './words.ts';

export interface FileState extends FileName {
  /** The file's size and times when it was read; "" if it was not. */
  stamp: string;
  /** In ms since the epoch. */
  readAt: number;
  /** Of its bytes; "" if they were not read. */
  hash: string;
  /** Why it is left out. */
  reason: string | null;
}

export interface FileRecord extends FileState {
  /** For a manifest: its package's name. */
  declares?: string;
  passages: PassageRecord[];
}

export interface PassageRecord extends Passage {
  terms: Terms;
  /** The key of its vector. */
  input: string;
}

/** Each is a list of words with spaces between. */
export interface Terms {
  path: string;
  trail: string;
  text: string;
  wholes: string;
  symbols: string;
}

export function recordOf(path: string, passage: Passage): PassageRecord {
  return { ...passage, terms: termsOf(path, passage), input: inputKey(path, passage) };
}

/** A row leaves the keyword index by giving the same terms again, so a change here needs a new format version. */
export function termsOf(path: string, { trail, text, symbols }: Passage): Terms {
  const [ofPath, ofTrail, ofText] = [splitWords(path), splitWords(trail.join(' ')), splitWords(text)];
  return {
    path: ofPath.parts.join(' '),
    trail: ofTrail.parts.concat(ofTrail.wholes).join(' '),
    text: ofText.parts.join(' '),
    wholes: ofText.wholes.concat(ofPath.wholes).join(' '),
    symbols: symbols.map(symbolTerm).join(' '),
  };
}

/** One token whatever the name holds: SQLite's ASCII tokenizer breaks only at ASCII punctuation. */
export function symbolTerm(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d\u0080-\uffff]/g, (character) => `·${character.charCodeAt(0)}`);
}

/** What the encoder reads of a passage, besides its class. */
export function encoderText(path: string, { trail, text }: Pick<Passage, 'trail' | 'text'>): string {
  return `${passageTitle(path, trail)}\n${text}`;
}

export function inputKey(path: string, passage: Passage): string {
  return digest(`${passage.class}\n${encoderText(path, passage)}`);
}

/** 132 bits of SHA-256. */
export function digest(data: string | NodeJS.ArrayBufferView): string {
  return hash('sha256', data, 'base64url').slice(0, 22);
}
