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
const number = /(?<![\w.])(\d+(?:[,_]\d{3})*(?:\.\d+)?(?:e\d+)?)(?!\.?\d)[`'"]*[ -]?([a-z]*)/gi;
const product = /\b\d[\d_]*(?: ?\* ?\d[\d_]*)+/g;

export function quantitiesIn(text: string): Quantity[] {
  return Array.from(text.matchAll(number), ([, written, unit]) => {
    const value = Number(written!.replace(/[,_]/g, ''));
    const factors = units.find(([name]) => name.test(unit!.toLowerCase()))?.[1] ?? [];
    return { written: written!, value, measures: factors.map((factor) => factor * value) };
  });
}

/** Also reads number words, `v20`, and products such as `60 * 1000`. */
export function quantitiesStatedBy(evidence: string): Quantity[] {
  const products = Array.from(evidence.matchAll(product), ([factors]) =>
    factors.split('*').reduce((result, factor) => result * Number(factor.replaceAll('_', '')), 1),
  );
  const inDigits = evidence.replace(/\b[a-z]{3,6}\b/gi, (word) => {
    const value = numberWords.indexOf(word.toLowerCase());
    return value < 0 ? word : String(value);
  });
  return quantitiesIn([inDigits, ...(evidence.match(/(?<=\bv)\d[\d.]*/g) ?? []), ...products].join(' ; '));
}

export function sameQuantity(a: Quantity, b: Quantity): boolean {
  if (a.measures.length > 0 && b.measures.length > 0) return a.measures.some((measure) => b.measures.includes(measure));
  // A bare number may be in either's unit, or in milliseconds or bytes.
  return a.value === b.value || a.measures.includes(b.value) || b.measures.includes(a.value);
}
