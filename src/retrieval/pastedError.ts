/** Takes out of a pasted error what belongs to one user's run, and keeps what its source and docs would share. */

export interface PastedError {
  /** The question without stack frames, paths, ids and times. */
  text: string;
  /** Stretches of the message that may stand word for word in the source. */
  phrases: string[];
  /** Innermost first, with "/". */
  frames: { path: string; line: number }[];
}

const looksLikeError =
  /\w(Error|Exception|Warning)\b|\b(error|warn(ing)?|fatal|panic)\s*[:!]|\bERR[_!]|^\s+at |Traceback/im;
const scriptFrame =
  /\bat (?:(?:async |new )?[\w$.<>]+(?: \[as \w+\])? \()?([^\s()]+?[/\\.][a-z][\w-]*):(\d+)(?::\d+)?\)?/g;
const pythonFrame = /File "([^"\n]+)", line (\d+)(?:, in \S+)?/g;
const particulars = new RegExp(
  [
    /\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d[\d:.,]*Z?)?|\b\d\d:\d\d:\d\d[\d.]*/,
    /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b0x[\da-f]{6,}\b|\b(?=[a-f]*\d)[\da-f]{12,}\b/,
    /(?:\b[a-z]:[\\/]|(?<![\w/])\/(?:home|Users|tmp|var|opt|srv|mnt|root|app|usr)\/)[^\s'"`)]*/,
    /Traceback \(most recent call last\):/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);
const gap = '\0';
const maxPhrases = 4;

export function readPastedError(question: string): PastedError {
  if (!looksLikeError.test(question)) return { text: question, phrases: [], frames: [] };
  const framesOf = (pattern: RegExp): PastedError['frames'] =>
    Array.from(question.matchAll(pattern), ([, path, line]) => ({
      path: path!.replaceAll('\\', '/'),
      line: Number(line),
    }));
  const kept = question.replace(scriptFrame, gap).replace(pythonFrame, gap).replace(particulars, gap);
  // Quoted names and numbers are where a message's template has its blanks.
  const phrases = kept
    .split(/[\0\n:]|\. |"[^"]*"|(?<!\w)'[^']*'|\b\d+\b/)
    .map((phrase) => phrase.trim().split(/\s+/))
    .filter((words) => words.length >= 3)
    .sort((a, b) => b.length - a.length)
    .slice(0, maxPhrases)
    .map((words) => words.slice(0, 8).join(' '));
  return {
    text: kept.replace(/[\0\s]+/g, ' ').trim() || question,
    phrases,
    frames: [...framesOf(scriptFrame), ...framesOf(pythonFrame).reverse()],
  };
}
