/** The webview's entry. The extension holds all state and sends it again whenever the page loads. */
import './toolkit.ts';
import './styles/base.css';
import './styles/text.css';
import './styles/thread.css';
import './styles/composer.css';
import type { MessageToView } from '../src/protocol/view.ts';
import { setFolders } from './citations.ts';
import { showComparison } from './comparison.ts';
import { element } from './dom.ts';
import { send } from './host.ts';
import { Sidebar } from './sidebar.ts';

const page =
  document.body.dataset.page === 'sidebar'
    ? new Sidebar()
    : document.body.appendChild(element('main', { class: 'comparison' }));

window.addEventListener('message', ({ data: message }: MessageEvent<MessageToView>) => {
  if (message.type === 'context') setFolders(message.context.folders);
  if (page instanceof Sidebar) page.receive(message);
  else if (message.type === 'comparison') showComparison(page, message.comparison);
});
send({ type: 'ready' });
