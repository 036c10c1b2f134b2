/** A generator outside the engine: an OpenAI-compatible server, or one of the editor's language models. */
import { PassThrough } from 'node:stream';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { createProxyFetch } from '../inference/proxyFetch.ts';
import type { ChatMessage, EditorModel } from '../protocol/engine.ts';
import { FootnoteError } from '../protocol/errors.ts';
import type { RemoteGenerator, Settings } from '../protocol/settings.ts';
import { chatMessages } from './prompt.ts';
import type { Writer } from './writer.ts';

type Endpoint = Extract<RemoteGenerator, { kind: 'endpoint' }>;

interface Chunk {
  choices?: { delta?: { content?: string | null }; finish_reason?: string | null }[];
  error?: { message?: string };
}

const maxTokens = 400;

/** `silenceMs` is how long a server may send nothing; loading a model can take it most of a minute. */
export function remoteWriter(
  remote: RemoteGenerator,
  settings: Settings,
  editorModel?: EditorModel,
  silenceMs = 60_000,
): Writer {
  if (remote.kind === 'endpoint' && !/^https?:$/.test(URL.parse(remote.url)?.protocol ?? '')) {
    throw new FootnoteError(
      'bad-input',
      `The endpoint "${remote.url}" is not a URL. Give one such as http://localhost:11434/v1.`,
    );
  }
  return {
    device: remote.kind === 'endpoint' ? new URL(remote.url).host : remote.model,
    mode: 'base',
    calibrated: false,
    maxPieces: maxTokens,
    promptLength: () => Promise.resolve(0),
    async *write(prompt, signal) {
      const messages = chatMessages(prompt);
      const done = new AbortController();
      const either = AbortSignal.any([signal, done.signal]);
      try {
        const texts =
          remote.kind === 'endpoint'
            ? fromEndpoint(remote, settings, messages, silenceMs, either)
            : fromEditor(remote.model, editorModel, messages, either);
        for await (const text of texts) yield { text, probability: 1 };
      } finally {
        done.abort();
      }
    },
  };
}

async function* fromEndpoint(
  { url, model, apiKey }: Endpoint,
  settings: Settings,
  messages: ChatMessage[],
  silenceMs: number,
  signal: AbortSignal,
): AsyncIterable<string> {
  const { host, hostname } = new URL(url);
  const failure = (what: string, cause?: unknown): FootnoteError =>
    new FootnoteError('network', `The server at ${host} ${what}. Check the server and the endpoint setting.`, {
      cause,
    });
  // Workspace text meant for this machine must not pass through a proxy.
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  const fetch = createProxyFetch(isLocal ? { noProxy: ['*'] } : settings);
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), silenceMs);
  try {
    const response = await fetch(`${url.replace(/\/+$/, '').replace(/\/chat\/completions$/, '')}/chat/completions`, {
      method: 'POST',
      redirect: 'error',
      headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body: JSON.stringify({ model, messages, stream: true, temperature: 0, max_tokens: maxTokens }),
      signal: AbortSignal.any([signal, silence.signal]),
    });
    if (!response.ok || !response.body)
      throw failure(`answered ${response.status}: ${(await response.text()).slice(0, 200)}`);
    const body = response.body as ReadableStream<BufferSource>;
    for await (const { data } of body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())) {
      timer.refresh();
      if (data === '[DONE]') return;
      const { choices, error } = JSON.parse(data) as Chunk;
      if (error) throw failure(`reported an error: ${error.message ?? data}`);
      if (choices?.[0]?.delta?.content) yield choices[0].delta.content;
      if (choices?.[0]?.finish_reason) return;
    }
    throw failure('cut its reply off');
  } catch (error) {
    if (error instanceof FootnoteError || signal.aborted) throw error;
    throw failure(
      silence.signal.aborted
        ? `timed out after ${silenceMs / 1000} s of silence`
        : 'could not be reached, or cut its reply off',
      error,
    );
  } finally {
    clearTimeout(timer);
  }
}

function fromEditor(
  model: string,
  editorModel: EditorModel | undefined,
  messages: ChatMessage[],
  signal: AbortSignal,
): AsyncIterable<string> {
  if (!editorModel)
    throw new FootnoteError('unsupported', "The editor's language models can be used only in the editor.");
  const texts = new PassThrough({ objectMode: true });
  editorModel({ model, messages }, (text) => texts.write(text), signal).then(
    () => texts.end(),
    (error: Error) => texts.destroy(error),
  );
  return texts;
}
