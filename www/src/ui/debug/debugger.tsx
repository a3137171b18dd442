import { useDebug } from '../../state/debug-state.js';
import { useRun } from '../../state/run-state.js';
import { Console } from './console.js';
import { FindingList } from './findings.js';
import { StopControls } from './stop.js';
import { Watch } from './watch.js';

function Reports() {
  const findings = useDebug((state) => state.findings);
  const isStopped = useDebug(({ stop }) => stop !== undefined);
  const hasRun = useRun(({ runs, plan }) => plan !== undefined && (runs > 0 || isStopped));
  if (findings.length > 0) return <FindingList findings={findings} />;
  return (
    <p className="muted">
      {hasRun ? 'No index out of bounds, race, NaN or failed assert so far.' : 'Nothing has run yet.'}
    </p>
  );
}

export function Debugger() {
  const isOn = useDebug((state) => state.isOn);
  if (!isOn) return null;
  return (
    <section className="debugger" aria-label="Debugger">
      <section aria-label="Reports">
        <h3>Reports</h3>
        <Reports />
      </section>
      <section>
        <h3>Console</h3>
        <Console />
      </section>
      <section>
        <StopControls />
        <Watch />
      </section>
    </section>
  );
}
