import type { Measurement } from '../../engine/measure.js';
import { useDebug } from '../../state/debug-state.js';

export const formatTime = (milliseconds: number): string =>
  milliseconds >= 1
    ? `${Number(milliseconds.toPrecision(3))} ms`
    : `${Number((1000 * milliseconds).toPrecision(3))} µs`;

export function Speed({ measurement }: { measurement: Measurement | undefined }) {
  const isDebugging = useDebug((state) => state.isOn);
  if (isDebugging)
    return <p className="speed muted">Debug mode runs each command by itself, so nothing is timed.</p>;
  if (!measurement) return <p className="speed muted">Measuring…</p>;
  const { optimized, plain } = measurement;
  const slowest = Math.max(optimized.milliseconds, plain.milliseconds);
  return (
    <div className="speed" role="group" aria-label="Speed-up">
      <p>
        <strong>{(plain.milliseconds / optimized.milliseconds).toFixed(2)}×</strong> speed-up
      </p>
      <div className="bars">
        {Object.entries({ on: optimized, off: plain }).map(([name, { milliseconds, dispatches }]) => (
          <div key={name}>
            <span>
              {name}: {formatTime(milliseconds)} a run, {dispatches}{' '}
              {dispatches === 1 ? 'dispatch' : 'dispatches'}
            </span>
            <i className={name} style={{ width: `${(100 * milliseconds) / slowest}%` }} />
          </div>
        ))}
      </div>
    </div>
  );
}
