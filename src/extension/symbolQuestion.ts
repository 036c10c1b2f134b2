/** Recognises the questions that a language server answers exactly. */

export interface SymbolQuestion {
  relation: 'references' | 'definition';
  /** What is asked about: the name at the cursor, the function around the cursor, or a name that is spelt out. */
  subject: 'cursor' | 'enclosing' | { name: string };
}

const patterns: [SymbolQuestion['relation'], RegExp][] = [
  ['references', /^(?:who|what) (?:calls|uses|references) (.+)$/i],
  ['references', /^where(?: is|'s| are) (.+) (?:used|called|referenced)(?: from)?$/i],
  ['references', /^(?:(?:find|show|list) )?(?:all )?(?:the )?(?:callers|references|uses|usages) (?:of|to) (.+)$/i],
  ['definition', /^where(?: is|'s| are) (.+) (?:defined|declared)$/i],
  ['definition', /^(?:(?:find|show|go to) )?(?:the )?definition of (.+)$/i],
];
const maxLength = 200;

/** After an earlier question, "it" is what that was about, which only the engine can work out. */
export function parseSymbolQuestion(question: string, followsQuestion: boolean): SymbolQuestion | undefined {
  if (question.length > maxLength) return undefined;
  const plain = question.trim().replace(/^and |[\s?.!]+$/gi, '');
  for (const [relation, pattern] of patterns) {
    const words = pattern.exec(plain)?.[1];
    const subject = words && subjectOf(words, followsQuestion);
    if (subject) return { relation, subject };
  }
  return undefined;
}

function subjectOf(words: string, followsQuestion: boolean): SymbolQuestion['subject'] | undefined {
  if (/^(it|that|they|them)$/i.test(words)) return followsQuestion ? undefined : 'cursor';
  if (/^this (function|method)$/i.test(words)) return 'enclosing';
  if (/^this( (symbol|variable|constant|class|type|name))?$/i.test(words)) return 'cursor';
  const name = /^(?:the )?`?(?:[\w$]+(?:\.|::))*([\w$]+)(?:\(\))?`?(?: (?:function|method|class))?$/i.exec(words)?.[1];
  return name ? { name } : undefined;
}
