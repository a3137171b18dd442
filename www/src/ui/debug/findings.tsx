import { grouped } from '../../document/limits.js';
import type { Finding } from '../../engine/journal.js';
import { LineLink, NodeLink } from '../links.js';
import { describeRun, KIND_NAMES } from './wording.js';

const LISTED_FINDINGS = 50;

function FindingItem({ finding: { cases, count } }: { finding: Finding }) {
  const [{ kind, nodeId, at, run, message }, ...others] = cases;
  return (
    <li>
      <div className="cluster wrap">
        <strong>{KIND_NAMES[kind]}</strong>
        <NodeLink id={nodeId} />
        {at && <LineLink at={at} />}
        <span className="muted">in {describeRun(run)}</span>
      </div>
      <p>{message}</p>
      {count > 1 && (
        <details>
          <summary>{grouped(count)} cases in all</summary>
          {others.map((other, position) => (
            <p key={position}>{other.message}</p>
          ))}
        </details>
      )}
    </li>
  );
}

export function FindingList({ findings }: { findings: readonly Finding[] }) {
  const unlisted = findings.length - LISTED_FINDINGS;
  return (
    <ol className="findings-list">
      {findings.slice(0, LISTED_FINDINGS).map((finding, position) => (
        <FindingItem key={position} finding={finding} />
      ))}
      {unlisted > 0 && <li className="muted">and {grouped(unlisted)} more</li>}
    </ol>
  );
}
