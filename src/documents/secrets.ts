/** Finds credentials in text, with secretlint's recommended rules. */
import { rules } from '@secretlint/secretlint-rule-preset-recommend';

type Range = readonly [start: number, end: number];
type Rule = (typeof rules)[number];

/** With the comment filter, a `secretlint-disable` comment would let secrets through. */
const scanners = rules.filter(({ meta }) => meta.type === 'scanner' && !meta.id.endsWith('filter-comments'));

const placeholder = /^([<{$%[].*|[*x.]*|(my|your)?[-_]?(pass(w(or)?d)?|pwd|secret|token)|bar|test|example|changeme)$/i;

/** The rules are run directly because secretlint's runner keeps a profile entry for every call, without bound. */
export async function findSecrets(text: string): Promise<Range[]> {
  const found: Range[] = [];
  const context = {
    createTranslator: () => () => ({}),
    report: ({ range }: { range: Range }) => found.push(range),
  } as unknown as Parameters<Rule['create']>[0];
  const source = { content: text, ext: /^\s*\{/.test(text) ? '.json' : '', filePath: '', contentType: 'text' };
  for (const scanner of scanners) {
    const { file } = scanner.create(context, { enableIDScanRule: true });
    await file?.(source as Parameters<typeof file>[0]);
  }
  return found.flatMap((range) => secretPart(text, range));
}

/** A name that ends in "password" or the like, given a literal with letters and digits in it. */
const assignment =
  /((?:password|passwd|secret|api[-_]?key|access[-_]?key|auth[-_]?token)['"]? {0,3}(?::=|=>|[:=]) {0,3})(?:(['"])[^\s'"]{8,200}\2|[^\s'"(.,;]{8,200}$)/gim;

/** Passwords have no pattern of their own, so these are told by what they are assigned to. */
export function assignedSecrets(text: string): Range[] {
  return Array.from(text.matchAll(assignment)).flatMap(({ 0: all, 1: name = '', 2: quote = '', index }): Range[] => {
    const value = all.slice(name.length + quote.length, all.length - quote.length);
    const start = index + name.length + quote.length;
    const isSecret = /\d/.test(value) && /[a-z]/i.test(value) && !placeholder.test(value);
    return isSecret ? [[start, start + value.length]] : [];
  });
}

/** Of a URL, only the password is secret, and not even that when it is the kind that manuals show. */
function secretPart(text: string, [start, end]: Range): Range[] {
  const url = /^([^/\s]*:\/\/([^:/]*):)([^@]*)@/.exec(text.slice(start, end));
  if (!url) return [[start, end]];
  const [, lead = '', user, password = ''] = url;
  if (password === user || placeholder.test(password)) return [];
  return [[start + lead.length, start + lead.length + password.length]];
}

/** Keeps every line where it is. */
export function maskSecrets(text: string, secrets: Range[]): string {
  let masked = '';
  for (const [start, end] of secrets.toSorted((a, b) => a[0] - b[0])) {
    masked += text.slice(masked.length, start);
    masked += text.slice(masked.length, end).replace(/\S/g, '•');
  }
  return masked + text.slice(masked.length);
}
