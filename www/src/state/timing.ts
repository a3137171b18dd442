// Timing and tuning the open document.

import type { Doc } from '../document/schema.js';
import type { Machine } from '../engine/machine.js';
import { measure, tune } from '../engine/measure.js';
import { storeTuning } from '../files/tuning.js';
import { useEditor } from './editor.js';
import { attempt } from './notices.js';
import { enqueue } from './queue.js';
import { useRun } from './run-state.js';

/** Params may have been set since the last good version was built. Times in debug mode would say nothing. */
function docToTime(machine: Machine): Doc | undefined {
  if (machine.journal) return undefined;
  const { doc } = useEditor.getState();
  return machine.accepts(doc, useRun.getState().optimize) ? doc : machine.doc;
}

export function measureSpeed(): void {
  void enqueue(async (machine) => {
    const doc = docToTime(machine);
    if (!doc) return;
    useRun.setState({ activity: 'Measuring' });
    useRun.setState({ measurement: await measure(machine.builder, doc, useRun.getState().optimize) });
  });
}

export function tuneGraph(): void {
  void enqueue(async (machine) => {
    const doc = docToTime(machine);
    if (!doc) return;
    useRun.setState({ activity: 'Tuning' });
    const tuning = await tune(machine.builder, doc);
    await machine.replan();
    useRun.setState({ tuning, plan: machine.plan, measurement: undefined });
    await attempt('keep the tuning for your next visit', () => storeTuning(machine.gpu.tuning));
  });
}
