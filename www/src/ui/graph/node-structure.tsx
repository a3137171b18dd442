// The inspector's form for where a node stands: its bodies, and what holds it.

import { Minus, Plus, Ungroup } from 'lucide-react';
import { memo } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { COMMAND_TYPES, COMMANDS } from '../../document/commands.js';
import { allNodes, bodyHolding, findNode, nodesIn, type Stages } from '../../document/lookup.js';
import { bodyAt, freshId, moveNode, unwrapNode, wrapNode, type Place } from '../../document/node-edits.js';
import type { DocNode } from '../../document/schema.js';
import { edit, selectNode, useEditor } from '../../state/editor.js';
import { Button } from '../buttons.js';
import { SelectField } from '../fields.js';
import { AddCommand } from './add-command.js';
import { NodeEdges } from './node-edges.js';

const WRAPPERS = COMMAND_TYPES.filter((type) => COMMANDS[type].bodies);

function placesFor(doc: Stages, node: DocNode): { place: Place; caption: string }[] {
  const inside = nodesIn([node]);
  const bodies = allNodes(doc)
    .filter((holder) => !inside.includes(holder))
    .flatMap(({ id, label, type, bodies = [] }) =>
      bodies.map((_, position) => ({
        place: { holder: id, position },
        caption: `${label ?? id}: ${COMMANDS[type].bodies?.caption(position)}`,
      })),
    );
  return [{ place: 'graph', caption: 'Each run' }, { place: 'setup', caption: 'Setup' }, ...bodies];
}

export function NodeBodies({ node: { id, type, bodies = [] } }: { node: DocNode }) {
  const facts = COMMANDS[type].bodies;
  if (!facts) return null;
  const change = (how: (bodies: DocNode[][]) => unknown): void =>
    edit((draft) => how(findNode(draft, id)!.bodies!));
  const unwrap = (): void => {
    edit((draft) => unwrapNode(draft, id));
    selectNode(bodies.flat().at(0)?.id);
  };
  return (
    <div className="cluster wrap">
      {bodies.map((_, position) => (
        <AddCommand
          key={position}
          label={`Add to ${facts.caption(position)}`}
          place={{ holder: id, position }}
        />
      ))}
      {bodies.length < facts.max && (
        <Button label="Another body" icon={Plus} onClick={() => change((all) => all.push([]))} />
      )}
      {bodies.length > facts.min && (
        <Button
          label="Remove the last body"
          icon={Minus}
          onClick={({ detail: clicks }) => clicks < 2 && change((all) => all.pop())}
        />
      )}
      <Button label="Unwrap" title="Put its nodes in its place" icon={Ungroup} onClick={unwrap} />
    </div>
  );
}

/** It lists every node, so it is spared the edits that change none. */
export const NodePlace = memo(function NodePlace({ node }: { node: DocNode }) {
  const doc = useEditor(useShallow(({ doc: { setup, graph } }) => ({ setup, graph })));
  const { id } = node;
  const body = bodyHolding(doc, id);
  const places = placesFor(doc, node);
  const move = (place: Place): void => {
    edit((draft) => moveNode(draft, id, place));
    selectNode(id);
  };
  return (
    <>
      <div className="fields">
        <SelectField
          label="Inside"
          value={String(places.findIndex(({ place }) => bodyAt(doc, place) === body))}
          options={places.map((_, index) => String(index))}
          caption={(index) => places[Number(index)].caption}
          onChoose={(index) => move(places[Number(index)].place)}
        />
        <div className="field wide">
          <span>Wrap in</span>
          <div className="cluster wrap">
            {WRAPPERS.map((type) => (
              <Button
                key={type}
                label={`Wrap in ${type}`}
                text={type}
                onClick={() => {
                  const wrapperId = freshId(doc, type);
                  edit((draft) => wrapNode(draft, id, wrapperId, type));
                  selectNode(wrapperId);
                }}
              />
            ))}
          </div>
        </div>
      </div>
      <NodeEdges node={node} body={body} />
    </>
  );
});
