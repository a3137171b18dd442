import { ArrowDown, ArrowUp, Trash2, X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { COMMANDS } from '../../document/commands.js';
import { bodyHolding, findNode, titleOf } from '../../document/lookup.js';
import { removeNode, shiftNode } from '../../document/node-edits.js';
import { problemWith } from '../../engine/problems.js';
import { edit, selectNode, useDoc, useEditor } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { Button } from '../buttons.js';
import { NodeFindings, RunToHere } from '../debug/marks.js';
import { Fault } from '../fields.js';
import { NodeFields } from './node-fields.js';
import { NodeBodies, NodePlace } from './node-structure.js';

export function Inspector() {
  const doc = useDoc();
  const node = findNode(
    doc,
    useEditor((state) => state.nodeId),
  );
  const problems = useRun((state) => state.problems);
  const section = useRef<HTMLElement>(null);
  // The button that made this node is gone, so the keyboard carries on from here.
  useEffect(() => void (document.activeElement === document.body && section.current?.focus()), [node?.id]);
  if (!node) return null;
  const { id, type } = node;
  const body = bodyHolding(doc, id);
  const shift = (by: -1 | 1): void =>
    edit((draft) => shiftNode(draft, id, by, useRun.getState().edges ?? []));
  return (
    <section key={id} ref={section} tabIndex={-1} className="inspector" aria-label="Selected node">
      <header>
        <h2>{titleOf(node)}</h2>
        <span className="muted grow">{COMMANDS[type].summary}</span>
        <RunToHere id={id} />
        <Button
          label="Move earlier"
          icon={ArrowUp}
          text=""
          disabled={body[0] === node}
          onClick={() => shift(-1)}
        />
        <Button
          label="Move later"
          icon={ArrowDown}
          text=""
          disabled={body.at(-1) === node}
          onClick={() => shift(1)}
        />
        <Button
          label="Delete node"
          icon={Trash2}
          text=""
          onClick={() => edit((draft) => removeNode(draft, id))}
        />
        <Button label="Close the node" icon={X} text="" onClick={() => selectNode(undefined)} />
      </header>
      <div className="stack">
        <NodeFields node={node} />
        <Fault>{problemWith(problems, 'node', id)}</Fault>
        <NodeFindings id={id} />
        <NodeBodies node={node} />
        <NodePlace node={node} />
      </div>
    </section>
  );
}
