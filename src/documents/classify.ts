/** A passage's class, from its path, its headings and its text. */
import type { PassageClass } from '../protocol/places.ts';
import type { Passage } from './passage.ts';

const changelogFile =
  /(^|\/)(change-?log|changes|history|news|releases?|release[-_]?notes|relnotes|whats-?new|\.changeset)([-_.][^/]*)?(\/|$)/i;
const policyFile =
  /(^|\/)(licen[cs]es?|unlicense|copying|copyright|notice|authors|maintainers|codeowners|contributing|contributors|code[-_]of[-_]conduct|governance|(issue|pull_request)_template|submitting-?patches)([-_.][^/]*)?(\/|$)/i;
const securityPolicy = /^(\.github\/)?security\.\w+$|(^|\/)(SECURITY|SUPPORT)\.\w+$/;
const testFile =
  /(^|\/)(tests?|__tests__|__mocks__|specs?|testdata|fixtures|e2e|benches|benchmarks?)\/|(^|\/)(test_[^/]*|conftest\.py|tests?\.\w+)$|[._-](test|spec|test-d|tst)\.\w+$|[a-z]Tests?\.\w+$/;
const exampleFile = /(^|\/)_?(examples?|samples?|demos?)(\/|\.\w+$)|(^|[/_])example(_\w+)?_test\.go$/i;
const configCode =
  /(^|\/)(\.[^/]+|[^/]*[.-](config|conf)\.[cm]?[jt]s|setup\.py|conf\.py|noxfile\.py|(docker|make|just|gem|rake|proc|vagrant|jenkins)file[^/]*|CMakeLists\.txt|[^/]*\.(gradle|mk|cmake|tf|in))$|^\.(github|circleci|ci)\//i;

const changelogHeading = /^(change ?log|changes|(release|version) (notes|history)|what'?s new\b.*)$/i;
const policyHeading =
  /^(licen[cs](e|es|ing)|copyright( (and|&) licen[cs]e)?|contribut(ing|ors|ions?|e)|how to contribute|code of conduct|governance|maintainers|authors?|security policy|reporting (a )?(security|vulnerabilit).*)$/i;
const exampleHeading = /^((usage|more|full|complete|basic|code) )?examples?(:.*| usage)?$/i;

export function classify(path: string, { kind, trail, text }: Pick<Passage, 'kind' | 'trail' | 'text'>): PassageClass {
  if (kind !== 'prose') {
    if (exampleFile.test(path) || path.endsWith('.ipynb')) return 'example';
    if (testFile.test(path) || (path.endsWith('.rs') && trail[0] === 'tests')) return 'test';
    return kind === 'data' || configCode.test(path) ? 'config' : 'source';
  }
  if (changelogFile.test(path)) return 'changelog';
  if (policyFile.test(path) || securityPolicy.test(path)) return 'policy';
  if (/(^|\/)(tests?|__tests__|testdata|fixtures)\//.test(path) && !/(^|\/)(docs?|documentation)\//i.test(path))
    return 'test';
  const headings = trail.map((heading) => heading.replace(/^[^\p{L}]+/u, ''));
  if (headings.some((heading) => changelogHeading.test(heading))) return 'changelog';
  if (headings.some((heading) => policyHeading.test(heading))) return 'policy';
  const showsCode = /^(```|~~~| {4}|\t|-{4})/m.test(text);
  return exampleFile.test(path) || (showsCode && exampleHeading.test(headings.at(-1) ?? '')) ? 'example' : 'docs';
}
