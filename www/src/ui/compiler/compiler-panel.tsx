import { Timer } from 'lucide-react';
import { useEffect, useState } from 'react';
import { allNodes, titleOf } from '../../document/lookup.js';
import type { Measurement } from '../../engine/measure.js';
import type { PlanSummary } from '../../engine/plan-summary.js';
import { useDoc } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { measureSpeed, setOptimize } from '../../state/session.js';
import { Button } from '../buttons.js';
import { SourceEditor } from '../code/source-editor.js';
import { Check } from '../fields.js';
import { dispatchColor } from '../palette.js';
import { formatTime, Speed } from './speed.js';

const LISTED_DISPATCHES = 200;

function timeOf(profile: Measurement['profile'] | undefined, index: number): string {
  const timing = profile?.dispatches.at(index);
  if (!profile || !timing) return '';
  const { milliseconds, passes } = timing;
  if (passes === 0) return 'skipped';
  const time =
    milliseconds < profile.resolution ? `< ${formatTime(profile.resolution)}` : formatTime(milliseconds);
  return passes > 1 ? `${passes} × ${time}` : time;
}

function Dispatches({ plan, profile }: { plan: PlanSummary; profile: Measurement['profile'] | undefined }) {
  const doc = useDoc();
  const [open, setOpen] = useState<number>();
  const titles = new Map(allNodes(doc).map((node) => [node.id, titleOf(node)]));
  const unlisted = plan.dispatches.length - LISTED_DISPATCHES;
  return (
    <ol className="dispatches" aria-label="Dispatches">
      {plan.dispatches.slice(0, LISTED_DISPATCHES).map(({ ids, wgsl, passes }, index) => (
        <li key={index}>
          <button
            type="button"
            aria-expanded={open === index}
            title="Show the generated WGSL"
            onClick={() => setOpen(open === index ? undefined : index)}
          >
            <span className="badge" style={{ background: dispatchColor(index) }}>
              {index + 1}
            </span>
            <span className="grow">
              {ids.flatMap((id) => titles.get(id) ?? []).join(', ')}{' '}
              <span className="muted">{passes.join(' · ')}</span>
            </span>
            <time>{timeOf(profile, index)}</time>
          </button>
          {open === index && <SourceEditor label={`WGSL of dispatch ${index + 1}`} source={wgsl} />}
        </li>
      ))}
      {unlisted > 0 && <li className="muted">and {unlisted} more</li>}
    </ol>
  );
}

export function CompilerPanel() {
  const plan = useRun((state) => state.plan);
  const software = useRun((state) => state.adapter?.software);
  const optimize = useRun((state) => state.optimize);
  const measurement = useRun((state) => state.measurement);
  useEffect(() => void (plan && measureSpeed()), [plan]);
  if (!plan) return <p className="placeholder">Run the graph to see what the compiler makes of it.</p>;
  return (
    <div className="stack scroll">
      <div className="heading">
        <Check label="Optimize" role="switch" checked={optimize} onChange={setOptimize} />
        <Button label="Measure again" icon={Timer} onClick={measureSpeed} />
      </div>
      <Speed measurement={measurement} />
      {software && (
        <p className="muted">This adapter runs on the CPU, where costs differ greatly from a GPU’s.</p>
      )}
      <h3>Dispatches, with their time and WGSL</h3>
      <Dispatches plan={plan} profile={measurement?.profile} />
      {measurement?.profile.timestamps === false && (
        <p className="muted">This device has no timestamps, so each time includes a round trip to it.</p>
      )}
      <h3>Why</h3>
      <pre className="listing prose" role="note" aria-label="Explanation">
        {plan.explanation}
      </pre>
    </div>
  );
}
