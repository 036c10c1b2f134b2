/** `@footnote` in the editor's chat. */
import * as vscode from 'vscode';
import type { Quotation } from '../protocol/places.ts';
import { Footnotes, placeLabel } from '../protocol/wording.ts';
import { documentUri } from './citations.ts';
import type { Engine } from './engine.ts';
import { messageOf } from './failures.ts';
import { activeEditorContext } from './files.ts';
import { signalOf } from './notifications.ts';
import { destination, guardLevel } from './settings.ts';
import { answerMarkdown } from './turnMarkdown.ts';

const participantId = 'footnote.chat';

export function registerChatParticipant(engine: Engine, extensionUri: vscode.Uri): vscode.Disposable {
  const participant = vscode.chat.createChatParticipant(participantId, async ({ prompt }, chat, stream, token) => {
    const history = chat.history.flatMap((turn) => (turn instanceof vscode.ChatRequestTurn ? turn.prompt : []));
    const guard = guardLevel();
    stream.progress('Searching the workspace…');
    try {
      // Chat cannot take text back, and the finished answer replaces what was streamed: so only sources stream.
      const answer = await engine.request(
        'ask',
        { question: prompt, history, guard, editor: activeEditorContext() },
        {
          signal: signalOf(token),
          onEvent(event) {
            if (event.type !== 'sources') return;
            for (const source of event.sources) stream.reference(locationOf(source));
            stream.progress(`Writing the answer with ${destination() ?? 'the local model'}…`);
          },
        },
      );
      stream.markdown(`${answerMarkdown(answer, guard)}\n`);
      const places = answer.outcome === 'abstained' ? answer.sources : new Footnotes(answer.sentences).quotations;
      places.forEach((quotation, index) => {
        stream.markdown(`\n${index + 1}. `);
        stream.anchor(locationOf(quotation), placeLabel(quotation));
      });
      return {};
    } catch (error) {
      return token.isCancellationRequested ? {} : { errorDetails: { message: messageOf(error) } };
    }
  });
  participant.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
  return participant;
}

function locationOf(place: Quotation): vscode.Location {
  return new vscode.Location(documentUri(place), new vscode.Range(place.startLine - 1, 0, place.endLine - 1, 0));
}
