/** What every README is asked, and which of those questions this one has a section for. */
import type { Scope } from '../protocol/places.ts';
import type { IndexReader, StoredPassage } from '../store/reader.ts';
import { isWithin } from './spans.ts';

interface Topic {
  heading: RegExp;
  /** As the empty view offers it. */
  question: string;
  /** Its other wordings. */
  asked?: RegExp;
}

const topics: Topic[] = [
  {
    heading: /^install/i,
    question: 'How do I install it?',
    asked: /^\W*(how (do i|can i|to) )?install(ation)?( it| this)?\W*$/i,
  },
  { heading: /^(running )?(the )?test(s|ing)\b/i, question: 'How do I run the tests?' },
  {
    heading: /^licen[cs]e/i,
    question: 'Which licence does it use?',
    asked: /^\W*((which|what)('s| is)? (the )?)?licen[cs]e( does (it|this) (use|have)| is (it|this))?\W*$/i,
  },
];

/** The passages of the outermost README. */
export function readmePassages(reader: IndexReader, scope?: Scope): StoredPassage[] {
  const readme = reader.readmes(100).find((passage) => isWithin(scope, passage));
  return readme ? reader.passagesOfFile(readme.root, readme.path) : [];
}

export function topicsIn(readme: StoredPassage[]): Topic[] {
  return topics.filter((topic) => sectionOn(topic, readme).length > 0);
}

/** Contributors' guides and manifests are full of these words too, so the README's own section answers. */
export function sectionAsked(question: string, reader: IndexReader, scope?: Scope): StoredPassage[] {
  const topic = topics.find(({ asked }) => asked?.test(question));
  return topic ? sectionOn(topic, readmePassages(reader, scope)) : [];
}

function sectionOn({ heading }: Topic, readme: StoredPassage[]): StoredPassage[] {
  return readme.filter(({ trail }) => trail.some((name) => heading.test(name)));
}

/** A README often opens with logos, badges and sponsors' slogans, which are markup or indented within it. */
export function introductionLine({ text }: StoredPassage): number {
  const lines = text.split('\n');
  const isTitle = (at: number): boolean => /^([=~-])\1{2}/.test(lines[at + 1] ?? '');
  return lines.findIndex((line, at) => /^(> |[*_`[]{0,2})\p{L}\S*( \S+){3}/u.test(line) && !isTitle(at));
}
