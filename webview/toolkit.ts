/** The only file that knows the toolkit's package. It must load before the window's `load` event to get its theme. */
import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeProgressRing,
  vsCodeTextArea,
  type Button,
  type ProgressRing,
  type TextArea,
} from '@vscode/webview-ui-toolkit';

declare global {
  interface HTMLElementTagNameMap {
    'vscode-button': Button;
    'vscode-progress-ring': ProgressRing;
    'vscode-text-area': TextArea;
  }
}

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeProgressRing(), vsCodeTextArea());
