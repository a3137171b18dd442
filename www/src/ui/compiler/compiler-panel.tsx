import { Gauge, Timer } from 'lucide-react';
import { useEffect } from 'react';
import type { Tuning } from '../../engine/measure.js';
import { useDebug } from '../../state/debug-state.js';
import { useRun } from '../../state/run-state.js';
import { setOptimize } from '../../state/session.js';
import { measureSpeed, tuneGraph } from '../../state/timing.js';
import { Button } from '../buttons.js';
import { Check } from '../fields.js';
import { Outline } from './outline.js';
import { formatTime, Speed } from './speed.js';

/** Two timings of one plan differ by about this much. */
const LEAST_GAIN = 1.05;

function describeTuning({ before, after }: Tuning): string {
  const gain = before / after;
  const verdict = gain >= LEAST_GAIN ? `${gain.toFixed(2)}× as fast` : 'no clear gain';
  return `Tuned for this GPU: ${formatTime(before)} a run before, and ${formatTime(after)} after (${verdict}).`;
}

function TuningNote({ isTuned }: { isTuned: boolean }) {
  const tuning = useRun((state) => state.tuning);
  if (!tuning && !isTuned) return null;
  return (
    <p role="status" aria-label="Tuning">
      {tuning ? describeTuning(tuning) : 'This plan follows an earlier tuning for this GPU.'}
    </p>
  );
}

function SuiteLink() {
  return (
    <p className="muted">
      To see what the compiler gains on other programs,{' '}
      <a href="suite.html" target="_blank">
        run the benchmark suite on your GPU
      </a>
      .
    </p>
  );
}

export function CompilerPanel() {
  const plan = useRun((state) => state.plan);
  const software = useRun((state) => state.adapter?.software);
  const optimize = useRun((state) => state.optimize);
  const measurement = useRun((state) => state.measurement);
  const isTuning = useRun((state) => state.activity === 'Tuning');
  const isDebugging = useDebug((state) => state.isOn);
  useEffect(() => void (plan && measureSpeed()), [plan]);
  if (!plan) return <p className="placeholder">Run the graph to see what the compiler makes of it.</p>;
  return (
    <div className="stack scroll">
      <div className="heading">
        <Check label="Optimize" role="switch" checked={optimize} onChange={setOptimize} />
        <Button label="Measure again" icon={Timer} disabled={isDebugging} onClick={measureSpeed} />
        <Button
          label="Tune"
          text={isTuning ? 'Tuning…' : 'Tune'}
          title="Time other plans on this GPU, and keep the fastest"
          icon={Gauge}
          disabled={isDebugging || isTuning || !optimize}
          onClick={tuneGraph}
        />
      </div>
      <Speed measurement={measurement} />
      <TuningNote isTuned={plan.tuned} />
      {software && (
        <p className="muted">This adapter runs on the CPU, where costs differ greatly from a GPU’s.</p>
      )}
      <h3>Dispatches, and why they stay apart</h3>
      <Outline outline={plan.outline} profile={measurement?.profile} />
      {measurement?.profile.timestamps === false && (
        <p className="muted">This device has no timestamps, so each time includes a round trip to it.</p>
      )}
      <details>
        <summary>
          The text of <code>explain()</code>
        </summary>
        <pre className="listing prose" role="note" aria-label="Explanation">
          {plan.explanation}
        </pre>
      </details>
      <SuiteLink />
    </div>
  );
}
