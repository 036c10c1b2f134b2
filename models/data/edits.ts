/** Minimal edits that make a technical sentence false. */
import { isIdentifier, typedWords } from '../../src/retrieval/words.ts';
import { pick, sample } from './random.ts';

const opposites = (
  'true/false enabled/disabled enable/disable enables/disables before/after maximum/minimum first/last always/never ' +
  'required/optional includes/excludes include/exclude allowed/forbidden synchronous/asynchronous seconds/milliseconds ' +
  'client/server request/response relative/absolute added/removed more/less higher/lower with/without input/output ' +
  'stdout/stderr read/write local/global inside/outside must/may can/cannot does/does_not is/is_not will/will_not are/are_not'
)
  .split(' ')
  .map((pair) => pair.replace('_', ' ').split('/') as [string, string]);

/** `neighbourhood` supplies the other options' names and values, which are the hardest swaps to notice. */
export function minimalEdit(sentence: string, neighbourhood: string): string | undefined {
  const numbers = (text: string): string[] => text.match(/(?<![\w.])\d+(?![\w.]*\w)/g) ?? [];
  const names = (text: string): string[] => [
    ...typedWords(text).filter(isIdentifier),
    ...(text.match(/(?<=`)[\w.-]{3,}(?=`)/g) ?? []),
  ];
  const swap = (find: (text: string) => string[], invent: (old: string) => string[]): string | undefined => {
    const old = pick(find(sentence));
    const other = old && pick([...find(neighbourhood), ...invent(old)].filter((found) => !sentence.includes(found)));
    return old && other ? sentence.replace(old, () => other) : undefined;
  };
  const edits = [
    swap(numbers, (old) => [String(Number(old) * 2 + 1), `${old}0`]),
    swap(names, () => []),
    reverse(sentence),
  ];
  return pick(edits.filter((edit) => edit !== undefined));
}

function reverse(sentence: string): string | undefined {
  const holds = (words: string): boolean => new RegExp(`\\b${words}\\b`).test(sentence);
  for (const [one, other] of sample(opposites, opposites.length)) {
    // The longer is tried first: "is not" holds "is".
    if (holds(other)) return sentence.replace(new RegExp(`\\b${other}\\b`), one);
    if (holds(one)) return sentence.replace(new RegExp(`\\b${one}\\b`), other);
  }
  return undefined;
}
