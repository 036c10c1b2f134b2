/** A set's questions with their indexes and models open in this process, for what measures or fits one stage alone. */
import { join } from 'node:path';
import { defaultHome } from '../src/client/home.ts';
import { Engine } from '../src/engine/engine.ts';
import type { PassageClass } from '../src/protocol/places.ts';
import { defaultSettings } from '../src/protocol/settings.ts';
import { classSignals } from '../src/retrieval/classifier.ts';
import type { Context } from '../src/retrieval/context.ts';
import type { Signals } from '../src/retrieval/linearModel.ts';
import { understand, wholeQuestion, type Query } from '../src/retrieval/query.ts';
import { embedQuestion } from '../src/retrieval/routing.ts';
import { loadQuestions, type SetName } from './questionSets.ts';
import { isHit, type LabelledQuestion } from './scoring.ts';

export interface Asked {
  context: Context;
  root: string;
  labelled: LabelledQuestion;
}

export async function openInProcess(
  set: SetName,
  workspaces: string,
): Promise<{ questions: Asked[]; close: () => Promise<unknown> }> {
  const { signal } = new AbortController();
  const engines: Engine[] = [];
  const questions: Asked[] = [];
  for (const { folder: root, questions: labelled } of await loadQuestions(set, workspaces)) {
    const engine = new Engine({
      modelsFolder: join(import.meta.dirname, '../models'),
      workerPath: join(import.meta.dirname, '../src/engine/indexWorker.ts'),
      notify() {},
      editorModel: () => Promise.reject(new Error('There is no editor.')),
    });
    engines.push(engine);
    await engine.configure({ roots: [root], home: defaultHome(), settings: defaultSettings });
    await engine.withModels((models) => models.download(signal));
    await engine.sync('complete', signal);
    const context = await engine.question(signal, async (own) => own);
    // One set of networks serves every workspace.
    const networks = questions[0]?.context.networks ?? context.networks;
    questions.push(...labelled.map((each) => ({ context: { ...context, networks }, root, labelled: each })));
  }
  return { questions, close: () => Promise.all(engines.map((engine) => engine.close())) };
}

/** What the classifier reads of a question. */
export async function classSignalsOf({ context, labelled }: Asked): Promise<{ query: Query; signals: Signals[] }> {
  const [reader, encoder] = [context.workspace.reader(), (await context.networks.encoder('encoder'))!];
  const query = await understand({ ...labelled, class: 'none' }, reader, encoder, 1);
  const neutral = await embedQuestion(encoder, null, query.earlier, query.text);
  return { query, signals: classSignals(encoder, { ...neutral, question: wholeQuestion(query) }, reader) };
}

export function answeringClasses({ context, root, labelled }: Asked): PassageClass[] {
  return labelled.evidence
    .flatMap(({ path }) => context.workspace.reader().passagesOfFile(root, path))
    .filter((passage) => isHit(passage, labelled))
    .map((passage) => passage.class);
}
