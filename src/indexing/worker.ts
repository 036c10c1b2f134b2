/** What an index worker does for its engine. It writes nothing, so it can be killed at any moment. */
import { setFlagsFromString } from 'node:v8';
import type { Passage } from '../documents/passage.ts';
import { parseBytes, readBytes, type Skipped } from '../documents/read.ts';
import { splitDocument } from '../documents/split.ts';
import { embedPassage } from '../inference/embedding.ts';
import type { EncoderNetwork } from '../inference/networks.ts';
import { Channel } from '../protocol/channel.ts';
import type { FileName } from '../protocol/engine.ts';
import type { PassageClass } from '../protocol/places.ts';
import type { Device } from '../protocol/settings.ts';
import type { FileRecord } from '../store/records.ts';
import { isSound } from '../store/seal.ts';
import { prepareFile } from './prepare.ts';
import { stampOf } from './stamps.ts';
import { withinProcessorTime } from './watchdog.ts';

export interface WorkerMethods {
  ready: { params: null; result: null };
  /** Whether a database file is undamaged. */
  check: { params: string; result: boolean };
  prepare: { params: FileName[]; result: FileRecord[] };
  read: { params: FileName; result: string | Skipped };
  split: { params: { path: string; text: string }; result: Passage[] | Skipped };
  /** Null if the encoder cannot be loaded. A worker keeps the first encoder that it is given. */
  embed: {
    params: { options: unknown; class: PassageClass; text: string };
    result: { vector: Float32Array; device: Device } | null;
  };
}

export interface WorkerParts {
  loadEncoder(options: unknown): Promise<EncoderNetwork | undefined>;
  prepare?: typeof prepareFile;
  /** The processor time that parsing a file of this size may take. */
  timeLimitMs?(bytes: number): number;
}

function defaultTimeLimitMs(bytes: number): number {
  return Math.min(60_000, 3000 + (5000 * bytes) / 2 ** 20);
}

export function serveIndexWorker({
  loadEncoder,
  prepare = prepareFile,
  timeLimitMs = defaultTimeLimitMs,
}: WorkerParts): void {
  // Optimising a grammar's largest functions takes several hundred MB, to parse a sixth faster.
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
  let loading: Promise<EncoderNetwork | undefined> | undefined;
  const limitFor = (file: FileName): number => timeLimitMs(stampOf(file)?.bytes ?? 0);

  new Channel(process).serve<WorkerMethods>({
    ready: () => null,
    check: isSound,
    async prepare(files) {
      const records: FileRecord[] = [];
      for (const file of files) records.push(await withinProcessorTime(limitFor(file), () => prepare(file)));
      return records;
    },
    read: (file) =>
      withinProcessorTime(limitFor(file), async () => {
        const bytes = readBytes(file.root, file.path);
        const document = 'reason' in bytes ? bytes : await parseBytes(file.path, bytes);
        return 'reason' in document ? document : document.lines.join('\n');
      }),
    split: ({ path, text }) =>
      withinProcessorTime(timeLimitMs(text.length), async () => {
        const document = await parseBytes(path, Buffer.from(text));
        return 'reason' in document ? document : splitDocument(path, document);
      }),
    async embed({ options, class: passageClass, text }) {
      const encoder = await (loading ??= loadEncoder(options));
      return encoder ? { vector: await embedPassage(encoder, passageClass, text), device: encoder.device } : null;
    },
  });
  // Ctrl-C reaches the whole process group, and must not look like a file that crashed its parser.
  process.on('SIGINT', () => {});
  // Not `exit`, which can wait on a native library's threads.
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
}
