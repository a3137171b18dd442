// The inspector's form for the edges that a node states.

import type { Edge } from '../../document/edges.js';
import { titleOf } from '../../document/lookup.js';
import { addEdge, removeEdge } from '../../document/node-edits.js';
import type { DocNode } from '../../document/schema.js';
import { edit } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { Check, Select } from '../fields.js';

/** With more, only the ticked ones have a box, and the rest are in a list. */
const MAX_BOXES = 24;

function link(edge: Edge, linked: boolean): void {
  edit((draft) => (linked ? addEdge(draft, edge, useRun.getState().edges ?? []) : removeEdge(draft, edge)));
}

export function NodeEdges({ node: { id, after = [] }, body }: { node: DocNode; body: readonly DocNode[] }) {
  const captions = new Map(
    [...Map.groupBy(body, titleOf)].flatMap(([title, namesakes]) =>
      namesakes.map((other) => [other.id, namesakes.length > 1 ? `${title} (${other.id})` : title]),
    ),
  );
  const others = body.map((other) => other.id).filter((other) => other !== id);
  if (others.length === 0) return null;
  const isLong = others.length > MAX_BOXES;
  return (
    <fieldset className="cluster wrap">
      <legend>Stated edges: runs after</legend>
      {(isLong ? after : others).map((other) => (
        <Check
          key={other}
          label={captions.get(other)!}
          checked={after.includes(other)}
          onChange={(linked) => link([other, id], linked)}
        />
      ))}
      {isLong && (
        <Select
          label="Also run after"
          value=""
          options={others.filter((other) => !after.includes(other))}
          caption={(other) => captions.get(other) ?? 'Add…'}
          onChoose={(other) => link([other, id], true)}
        />
      )}
    </fieldset>
  );
}
