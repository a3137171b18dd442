// Keys and clicks that mean the same all over the page.

import { flushSync } from 'react-dom';
import { redo, undo } from '../../state/history.js';
import { runOnce } from '../../state/session.js';
import { saveFile } from '../../state/workspace.js';

type Action = () => unknown;

const HISTORY_INPUTS: Partial<Record<string, Action>> = { historyUndo: undo, historyRedo: redo };

/** Dialogs and search boxes are no part of the document, and keep the browser's undo. */
const hasOwnUndo = (target: EventTarget | null): boolean =>
  (target as Element).closest('dialog, .cm-panels, input[type="number"]') !== null;

function actionFor({ key, code, shiftKey, target }: KeyboardEvent): Action | undefined {
  // A keyboard for another alphabet has its shortcuts where the Latin one does.
  const letter = (/\P{ASCII}/u.test(key) ? code.replace('Key', '') : key).toLowerCase();
  if (key === 'Enter') return runOnce;
  if (letter === 's') return saveFile;
  if (hasOwnUndo(target)) return undefined;
  if (letter === 'z') return shiftKey ? redo : undo;
  return letter === 'y' ? redo : undefined;
}

const focusedField = (): HTMLInputElement | null => document.querySelector('.field input:focus');

/** Text that is still being typed takes effect when its field loses the focus. */
function perform(action: Action | undefined, event: Event): void {
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  const field = focusedField();
  flushSync(() => field?.blur());
  field?.focus();
  action();
}

let lastControl: Element | null = null;

function screenClick(event: MouseEvent): void {
  const target = event.target as Element;
  const control = target.closest('button, label, dialog');
  // The first half of a double click may have moved another control under the pointer.
  if (event.detail > 1 && control && control !== lastControl) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  lastControl = control;
  // The graph, and on an iPhone any button, leaves the focus where it was.
  const field = focusedField();
  if (field && !field.parentElement!.contains(target)) field.blur();
}

export function listenForInput(): void {
  const first = { capture: true };
  addEventListener('click', screenClick, first);
  addEventListener(
    'keydown',
    (event) => (event.ctrlKey || event.metaKey) && !event.altKey && perform(actionFor(event), event),
    first,
  );
  // The Edit menu, or a shake of the phone.
  addEventListener(
    'beforeinput',
    (event) => hasOwnUndo(event.target) || perform(HISTORY_INPUTS[event.inputType], event),
    first,
  );
}
