import { redo, undo } from '../../state/editor.js';
import { runOnce } from '../../state/session.js';
import { saveFile } from '../../state/workspace.js';

function actionFor({ key, shiftKey, target }: KeyboardEvent): (() => unknown) | undefined {
  if (key === 'Enter') return runOnce;
  if (key === 's') return saveFile;
  // Text has an undo of its own.
  if ((target as Element).closest('input:not([type]), textarea, .cm-editor')) return undefined;
  if (key.toLowerCase() === 'z') return shiftKey ? redo : undo;
  return key === 'y' ? redo : undefined;
}

export function listenForShortcuts(): void {
  const listener = (event: KeyboardEvent): void => {
    const action = (event.ctrlKey || event.metaKey) && actionFor(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    // Text that is still being typed takes effect when its field loses the focus.
    if (event.target instanceof HTMLInputElement) {
      event.target.blur();
      event.target.focus();
    }
    action();
  };
  addEventListener('keydown', listener, { capture: true });
}
