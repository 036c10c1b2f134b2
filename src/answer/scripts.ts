/** Answers "how do I run the tests?" from a manifest. Docs on testing are more often about the reader's own code. */
import type { Workspace } from '../indexing/workspace.ts';
import type { Claim } from '../protocol/answers.ts';
import type { Question } from '../protocol/search.ts';
import type { Retrieval } from '../retrieval/retrieve.ts';
import { linesOf, placeOf } from '../retrieval/spans.ts';

const asksToRun =
  /^\W*how (?:do|can|to|should)(?: i| we| you)? (?:run (?:the |its |all )?)?(test|build|lint)(?:s|er)?(?: suite| it| this(?: project)?| the project)?\W*$/i;
const manifests = ['package.json', 'Makefile', 'justfile'];

export async function scriptAnswer(
  { question, scope }: Question,
  { candidates }: Retrieval,
  workspace: Workspace,
): Promise<Claim | undefined> {
  const task = asksToRun.exec(question)?.[1]?.toLowerCase();
  const root = scope?.root ?? candidates[0]?.passage.root;
  if (!task || !root || scope?.package) return undefined;
  const files = manifests.map((name) => ({ root, path: scope?.path ? `${scope.path}/${name}` : name }));
  await workspace.refresh(files);
  // A script's key, or a target with its indented recipe.
  const definition = new RegExp(String.raw`^[ \t]*"${task}": *".*|^${task}:.*(\n[ \t]+\S.*)*`, 'm');
  for (const passage of files.flatMap(({ path }) => workspace.reader().passagesOfFile(root, path))) {
    const found = definition.exec(passage.text);
    if (!found) continue;
    const startLine = passage.startLine + passage.text.slice(0, found.index).split('\n').length - 1;
    const endLine = startLine + found[0].split('\n').length - 1;
    const citation = { ...placeOf(passage), startLine, endLine, text: linesOf(passage, startLine, endLine) };
    return {
      text: `**${passage.path}**:\n\`\`\`\n${citation.text.trim()}\n\`\`\``,
      verdict: 'supported',
      support: 1,
      citations: [citation],
    };
  }
  return undefined;
}
