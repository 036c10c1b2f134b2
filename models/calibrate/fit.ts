/** Fits linear weights by softmax regression. A yes-or-no question is a choice between its signals and none. */
import type { Signals } from '../../src/retrieval/linearModel.ts';

export interface Choice {
  options: Signals[];
  right: boolean[];
}

const steps = 400;
const rate = 0.05;

export function yesOrNo(signals: Signals, yes: boolean): Choice {
  return { options: [signals, {}], right: [yes, !yes] };
}

/** Maximises the log-probability of picking a right option, less `penalty` times the squared standardised weights. */
export function fitWeights(allChoices: Choice[], names: string[], penalty: number): Signals {
  const choices = allChoices.filter(({ right }) => right.includes(true));
  const scales = names.map((name) => spread(choices, name));
  const tables = choices.map(({ options }) =>
    options.map((signals) => Float64Array.from(names, (name, i) => (signals[name] ?? 0) / scales[i]!)),
  );
  const [weights, momentum, energy] = [0, 1, 2].map(() => new Float64Array(names.length)) as [
    Float64Array,
    Float64Array,
    Float64Array,
  ];
  for (let step = 1; step <= steps; step++) {
    const gradient = weights.map((weight, i) => (names[i] === 'bias' ? 0 : 2 * penalty * weight));
    for (const [index, rows] of tables.entries()) {
      const scores = rows.map((row) => row.reduce((sum, value, i) => sum + value * weights[i]!, 0));
      const best = Math.max(...scores);
      const odds = scores.map((score) => Math.exp(score - best));
      const { right } = choices[index]!;
      const all = odds.reduce((sum, value) => sum + value);
      const ofRight = odds.reduce((sum, value, option) => sum + (right[option] ? value : 0), 1e-300);
      for (const [option, row] of rows.entries()) {
        const pull = odds[option]! / all - (right[option] ? odds[option]! / ofRight : 0);
        for (let i = 0; i < row.length; i++) gradient[i]! += pull * row[i]!;
      }
    }
    // Adam, with a rate that falls to nothing.
    for (const [i, slope] of gradient.entries()) {
      momentum[i] = 0.9 * momentum[i]! + 0.1 * slope;
      energy[i] = 0.99 * energy[i]! + 0.01 * slope ** 2;
      weights[i]! -= (2 * rate * (1 - step / steps) * momentum[i]!) / (Math.sqrt(energy[i]!) + 1e-9);
    }
  }
  return Object.fromEntries(names.map((name, i) => [name, Number((weights[i]! / scales[i]!).toPrecision(4))]));
}

/** The root mean square distance of a signal from its mean within each choice. */
function spread(choices: Choice[], name: string): number {
  const squares = choices.flatMap(({ options }) => {
    const values = options.map((signals) => signals[name] ?? 0);
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    return values.map((value) => (value - mean) ** 2);
  });
  return Math.sqrt(squares.reduce((sum, value) => sum + value) / squares.length) || 1;
}
