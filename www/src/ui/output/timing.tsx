import { useEffect } from 'react';
import { useEditor } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { measureSpeed } from '../../state/timing.js';
import { Speed } from '../compiler/speed.js';

/** What the compiler gains, for a document that asks to be timed. */
export function Timing() {
  const plan = useRun((state) => state.plan);
  const measurement = useRun((state) => state.measurement);
  const software = useRun((state) => state.adapter?.software);
  // The Compiler tab measures each plan for itself.
  useEffect(() => void (plan && useEditor.getState().tab !== 'Compiler' && measureSpeed()), [plan]);
  if (!plan) return null;
  return (
    <>
      <Speed measurement={measurement} />
      {software && (
        <p className="muted">
          This adapter runs on the CPU, where the compiler leaves out what pays on a GPU.
        </p>
      )}
    </>
  );
}
