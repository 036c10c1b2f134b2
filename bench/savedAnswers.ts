/** The stock recipe's answers, saved one by one: they are greedy, and a full set takes about an hour of CPU. */
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { PeerAnswer, PeerWorkspace } from './peer.ts';
import { fingerprint, stockSettings } from './peers/stockSettings.ts';
import { cacheFolder } from './questionSets.ts';
import type { LabelledQuestion } from './scoring.ts';

const folder = join(cacheFolder, `answers-${fingerprint(stockSettings)}`);

export async function savedAnswer(peer: PeerWorkspace, labelled: LabelledQuestion): Promise<PeerAnswer> {
  const file = join(folder, `${fingerprint(labelled.workspace, labelled.history, labelled.question)}.json`);
  if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8')) as PeerAnswer;
  const answer = await peer.ask(labelled);
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(answer));
  renameSync(`${file}.${process.pid}`, file);
  return answer;
}
