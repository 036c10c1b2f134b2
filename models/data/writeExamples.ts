/** `npm run examples`: writes what models/train reads, so that splitting, noise and prompts exist only in TypeScript. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Argument, program } from 'commander';
import type { Tokenizer } from '../../src/inference/networks.ts';
import { loadTokenizer } from '../../src/inference/tokenizer.ts';
import { passageClasses } from '../../src/protocol/places.ts';
import { packageCollections, type Collection } from './collection.ts';
import { extractorExamples } from './extractorExamples.ts';
import { generatorExamples, haluEvalExamples, truthfulQaExamples } from './generatorExamples.ts';
import { inputFormat, type Role } from './inputFormats.ts';
import { withMinedPairs } from './mining.ts';
import { loadNoise } from './noise.ts';
import { retrievalSet, squadTraining } from './publicSets.ts';
import { sample } from './random.ts';
import { encoderExamples, rerankerExamples } from './retrievalExamples.ts';
import { verifierExamples } from './verifierExamples.ts';

const encoderBase = 'ibm-granite/granite-embedding-small-english-r2';
const pairBase = 'cross-encoder/ms-marco-MiniLM-L6-v2';
const extractorBase = 'deepset/tinyroberta-squad2';
/** Training questions taken from each public set. */
const publicTraining = { 'so-snippets': 500, doc2dial: 500, lfrqa: 400 };
const studiedSets = ['noiseqa', 'scifact', 'cosqa', 'doc2dial', 'mtrag', 'tomt-books'];

program
  .addArgument(new Argument('<what>').choices(['retrieval', 'studies', 'extractor', 'verifier', 'generator', 'paper']))
  .requiredOption('--models <folder>', 'base models, as `footnote models export` writes them')
  .requiredOption('--public <folder>', 'public data sets')
  .option('--misspellings <file>', "codespell's dictionary.txt, for retrieval and studies", '')
  .option('--packages <folder>', 'where the packages are unpacked', '.cache/packages')
  .option('--out <folder>', 'where the examples go', '.cache/examples')
  .option('--generator <name>', 'a folder under --models', 'HuggingFaceTB/SmolLM2-360M-Instruct')
  .option('--count <number>', 'examples for generator and paper', Number, 5000)
  .parse();
const options = program.opts<
  Record<'models' | 'public' | 'misspellings' | 'packages' | 'out' | 'generator', string> & { count: number }
>();
const tokenizerOf = (base: string): Tokenizer => loadTokenizer(join(options.models, base));

const writers: Record<string, () => Promise<void>> = {
  async retrieval() {
    const collections = [
      ...(await packageCollections(options.packages)).map((own) =>
        own.questions[0]!.split === 'train' ? withMinedPairs(own) : own,
      ),
      ...Object.entries(publicTraining).map(([name, count]) =>
        trainingSample(retrievalSet(options.public, name), count),
      ),
      trainingSample(squadTraining(options.public), 600),
    ];
    writeEncoderExamples('encoder', collections);
    const [tokenizer, noise] = [tokenizerOf(pairBase), noiseFor(collections)];
    write('reranker', 'reranker', pairBase, {
      ...frame(tokenizer),
      collections: collections.map((each) => rerankerExamples(each, tokenizer, noise)),
    });
  },
  async studies() {
    for (const name of studiedSets) {
      const set = retrievalSet(options.public, name);
      writeEncoderExamples(name, [{ ...set, questions: set.questions.filter(({ split }) => split === 'test') }]);
    }
    writeEncoderExamples(
      'doc2dial-categories',
      [retrievalSet(options.public, 'doc2dial')],
      ['car', 'social', 'student', 'veteran'],
    );
  },
  async extractor() {
    const tokenizer = tokenizerOf(extractorBase);
    const collections = (await packageCollections(options.packages)).filter(
      ({ questions }) => questions[0]!.split !== 'test',
    );
    write('extractor', 'extractor', extractorBase, {
      cls: tokenizer.special('<s>'),
      sep: tokenizer.special('</s>'),
      collections: collections.map((collection) => extractorExamples(collection, tokenizer)),
    });
  },
  async verifier() {
    const tokenizer = tokenizerOf(pairBase);
    const collections = (await packageCollections(options.packages)).filter(
      ({ questions }) => questions[0]!.split !== 'test',
    );
    write('verifier', 'verifier', pairBase, {
      ...frame(tokenizer),
      examples: verifierExamples(collections, options.public, tokenizer),
    });
  },
  async generator() {
    const collections = await packageCollections(options.packages);
    const examples = generatorExamples(collections, generatorVocabulary(), options.count);
    write('generator', 'generator', options.generator, { examples });
  },
  async paper() {
    const vocabulary = generatorVocabulary();
    write('halueval', 'generator', options.generator, {
      examples: haluEvalExamples(options.public, vocabulary, options.count),
    });
    write('truthfulqa', 'generator', options.generator, { examples: truthfulQaExamples(options.public, vocabulary) });
  },
};
await writers[program.args[0]!]!();

/** `categories` names a public set's own, in their alphabetical order, by one word each. */
function writeEncoderExamples(name: string, collections: Collection[], categories?: string[]): void {
  const [tokenizer, noise] = [tokenizerOf(encoderBase), noiseFor(collections)];
  write(name, 'encoder', encoderBase, {
    ...frame(tokenizer),
    classWords: [...(categories ?? passageClasses), 'query'].map((word) => tokenizer.encode(` ${word}`)[0]),
    collections: collections.map((collection) =>
      encoderExamples(collection, tokenizer, noise, categories !== undefined),
    ),
  });
}

function noiseFor(collections: Collection[]): ReturnType<typeof loadNoise> {
  return loadNoise(
    options.misspellings,
    collections.flatMap(({ questions }) => questions),
  );
}

/** Some of the training questions, with their passages and three times as many others. */
function trainingSample({ name, passages, questions }: Collection, count: number): Collection {
  const taken = sample(
    questions.filter(({ split }) => split === 'train'),
    count,
  );
  const places = [
    ...new Set([
      ...taken.flatMap(({ positives, nearMisses }) => [...positives, ...nearMisses]),
      ...sample(passages, 3 * count).map(({ id }) => id),
    ]),
  ];
  const moved = (old: number[]): number[] => old.map((place) => places.indexOf(place));
  return {
    name,
    passages: places.map((place) => passages[place]!),
    questions: taken.map((question) => ({
      ...question,
      positives: moved(question.positives),
      nearMisses: moved(question.nearMisses),
    })),
  };
}

function generatorVocabulary(): { tokenizer: Tokenizer; architecture: 'llama' | 'qwen3' } {
  const config = JSON.parse(readFileSync(join(options.models, options.generator, 'config.json'), 'utf8')) as {
    model_type: 'llama' | 'qwen3';
  };
  return { tokenizer: tokenizerOf(options.generator), architecture: config.model_type };
}

function frame(tokenizer: Tokenizer): object {
  return { cls: tokenizer.special('[CLS]'), sep: tokenizer.special('[SEP]') };
}

function write(name: string, role: Role, base: string, content: object): void {
  mkdirSync(options.out, { recursive: true });
  const file = join(options.out, `${name}.json.gz`);
  writeFileSync(file, gzipSync(JSON.stringify({ name, base, inputFormat: inputFormat(role), ...content })));
  console.error(`Wrote ${file}`);
}
