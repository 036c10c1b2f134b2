/** The baseline, standing in for Continue with Ollama: the top five chunks in a prompt to the base weights. */
import { existsSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { getLlama } from 'node-llama-cpp';
import { hubFolder } from '../hubFolder.ts';
import type { Asked, OpenPeer } from '../peer.ts';
import { convertToGguf } from './gguf.ts';
import { buildIndex, type Chunk } from './stockIndex.ts';
import { stockSettings } from './stockSettings.ts';

process.env.ORT_DISABLE_TELEMETRY = '1';
const { pipeline } = await import('@huggingface/transformers');

export const openStockRecipe: OpenPeer = async ({ cache, threads, gpu, modelSource }) => {
  mkdirSync(cache, { recursive: true });
  const modelPath = join(cache, `${basename(stockSettings.generator)}-Q8_0.gguf`);
  if (!existsSync(modelPath)) await convertToGguf(await hubFolder(stockSettings.generator, modelSource), modelPath);
  const llama = await getLlama({ gpu: gpu && 'auto', build: 'never', maxThreads: threads });
  const model = await llama.loadModel({ modelPath });
  const context = await model.createContext({ contextSize: 4096, threads, flashAttention: true });
  const sequence = context.getSequence();
  const embedder = await pipeline('feature-extraction', stockSettings.embedder, {
    dtype: stockSettings.embedderType,
    cache_dir: cache,
    session_options: { intraOpNumThreads: threads },
  });
  const tools = {
    countTokens: (text: string) => model.tokenize(text).length,
    embed: async (text: string) => (await embedder(text, { pooling: 'mean', normalize: true })).data as Float32Array,
  };

  async function generate(prompt: string) {
    const tokens = model.tokenize(prompt, true);
    // What the prompt shares with the last one stays in the KV cache, as it does in Ollama.
    await sequence.adaptStateToTokens(tokens.slice(0, -1), false);
    const generated = [];
    let firstTokenAt = 0;
    for await (const token of sequence.evaluate(tokens.slice(sequence.nextTokenIndex), { temperature: 0 })) {
      firstTokenAt ||= performance.now();
      if (generated.push(token) === stockSettings.maxNewTokens) break;
    }
    return {
      answer: model.detokenize(generated).trim(),
      promptTokens: tokens.length,
      generatedTokens: generated.length,
      generateMs: firstTokenAt && performance.now() - firstTokenAt,
    };
  }

  return {
    async open(folder) {
      const retrieve = await buildIndex(folder, tools, cache);
      const search = ({ question, history }: Asked, top: number) => retrieve([...history, question].join(' '), top);
      return {
        search,
        async ask(asked) {
          const sources = await search(asked, stockSettings.promptChunks);
          return { ...(await generate(chatPrompt(asked, sources))), sources };
        },
      };
    },
    close: () => llama.dispose(),
  };
};

/** The best chunk comes last, next to the question, where a small model reads best. */
function chatPrompt({ question, history }: Asked, chunks: Chunk[]): string {
  const user = [
    ...chunks.toReversed().map(({ path, text }) => `Excerpt from ${path}:\n${text}`),
    stockSettings.instruction,
    [...history.map((earlier) => `Earlier question: ${earlier}`), `Question: ${question}`].join('\n'),
  ].join('\n\n');
  return `<|im_start|>system\n${stockSettings.system}<|im_end|>\n<|im_start|>user\n${user}<|im_end|>\n<|im_start|>assistant\n`;
}
