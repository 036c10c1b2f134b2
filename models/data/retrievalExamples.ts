/** Token ids for the encoder and the reranker. Both list the same passages and questions, in the same order. */
import { passageTokens } from '../../src/inference/embedding.ts';
import type { Tokenizer } from '../../src/inference/networks.ts';
import { passageClasses } from '../../src/protocol/places.ts';
import { readWording } from '../../src/retrieval/query.ts';
import { rerankerPassage, rerankerQuestion } from '../../src/retrieval/reranker.ts';
import { maxEarlierTurns, questionTokens } from '../../src/retrieval/routing.ts';
import { splitUnits } from '../../src/retrieval/units.ts';
import { encoderText } from '../../src/store/records.ts';
import { earlierTurns, unitLabels, type Collection, type TrainingQuestion } from './collection.ts';
import type { Noise } from './noise.ts';
import { pick, random } from './random.ts';

interface Form {
  earlier: string[];
  text: string;
}

/** With `ownCategories`, a public set's categories take the place of Footnote's classes. */
export function encoderExamples(
  collection: Collection,
  tokenizer: Tokenizer,
  noise: Noise,
  ownCategories = false,
): object {
  const encode = ({ earlier, text }: Form): object => questionTokens(tokenizer, earlier, text);
  return {
    name: collection.name,
    passages: collection.passages.map((passage) => ({
      // Training puts the frame and the control token back, since it varies the token.
      ids: passageTokens({ tokenizer, firstControlToken: 0 }, passage.class, encoderText(passage.path, passage)).slice(
        2,
        -1,
      ),
      class: ownCategories ? passage.category : passageClasses.indexOf(passage.class),
    })),
    questions: collection.questions.map((question) => {
      const clean = cleanForm(question);
      const { clues } = readWording(question.question, () => false);
      const heard = noise.heard(question);
      const variants = Object.entries({ ...question.variants, ...(heard && { heard }) });
      const before = clean.earlier.at(-1) ?? question.history.at(-1) ?? otherQuestion(collection, question);
      return {
        ...labels(question),
        clean: encode(clean),
        noisy: question.split === 'train' ? noisyForms(collection, question, noise).map(encode) : [],
        variants: Object.fromEntries(variants.map(([name, text]) => [name, encode({ ...clean, text })])),
        link: { ...encode({ earlier: [before], text: clean.text }), followsUp: clean.earlier.length > 0 },
        clues:
          question.split === 'train'
            ? []
            : clues.map(({ text, weight }) => ({ ...encode({ earlier: [], text }), weight })),
      };
    }),
  };
}

export function rerankerExamples(collection: Collection, tokenizer: Tokenizer, noise: Noise): object {
  const encode = ({ earlier, text }: Form): number[] => rerankerQuestion(tokenizer, earlier, text);
  const units = collection.passages.map(splitUnits);
  return {
    name: collection.name,
    passages: collection.passages.map((passage, place) => rerankerPassage(tokenizer, passage, units[place]!)),
    questions: collection.questions.map((question) => ({
      ...labels(question),
      clean: encode(cleanForm(question)),
      // Verifying and active retrieval use a statement, true or not, as the query.
      noisy: [
        ...noisyForms(collection, question, noise),
        ...(question.right ? [{ earlier: [], text: pick([question.right, question.wrong!])! }] : []),
      ].map(encode),
      pieces:
        question.evidence.length > 0
          ? question.positives.map((place) => unitLabels(question, collection.passages[place]!.path, units[place]!))
          : [],
    })),
  };
}

export function cleanForm(question: TrainingQuestion): Form {
  const read = (text: string): string => readWording(text, () => false).text;
  return { earlier: earlierTurns(question).slice(-maxEarlierTurns).map(read), text: read(question.question) };
}

function labels({ id, split, kind, positives, excluded, nearMisses }: TrainingQuestion): object {
  return { id, split, kind, positives, excluded, nearMisses };
}

function noisyForms(collection: Collection, question: TrainingQuestion, noise: Noise): Form[] {
  const { earlier, text } = cleanForm(question);
  const texts = [
    noise.typos(text),
    noise.typos(text),
    noise.typos(text, true),
    noise.heard(question) ?? noise.misheard(text),
  ];
  // An earlier turn on another topic, kept by mistake.
  const distracted = { earlier: [otherQuestion(collection, question), ...earlier], text };
  return [...texts.map((noisy) => ({ earlier, text: noisy })), distracted];
}

/** Often a question on the same file, which is the hardest change of topic to notice. */
function otherQuestion({ questions, passages }: Collection, question: TrainingQuestion): string {
  const fileOf = ({ positives }: TrainingQuestion): string | undefined => passages[positives[0] ?? -1]?.path;
  const sameFile = random() < 0.3;
  for (let tries = 0; tries < 30; tries++) {
    const other = pick(questions)!;
    const fits = other !== question && other.history.length === 0 && other.question.length < 160;
    if (fits && (!sameFile || tries > 20 || fileOf(other) === fileOf(question))) return other.question;
  }
  return 'What does this project do?';
}
