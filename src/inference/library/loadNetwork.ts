/** Joins a model's files, its compiled graph and a session into the networks that the rest of Footnote sees. */
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { FootnoteError } from '../../protocol/errors.ts';
import type { Device } from '../../protocol/settings.ts';
import { decoderGraph } from '../compile/decoderGraph.ts';
import { encoderGraph } from '../compile/encoderGraph.ts';
import type { Graph } from '../compile/graph.ts';
import type { DecoderNetwork, EncoderNetwork, Tokenizer } from '../networks.ts';
import { DecoderSession } from '../run/decoderSession.ts';
import { EncoderSession } from '../run/encoderSession.ts';
import { generateTokens } from '../run/generate.ts';
import { Checkpoint, readHeads } from '../weights/checkpoint.ts';
import { decoderConfig, encoderConfig, readConfigFile } from '../weights/config.ts';
import { holdsUnits, missingFiles, weightsIdentity, type Model, type Part, type Role } from './catalogue.ts';
import type { Devices } from './devices.ts';
import { sha256OfFile } from './files.ts';
import { cachedGraph, fingerprintOf } from './graphCache.ts';
import { Queue } from './queue.ts';
import { Resident } from './resident.ts';

export interface NetworkSource {
  role: Role;
  model: Model;
  part: Part | undefined;
  tokenizer: Tokenizer;
}

export interface Host {
  home: string;
  threads: number;
  idleMs: number;
  closed: AbortSignal;
  devices: () => Devices;
  /** Runs a compile, and shows it in the status. */
  compiling: (work: () => Promise<void>) => Promise<void>;
}

export interface Loaded<N> {
  network: N;
  resident: Resident<EncoderSession> | Resident<DecoderSession>;
}

export async function loadEncoder(source: NetworkSource, host: Host): Promise<Loaded<EncoderNetwork>> {
  const { model, part, tokenizer } = source;
  const config = encoderConfig(readConfigFile(model.folder));
  const resident = new Resident({
    ...host,
    prepare: preparer(source, host, (weights, device) =>
      encoderGraph(config, weights, device, tokenizer.special(config.architecture === 'roberta' ? '<unk>' : '[UNK]')),
    ),
    open: (folder, device) => EncoderSession.open(folder, config, { device, threads: host.threads }),
  });
  const network: EncoderNetwork = {
    tokenizer,
    get device() {
      return host.devices().current ?? 'cpu';
    },
    width: config.width,
    firstControlToken: config.vocabulary,
    heads: await readHeads(part),
    async run(ids, segments) {
      checkLength(model, ids.length, config.maxTokens);
      return resident.use((session) => session.run(ids, segments));
    },
  };
  return { network, resident };
}

export async function loadDecoder(source: NetworkSource, host: Host): Promise<Loaded<DecoderNetwork>> {
  const { model, part, tokenizer } = source;
  const config = decoderConfig(readConfigFile(model.folder));
  const resident = new Resident({
    ...host,
    prepare: preparer(source, host, (weights, device) => decoderGraph(config, weights, device)),
    open: (folder, device) => DecoderSession.open(folder, config, { device, threads: host.threads }),
  });
  // Two answers that took turns token by token would each evict the other's cache.
  const answers = new Queue();
  const network: DecoderNetwork = {
    tokenizer,
    get device() {
      return host.devices().current ?? 'cpu';
    },
    architecture: config.architecture,
    hasUnit: holdsUnits(part),
    async *generate(request) {
      const { context, lead, mode, signal } = request;
      checkLength(model, context.length + lead.length, config.maxTokens - 1);
      const endTurn = await answers.enter(signal);
      try {
        yield* generateTokens(request, config.maxTokens, (sequence) =>
          resident.use((session) => session.predict(sequence, mode), signal),
        );
      } finally {
        endTurn();
      }
    },
  };
  return { network, resident };
}

function preparer(
  { role, model, part }: NetworkSource,
  host: Host,
  build: (weights: Checkpoint, device: Device) => Graph,
): (device: Device) => Promise<string> {
  const compile = async (device: Device, folder: string) => {
    await verifyPinnedFiles(model);
    const weights = new Checkpoint(model.folder, part);
    const graph = build(weights, device);
    weights.assertPartMerged();
    await graph.save(folder, host.closed);
  };
  return async (device) => {
    if (missingFiles(model).length > 0) {
      throw new FootnoteError('models-missing', `${model.name} has been removed. Download the models again.`);
    }
    const fingerprint = fingerprintOf(role, weightsIdentity(model, part));
    return cachedGraph(host.home, {
      model,
      role,
      device,
      fingerprint,
      compile: (folder) => host.compiling(() => compile(device, folder)),
    });
  };
}

/** Damage since the download would otherwise be compiled in for good. */
export async function verifyPinnedFiles({ name, folder, pin }: Model): Promise<void> {
  for (const file of pin?.files ?? []) {
    const path = join(folder, file.name);
    if ((await sha256OfFile(path)) === file.sha256) continue;
    await rm(path);
    throw new FootnoteError('damaged', `${name}/${file.name} was damaged on disk. Download the models again.`);
  }
}

function checkLength(model: Model, tokens: number, limit: number): void {
  if (tokens >= 1 && tokens <= limit) return;
  throw new FootnoteError('bad-input', `${model.name} reads 1 to ${limit} tokens, and this text has ${tokens}.`);
}
