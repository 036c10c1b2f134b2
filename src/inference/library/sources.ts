/** Where model files come from: the Hugging Face hub, a mirror of it, or a folder. */
import { join } from 'node:path';
import type { RequestInit, Response } from 'undici';
import { FootnoteError } from '../../protocol/errors.ts';
import type { Settings } from '../../protocol/settings.ts';
import { createProxyFetch, type Fetch } from '../proxyFetch.ts';
import type { Model, ModelFile } from './catalogue.ts';
import { fileSize, readChunks } from './files.ts';

export interface Source {
  /** For messages. */
  label: string;
  /** Undefined when the source has no such file. */
  describe(model: Model, name: string, signal: AbortSignal): Promise<ModelFile | undefined>;
  /** Reads from `offset` if it can, or else from 0. `bytes` is the whole file's size, where the source gives it. */
  open(model: Model, name: string, offset: number, signal: AbortSignal): Promise<OpenFile | undefined>;
}

interface OpenFile {
  offset: number;
  bytes?: number;
  chunks: () => AsyncIterable<Uint8Array>;
}

const hubUrl = 'https://huggingface.co';

export function chosenSource(settings: Pick<Settings, 'modelSource' | 'proxy' | 'noProxy'>): Source {
  const place = settings.modelSource || hubUrl;
  if (!/^https?:\/\//i.test(place)) return folderSource(place);
  if (!URL.canParse(place)) {
    throw new FootnoteError('bad-input', 'The model source is not a valid URL. Correct it in the settings.');
  }
  return hubSource(new URL(place), createProxyFetch(settings));
}

/** Holds each model as ORGANISATION/NAME. */
export function folderSource(root: string): Source {
  return {
    label: root,
    async describe(model, name) {
      const bytes = fileSize(join(root, model.name, name));
      return bytes === undefined ? undefined : { name, bytes };
    },
    async open(model, name, offset) {
      const path = join(root, model.name, name);
      const bytes = fileSize(path);
      return bytes === undefined ? undefined : { offset, bytes, chunks: () => readChunks(path, offset) };
    },
  };
}

function hubSource(base: URL, fetch: Fetch): Source {
  const label = base.origin;
  const failure = (what: string, cause: unknown) =>
    new FootnoteError(
      'network',
      `${what} (${rootCause(cause)}). Check the connection and the proxy settings and try again; what has arrived ` +
        'is kept. Without a connection, import the models from a folder.',
      { cause },
    );

  async function request(model: Model, name: string, init: RequestInit): Promise<Response | undefined> {
    // A mirror may keep only the main branch. The checksum still decides.
    for (const revision of model.pin ? [model.pin.revision, 'main'] : ['main']) {
      const url = `${base.href.replace(/\/+$/, '')}/${model.name}/resolve/${revision}/${encodeURIComponent(name)}`;
      const headers = { ...init.headers, 'accept-encoding': 'identity' };
      const response = await fetch(url, { ...init, headers }).catch((cause: unknown) => {
        throw failure(`Footnote cannot reach ${label}`, cause);
      });
      if (response.status < 400) return response;
      await response.body?.cancel();
      if (response.status === 401 || response.status === 403) {
        throw new FootnoteError(
          'network',
          `${label} refuses ${model.name} (HTTP ${response.status}). Check the name. If the model needs a login, ` +
            'download it yourself and give Footnote its folder.',
        );
      }
      if (response.status !== 404) throw failure(`${label} did not send ${model.name}`, `HTTP ${response.status}`);
    }
    return undefined;
  }

  async function* body(response: Response): AsyncIterable<Uint8Array> {
    try {
      yield* response.body ?? [];
    } catch (cause) {
      throw failure(`The download from ${label} was cut off`, cause);
    }
  }

  return {
    label,
    async describe(model, name, signal) {
      // The hub gives a large file's size and checksum in the redirect to its storage.
      const first = await request(model, name, { method: 'HEAD', redirect: 'manual', signal });
      const isFinal = !first || first.ok || first.headers.has('x-linked-size');
      const headers = (isFinal ? first : await request(model, name, { method: 'HEAD', signal }))?.headers;
      if (!headers) return undefined;
      const bytes = Number(headers.get('x-linked-size') ?? headers.get('content-length') ?? NaN);
      if (Number.isNaN(bytes)) throw failure(`${label} did not send ${model.name}`, `no size for ${name}`);
      const sha256 = /\b[0-9a-f]{64}\b/.exec(
        first!.headers.get('x-linked-etag') ?? first!.headers.get('etag') ?? '',
      )?.[0];
      return { name, bytes, sha256 };
    },
    async open(model, name, offset, signal) {
      const response = await request(model, name, { headers: offset > 0 ? { range: `bytes=${offset}-` } : {}, signal });
      if (!response) return undefined;
      const start = response.status === 206 ? offset : 0;
      const length = response.headers.get('content-length');
      return { offset: start, bytes: length ? start + Number(length) : undefined, chunks: () => body(response) };
    },
  };
}

/** `fetch` wraps every failure in "fetch failed". */
function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause ? rootCause(error.cause) : error.message || String((error as NodeJS.ErrnoException).code);
}
