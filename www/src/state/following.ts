// What each kind of edit means for the running document.

import { buildsAlike } from '../engine/build.js';
import { useEditor } from './editor.js';
import { clearMachine, countPending } from './queue.js';
import { useRun } from './run-state.js';
import { refresh, refreshViews, replayIfStill } from './session.js';

/** Long enough that a word is not compiled letter by letter. */
const TYPING_MILLISECONDS = 250;

let waiting: ReturnType<typeof setTimeout> | undefined;

function refreshAfter(milliseconds: number): void {
  if (waiting === undefined) countPending(1);
  clearTimeout(waiting);
  waiting = setTimeout(() => {
    waiting = undefined;
    refresh();
    countPending(-1);
  }, milliseconds);
}

export function followEdits(): void {
  useEditor.subscribe(({ doc, opening, trusted }, before) => {
    if (opening !== before.opening) {
      clearMachine();
      if (!trusted) refresh();
      return;
    }
    if (!buildsAlike(doc, before.doc))
      return refreshAfter(doc.kernels === before.doc.kernels ? 0 : TYPING_MILLISECONDS);
    if (doc.views !== before.doc.views) refreshViews();
    if (doc.params === before.doc.params || !useRun.getState().plan) return;
    useRun.setState({ change: 'Param set, with no compile' });
    replayIfStill();
  });
}
