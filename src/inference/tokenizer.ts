/** Loads a model folder's `tokenizer.json`. Needs no ONNX Runtime. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer as HubTokenizer } from '@huggingface/tokenizers';
import { FootnoteError } from '../protocol/errors.ts';
import type { Tokenizer } from './networks.ts';

interface AddedToken {
  id: number;
  content: string;
  special: boolean;
  normalized: boolean;
}

export function loadTokenizer(folder: string): Tokenizer {
  const path = join(folder, 'tokenizer.json');
  try {
    return tokenizerFrom(JSON.parse(readFileSync(path, 'utf8')), folder);
  } catch (cause) {
    throw new FootnoteError('damaged', `${path} cannot be read as a tokenizer. Replace it.`, { cause });
  }
}

/** A vocabulary takes about 20 MB, so this one lets go of it when idle and reads it again when needed. */
export function residentTokenizer(folder: string, idleMs: number): Tokenizer {
  let loaded: Tokenizer | undefined = loadTokenizer(folder);
  const idle = setTimeout(() => {
    loaded = undefined;
    globalThis.gc?.();
  }, idleMs).unref();
  const use = (): Tokenizer => {
    idle.refresh();
    return (loaded ??= loadTokenizer(folder));
  };
  return {
    encode: (text) => use().encode(text),
    decode: (ids) => use().decode(ids),
    special: (token) => use().special(token),
  };
}

function tokenizerFrom(definition: { added_tokens: AddedToken[] }, folder: string): Tokenizer {
  // Qwen3 does not mark `<think>` as special, but like every control token it is exempt from normalising.
  const isText = (token: AddedToken) => token.normalized && !token.special;
  const controls = new Map(definition.added_tokens.filter((t) => !isText(t)).map((t) => [t.content, t.id]));
  const controlIds = new Set(controls.values());
  // The library never learns the control tokens, so no text can spell one.
  const tokenizer = new HubTokenizer(
    { ...definition, added_tokens: definition.added_tokens.filter(isText) },
    { clean_up_tokenization_spaces: false },
  );
  return {
    // SmolLM's vocabulary lacks a few control bytes and has no unknown token. Python drops them too.
    encode: (text) => tokenizer.encode(text, { add_special_tokens: false }).ids.filter((id) => id !== undefined),
    decode(ids) {
      const text = ids.filter((id) => !controlIds.has(id) && tokenizer.id_to_token(id) !== undefined);
      return text.length > 0 ? tokenizer.decode(text) : '';
    },
    special(token) {
      const id = controls.get(token);
      if (id !== undefined) return id;
      throw new FootnoteError('unsupported', `The model in ${folder} has no ${token} token. Choose another model.`);
    },
  };
}
