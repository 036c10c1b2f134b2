/** Numbers with their units, so that `10000` ms and "10 seconds" count as the same. */

export interface Quantity {
  written: string;
  value: number;
  /** In milliseconds or bytes. A kilobyte has two readings; a bare number has none. */
  measures: number[];
}

const units: [name: RegExp, factors: number[]][] = [
  [/^(ms|millis(econds?)?)$/, [1]],
  [/^(s|secs?|seconds?)$/, [1e3]],
  [/^(mins?|minutes?)$/, [6e4]],
  [/^(h|hours?)$/, [36e5]],
  [/^days?$/, [864e5]],
  [/^weeks?$/, [6048e5]],
  [/^bytes?$/, [1]],
  [/^(ki?b|kilobytes?)$/, [1e3, 2 ** 10]],
  [/^(mi?b|megabytes?)$/, [1e6, 2 ** 20]],
  [/^(gi?b|gigabytes?)$/, [1e9, 2 ** 30]],
];
const numberWords = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
/** Not a part of a name or of a version. */
const number = /(?<![\w.])((?:(?<![\w-])-)?\d+(?:[,_]\d{3})*(?:\.\d+)?(?:e\d+)?)(?!\.?\d)[`'"]*[ -]?([a-z]*)/gi;
const product = /\b\d[\d_]*(?: ?\* ?\d[\d_]*)+/g;

export function quantitiesIn(text: string): Quantity[] {
  // A number word counts only before a unit: "one" is mostly a pronoun.
  const inDigits = text.replace(/\b([a-z]+)(?= ([a-z]+))/gi, (word, _, next: string) =>
    factorsOf(next).length > 0 ? digitsOf(word) : word,
  );
  return Array.from(inDigits.matchAll(number), ([, written, unit]) => {
    const value = Number(written!.replace(/[,_]/g, ''));
    return { written: written!, value, measures: factorsOf(unit!).map((factor) => factor * value) };
  });
}

/** Also reads number words, `v20`, and products such as `60 * 1000`. */
export function quantitiesStatedBy(evidence: string): Quantity[] {
  const products = Array.from(evidence.matchAll(product), ([factors]) =>
    factors.split('*').reduce((result, factor) => result * Number(factor.replaceAll('_', '')), 1),
  );
  const inDigits = evidence.replace(/\b[a-z]{3,6}\b/gi, digitsOf);
  const quantities = quantitiesIn([inDigits, ...(evidence.match(/(?<=\bv)\d[\d.]*/g) ?? []), ...products].join(' ; '));
  // "Timeout in milliseconds. Default: 30": where the evidence names one unit, its bare numbers are in that.
  const named = new Set(
    evidence
      .toLowerCase()
      .match(/(?<=\bin )(ms|milliseconds|seconds|minutes)\b/g)
      ?.map((unit) => factorsOf(unit)[0]!),
  );
  const [factor] = named;
  return quantities.map((each) =>
    named.size === 1 && each.measures.length === 0 ? { ...each, measures: [each.value * factor!] } : each,
  );
}

function factorsOf(unit: string): number[] {
  return units.find(([name]) => name.test(unit.toLowerCase()))?.[1] ?? [];
}

function digitsOf(word: string): string {
  const value = numberWords.indexOf(word.toLowerCase());
  return value < 0 ? word : String(value);
}

export function sameQuantity(a: Quantity, b: Quantity): boolean {
  if (a.measures.length > 0 && b.measures.length > 0) return a.measures.some((measure) => b.measures.includes(measure));
  // A bare number may be in either's unit, or in milliseconds or bytes.
  return a.value === b.value || a.measures.includes(b.value) || b.measures.includes(a.value);
}
