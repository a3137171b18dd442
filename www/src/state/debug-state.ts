// What the user has asked of debug mode, and what it has found.

import { create } from 'zustand';
import type { Stop } from '../document/stops.js';
import { readContents, type Contents } from '../engine/contents.js';
import { NO_NOTES, type Notes } from '../engine/journal.js';
import type { Machine } from '../engine/machine.js';
import { messageOf } from '../engine/problems.js';

interface DebugState extends Notes {
  readonly isOn: boolean;
  readonly stop?: Stop;
  /** The name of the buffer or temp to look at. */
  readonly watched?: string;
  /** What it holds, or why that is not known. */
  readonly sight?: Contents | string;
}

export const NOT_DEBUGGING = {
  ...NO_NOTES,
  isOn: false,
  stop: undefined,
  watched: undefined,
  sight: undefined,
} satisfies DebugState;

export const useDebug = create<DebugState>(() => NOT_DEBUGGING);

/** Shows the reports so far, and the watched buffer after all that was submitted. */
export async function showFindings(machine: Machine, running?: Promise<unknown>): Promise<void> {
  if (!machine.journal) return;
  const { watched } = useDebug.getState();
  const buffer = watched === undefined ? undefined : machine.lookInto(watched);
  const reading = buffer ? readContents(buffer).catch(messageOf) : 'No node has used it so far.';
  const [sight] = await Promise.all([reading, running]);
  useDebug.setState(({ isOn, watched: now }) =>
    isOn ? { ...machine.journal!.notes, ...(now === watched && { sight }) } : {},
  );
}
