/** Turns dictated wording into what the speaker would have typed. */

const fillers = /\b(u+h+|u+m+|erm+)\b[,.]*\s*/gi;
/** "the header, no wait, I mean the body limit": the words just before the repair go. */
const repair =
  /(\b(?:the|a|an) \w+(?: \w+)?|\b\w+)[,.…—-]*\s+(?:no,? wait|sorry|no|wait|uh|um|or rather),? I mean,?\s+/gi;
const leadingRepair = /^\W*I mean\W+/i;
const flag = /\b(?:dash dash|double dash|hyphen hyphen) ([a-z]+(?: (?:dash|hyphen) [a-z]+)*)((?: [a-z]+){0,2})/gi;

/** `exists` says whether the workspace holds a name, which settles how many words a spoken flag has. */
export function writtenForm(spoken: string, exists: (name: string) => boolean): string {
  return spoken
    .replace(repair, '')
    .replace(fillers, '')
    .replace(leadingRepair, '')
    .replace(flag, (_, first: string, following: string) => {
      const name = `--${first.replace(/ (dash|hyphen) /gi, '-')}`;
      const words = following.split(' ').slice(1);
      const joined = (count: number): string => [name, ...words.slice(0, count)].join('-');
      const count = [2, 1].find((taken) => taken <= words.length && exists(joined(taken))) ?? 0;
      return [joined(count), ...words.slice(count)].join(' ');
    })
    .replace(/\b(\w+) (dot|underscore) (\w+)\b/gi, (said, left: string, mark: string, right: string) => {
      const name = left + (mark.toLowerCase() === 'dot' ? '.' : '_') + right;
      return exists(name) ? name : said;
    });
}
