/** Commands that start, reopen, copy and delete threads. */
import { count } from '../protocol/wording.ts';
import type { Commands } from './commands.ts';
import type { Conversation } from './conversation.ts';
import { confirm, inform } from './notifications.ts';
import { literal, pick } from './pickers.ts';
import type { Sidebar } from './sidebar.ts';
import { threadMarkdown } from './turnMarkdown.ts';
import { copy } from './webviewPage.ts';

export function threadCommands(conversation: Conversation, sidebar: Sidebar): Commands {
  const { threads } = conversation;
  return {
    newThread() {
      conversation.open();
      return sidebar.focus();
    },

    async openThread() {
      const choices = threads.all().map((thread) => ({
        label: literal(thread.turns[0]!.title.replace(/\s+/g, ' ').slice(0, 200)),
        description: `${count(thread.turns.length, 'turn')}, ${new Date(thread.updated).toLocaleString()}`,
        value: thread,
      }));
      if (choices.length === 0) return void inform('This workspace has no threads yet.');
      const thread = await pick('Open a thread', choices);
      if (!thread) return;
      if (thread !== threads.current) conversation.open(thread);
      await sidebar.focus();
    },

    async copyThread() {
      if (threads.current.turns.length === 0) return void inform('This thread is empty.');
      await copy(threadMarkdown(threads.current.turns));
    },

    async deleteThread() {
      const thread = threads.current;
      if (thread.turns.length === 0) return void inform('This thread is empty.');
      if (await confirm('Delete this thread?', 'This cannot be undone.', 'Delete')) conversation.delete(thread);
    },
  };
}
