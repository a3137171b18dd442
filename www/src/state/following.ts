// What each kind of edit means for the running document.

import { buildsAlike, runsAlike } from '../document/likeness.js';
import { endDebugging } from './debugging.js';
import { useEditor } from './editor.js';
import { clearMachine } from './queue.js';
import { useRun } from './run-state.js';
import { refresh, refreshAfter, refreshViews } from './session.js';

/** Long enough that a word is not compiled letter by letter. */
const TYPING_MILLISECONDS = 250;

export function followEdits(): void {
  useEditor.subscribe(({ doc, opening, trusted }, { doc: before, opening: lastOpening }) => {
    if (opening !== lastOpening) {
      endDebugging();
      clearMachine();
      useRun.setState({ optimize: true });
      if (!trusted) refresh();
    } else if (!buildsAlike(doc, before)) {
      refreshAfter(doc.kernels === before.kernels ? 0 : TYPING_MILLISECONDS);
    } else if (trusted && !runsAlike(doc, before)) {
      if (useRun.getState().plan) useRun.setState({ change: 'Param set, with no compile' });
      refresh();
    } else if (before.animated && !doc.animated) {
      refresh();
    } else if (doc.views !== before.views) {
      refreshViews();
    }
  });
}
