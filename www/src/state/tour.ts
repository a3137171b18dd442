import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { TOUR } from '../files/tour-steps.js';
import { edit, useEditor } from './editor.js';
import { attempt } from './notices.js';
import { runOnce } from './session.js';
import { open } from './workspace.js';

interface TourState {
  readonly isOffered: boolean;
  /** Missing unless the tour is on. */
  readonly step?: number;
}

const useVisits = create(persist(() => ({ hasVisited: false }), { name: 'kernelgraph-playground-visits' }));

export const useTour = create<TourState>(() => ({ isOffered: !useVisits.getState().hasVisited }));
try {
  useVisits.setState({ hasVisited: true });
} catch {
  // A full storage must not keep the page from loading. The tour is then offered again.
}

export const endTour = (): void => useTour.setState({ isOffered: false, step: undefined });

/** It is one edit, so Undo brings back what the user had tried. */
export function goToStep(step: number): void {
  const { doc, nodeId } = TOUR[step];
  edit((draft) => Object.assign(draft, doc));
  useEditor.setState({ nodeId, stage: 'graph', tab: doc.kernels.length > 0 ? 'Code' : 'Data' });
  useTour.setState({ isOffered: false, step });
}

export const startTour = (): Promise<void> =>
  attempt('start the tour', async () => {
    if (!(await open(TOUR[0].doc, { trusted: true }))) return;
    goToStep(0);
    runOnce();
  });

// The steps must not overwrite another document.
useEditor.subscribe(
  ({ opening }, before) => opening !== before.opening && useTour.setState({ step: undefined }),
);
