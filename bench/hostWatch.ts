/** Reads the probe in VS Code's extension host, and tells Footnote's share of its stalls from the editor's own. */
import type { Profiler } from 'node:inspector';
import { connect } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';

/** Footnote's bundle, and Node's decoding of messages from a child process, taken to be the engine. */
const ourCode = /footnote\.footnote-.*extension\.cjs$|^node:internal\/child_process/;

/** Starts the watch, which would have slowed activation. Gives the milliseconds to load the code, and to be active. */
export async function startWatching(scratch: string): Promise<{ loadMs: number; activeMs: number }> {
  const { marks } = await lap<{ marks: { name: string; startTime: number }[] }>(scratch);
  const at = (step: string) =>
    marks.find(({ name }) => name === `code/extHost/${step}/footnote.footnote`)?.startTime ?? NaN;
  const start = at('willLoadExtensionCode');
  return { loadMs: at('didLoadExtensionCode') - start, activeMs: at('didActivateExtension') - start };
}

/** Since the last reading: the longest stall from any cause, and Footnote's most time between two idle samples. */
export async function longestStalls(scratch: string): Promise<[anyMs: number, oursMs: number]> {
  const { stallMs, profile } = await lap<{ stallMs: number; profile: Profiler.Profile }>(scratch);
  const nodes = new Map(profile.nodes.map((node) => [node.id, node]));
  // A Set's loop also visits what is added, so this takes in all that our code calls.
  const ours = new Set(profile.nodes.filter(({ callFrame }) => ourCode.test(callFrame.url)).map(({ id }) => id));
  for (const id of ours) for (const child of nodes.get(id)!.children ?? []) ours.add(child);
  let [run, longest] = [0, 0];
  profile.samples!.forEach((id, index) => {
    if (nodes.get(id)!.callFrame.functionName === '(idle)') run = 0;
    else if (ours.has(id)) longest = Math.max(longest, (run += profile.timeDeltas![index]!));
  });
  return [stallMs, longest / 1000];
}

async function lap<Seen>(scratch: string): Promise<Seen> {
  const seen = (await json(connect(join(scratch, 'probe.sock')))) as Seen & { error?: string };
  if (seen.error) throw new Error(`The probe failed: ${seen.error}`);
  return seen;
}
