// Why a dispatch stands by itself, and how the loops of its kernels were run.

import { MoveRight } from 'lucide-react';
import type { EntrySummary, LoopSummary, ReasonSummary } from '../../engine/plan-summary.js';
import { LineLink, NodeLink } from '../links.js';

/** The rest are a click away. */
const SHOWN_REMARKS = 4;

const TREATMENTS = { split: 'Loop split', block: 'Loop blocked', 'as-written': 'Loop as written' };

const asSentence = (text: string): string => `${text[0].toUpperCase()}${text.slice(1)}.`;

function Reason({ reason: { ids, fault, message, advice } }: { reason: ReasonSummary }) {
  const [earlier, later] = ids;
  return (
    <div className="reason">
      <div className="cluster wrap">
        {earlier && <NodeLink id={earlier} />}
        {later && <MoveRight size={13} aria-label="and then" />}
        {later && <NodeLink id={later} />}
        {fault && <LineLink at={fault} code={fault.code} />}
      </div>
      <p className="muted">{asSentence(message)}</p>
      {advice && <p>To join them, {advice}.</p>}
    </div>
  );
}

function Loop({ loop: { treatment, at, fault, message } }: { loop: LoopSummary }) {
  return (
    <div className="loop-note">
      <div className="cluster wrap">
        <strong className={treatment}>{TREATMENTS[treatment]}</strong>
        {at && <LineLink at={at} />}
        {fault && <span className="muted">because of</span>}
        {fault && <LineLink at={fault} code={fault.code} />}
      </div>
      <p className="muted">{asSentence(message)}</p>
    </div>
  );
}

export function Remarks({ entry: { loops, reasons } }: { entry: EntrySummary }) {
  // The nodes of one kernel have the same to say of its loops.
  const different = [...new Map(loops.map((loop) => [loop.message, loop])).values()];
  const remarks = [
    ...reasons.map((reason, position) => <Reason key={position} reason={reason} />),
    ...different.map((loop) => <Loop key={loop.message} loop={loop} />),
  ];
  const rest = remarks.slice(SHOWN_REMARKS);
  if (remarks.length === 0) return null;
  return (
    <div className="plan-remarks">
      {remarks.slice(0, SHOWN_REMARKS)}
      {rest.length > 0 && (
        <details>
          <summary>{rest.length} more</summary>
          {rest}
        </details>
      )}
    </div>
  );
}
