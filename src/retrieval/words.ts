/** The words and names in a question. */

const stopWords = new Set(
  `a about after all also an and any are as at be been but by can could d did do does doing for from get had has have how i
  if in into is it its just ll m me my of on one or our re s should so some t than that the their them then there these they
  this those to us ve was way we were what when where which while who why will with would you your`.split(/\s+/),
);

/** As typed, with the punctuation inside a name (`--save-dev`, `reply.send`) and none around it. */
export function typedWords(text: string): string[] {
  return text.match(/-{0,2}[\p{L}\p{N}_$@]+(?:(?:[.\-/]|::)[\p{L}\p{N}_$]+)*/gu) ?? [];
}

export function tellingWords(text: string): string[] {
  return [...new Set(typedWords(text))].filter((word) => !stopWords.has(word.toLowerCase()));
}

/** Lower-case words and parts of names, in order, cut so that most endings fall away. */
export function roughStems(text: string): string[] {
  const parts =
    text
      .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return parts.map((part) => part.replace(/(?<=\p{L}{3})(ing|ed|es|e|s)$/u, '').slice(0, 7));
}

/** Written as no word of prose is: camelCase, snake_case, a flag, a dotted name or a path. */
export function isIdentifier(word: string): boolean {
  return /\p{Ll}\p{Lu}|\w_|^--?\p{L}|\p{L}{2}(\.|::)\p{L}{2}|\w\/.*[./]/u.test(word);
}

/** Names that the words may stand for: each identifier, a lone telling word, and neighbouring words joined ("body limit" for `bodyLimit`). */
export function possibleNames(text: string): string[] {
  const words = typedWords(text);
  const telling = words.length === 1 ? words : tellingWords(text);
  const identifiers = telling.filter((word) => telling.length === 1 || isIdentifier(word));
  const runs = [2, 3]
    .flatMap((length) =>
      words.map((_, start) => words.slice(start, start + length)).filter((run) => run.length === length),
    )
    .filter((run) => run.every((word) => /^\p{L}+$/u.test(word) && !stopWords.has(word.toLowerCase())));
  return [
    ...new Set([
      ...identifiers.flatMap((word) => [word, word.replace(/^-+|^.*(\.|::)/, '')]),
      ...runs.flatMap((run) => ['', '_', '-'].map((joint) => run.join(joint))),
    ]),
  ];
}
