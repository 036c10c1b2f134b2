/** Weights over named signals. `npm run calibrate` fits them on the dev split. */

export type Signals = Record<string, number>;

export function weigh(weights: Signals, signals: Signals): number {
  let sum = 0;
  for (const name in signals) sum += (weights[name] ?? 0) * (signals[name] ?? 0);
  return sum;
}
