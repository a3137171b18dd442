import { useLayoutEffect, useRef } from 'react';
import { grouped } from '../../document/limits.js';
import { useDebug } from '../../state/debug-state.js';
import { showLine } from '../../state/editor.js';
import { describeRun } from './wording.js';

/** How near the end, in pixels, still counts as there. */
const SLACK = 4;

/** It follows new lines, unless the user has scrolled up. */
export function Console() {
  const printed = useDebug((state) => state.printed);
  const log = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) log.current?.scrollTo({ top: log.current.scrollHeight });
  }, [printed]);
  if (printed.length === 0) {
    return (
      <p className="muted">
        Nothing printed. Try <code>print("x is", x[i]);</code> in a kernel.
      </p>
    );
  }
  return (
    <div
      ref={log}
      className="console listing"
      role="log"
      aria-label="Console"
      aria-live="off"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) =>
        (follows.current = scrollTop + clientHeight >= scrollHeight - SLACK)
      }
    >
      {printed.map(({ message, at, item, run, unshown }, position) => (
        <div key={position}>
          {run !== printed[position - 1]?.run && <h4>{describeRun(run)}</h4>}
          <p>
            <samp>{message}</samp>
            <button type="button" className="muted" onClick={() => at && showLine(at)}>
              {at?.source}:{at?.line}
              {item && `, item ${item.join(', ')}`}
            </button>
          </p>
          {unshown > 0 && <p className="muted">and {grouped(unshown)} more from there</p>}
        </div>
      ))}
    </div>
  );
}
