/** Tree-sitter and its grammars, loaded on first use. */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';

const require = createRequire(join(import.meta.dirname, 'grammars'));
const parsers = new Map<string, Promise<TreeSitter.Parser>>();
let runtime: Promise<typeof TreeSitter> | undefined;

export function parserFor(grammar: string): Promise<TreeSitter.Parser> {
  if (!parsers.has(grammar)) parsers.set(grammar, loadParser(grammar));
  return parsers.get(grammar)!;
}

async function loadParser(grammar: string): Promise<TreeSitter.Parser> {
  const { Parser, Language } = await (runtime ??= loadRuntime());
  const language = await Language.load(require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`));
  return new Parser().setLanguage(language);
}

async function loadRuntime(): Promise<typeof TreeSitter> {
  const treeSitter = require('@vscode/tree-sitter-wasm') as typeof TreeSitter;
  await treeSitter.Parser.init();
  return treeSitter;
}
