/** Splits text into the words that the index holds. Stemming is left to SQLite. */

export interface Words {
  /** In order and in lower case: plain words, the parts of names, and pairs of characters where a script has no spaces. */
  parts: string[];
  /** Names taken whole (`body_limit` and `bodyLimit` give "bodylimit"), dotted pairs joined, and unspaced characters. */
  wholes: string[];
}

const unspaced = /([\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]+)/u;
const anyName = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:(?:_+|[.-]|::)[\p{L}\p{N}\p{M}]+)*/gu;
const asciiName = /[A-Za-z\d]+(?:(?:_+|[.-]|::)[A-Za-z\d]+)*/g;
/** `HTTPServer` has two parts, and `URLs` one. */
const partBoundary = /[_-]+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** Longer ones are hashes and encoded data. */
const maxWordLength = 80;

const maxRemembered = 50_000;
const remembered = new Map<string, Words>();

export function splitWords(text: string): Words {
  const words: Words = { parts: [], wholes: [] };
  const isAscii = !/[^\t-~]/.test(text);
  for (const name of (isAscii ? text.match(asciiName) : folded(text).match(anyName)) ?? []) {
    let split = remembered.get(name);
    if (!split) {
      if (remembered.size >= maxRemembered) remembered.clear();
      remembered.set(name, (split = splitName(name)));
    }
    for (const part of split.parts) words.parts.push(part);
    for (const whole of split.wholes) words.wholes.push(whole);
  }
  return words;
}

/** Without accents, ligatures and full-width forms. */
function folded(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
}

function splitName(name: string): Words {
  const parts: string[] = [];
  const wholes: string[] = [];
  name.split(unspaced).forEach((run, index) => {
    if (index % 2 === 1) {
      const characters = [...run];
      if (characters.length === 1) parts.push(run);
      else for (const character of characters) wholes.push(character);
      for (let at = 1; at < characters.length; at++) parts.push(characters[at - 1]! + characters[at]!);
      return;
    }
    let previous = '';
    for (const segment of run.split(/\.|::/)) {
      const pieces = segment.split(partBoundary).flatMap((piece) => piece.toLowerCase() || []);
      const whole = pieces.join('');
      for (const piece of pieces) parts.push(piece);
      if (pieces.length > 1) wholes.push(whole);
      if (previous && whole) wholes.push(`${previous}·${whole}`);
      previous = whole;
    }
  });
  const isShort = (word: string): boolean => word.length <= maxWordLength;
  return { parts: parts.filter(isShort), wholes: wholes.filter(isShort) };
}
