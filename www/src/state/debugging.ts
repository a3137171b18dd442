// Switching debug mode, stopping a run, and choosing what to look at.

import { findNode, named, namesUsedIn } from '../document/lookup.js';
import { NOT_DEBUGGING, useDebug } from './debug-state.js';
import { useEditor } from './editor.js';
import { replaceMachine } from './queue.js';
import { useRun } from './run-state.js';
import { play, refresh, refreshViews, runOnce, trust } from './session.js';

/** Only a new runtime can change its mode, so the buffers start over. */
function switchRuntime(isOn: boolean): void {
  useDebug.setState({ ...NOT_DEBUGGING, isOn });
  replaceMachine();
}

export function setDebug(isOn: boolean): void {
  const { playing } = useRun.getState();
  switchRuntime(isOn);
  if (playing) void play();
  else if (useEditor.getState().trusted) runOnce();
  else refresh();
}

/** Debug mode is slow, so each document opens without it. */
export function endDebugging(): void {
  if (useDebug.getState().isOn) switchRuntime(false);
}

/** A node's last buffer is most often the one that it writes. */
function likelyOutput(id: string): string | undefined {
  const { doc } = useEditor.getState();
  return [...namesUsedIn([findNode(doc, id)!])].findLast((name) => named(doc.buffers, name));
}

/** Switches debug mode on if it is off. The loops around the node keep the passes that were chosen. */
export function runUpTo(id: string): void {
  if (!useDebug.getState().isOn) switchRuntime(true);
  trust();
  useRun.setState({ playing: false });
  useDebug.setState(({ stop, watched }) => ({
    stop: { id, passes: stop?.passes ?? {} },
    watched: watched ?? likelyOutput(id),
  }));
  refresh();
}

export function stopInPass(loopId: string, pass: number): void {
  useDebug.setState(({ stop }) => ({
    stop: stop && { ...stop, passes: { ...stop.passes, [loopId]: pass } },
  }));
  refresh();
}

export function watch(watched: string | undefined): void {
  useDebug.setState({ watched, sight: undefined });
  refreshViews();
}
