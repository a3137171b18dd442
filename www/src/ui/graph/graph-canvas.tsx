import { Background, Controls, ReactFlow } from '@xyflow/react';
import { useMemo, useState, type KeyboardEvent } from 'react';
import type { Edge } from '../../document/edges.js';
import { findNode } from '../../document/lookup.js';
import { addEdge, edgeRefusal, removeEdge, removeNode } from '../../document/node-edits.js';
import type { DocNode } from '../../document/schema.js';
import { edit, selectNode, useEditor } from '../../state/editor.js';
import { warn } from '../../state/notices.js';
import { useRun } from '../../state/run-state.js';
import { useDark } from '../../state/theme.js';
import { useSize } from '../use-size.js';
import { flowEdges, flowNodes } from './flow-elements.js';
import { isLarge, layOut } from './layout.js';
import { NodeCard } from './node-card.js';
import { useFraming } from './use-framing.js';

const NODE_TYPES = { card: NodeCard };
const STEPS: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1 };

export function GraphCanvas({ body }: { body: readonly DocNode[] }) {
  const known = useRun((state) => state.edges);
  const nodeId = useEditor((state) => state.nodeId);
  const [selectedEdge, selectEdge] = useState<Edge>();
  const large = isLarge(body);
  const frame = useMemo(() => layOut(body, known), [body, known]);
  const nodes = useMemo(() => flowNodes(frame), [frame]);
  const edges = useMemo(
    () => flowEdges(frame, { isLarge: large, nodeId, selectedEdge }),
    [frame, selectedEdge, large, nodeId],
  );
  const [element, room] = useSize();
  useFraming(frame, room, nodeId);

  const refusalOf = (edge: Edge): string | undefined =>
    edgeRefusal(useEditor.getState().doc, edge, known ?? []);
  const select = (id?: string, edge?: Edge): void => {
    selectNode(id);
    selectEdge(edge);
  };
  const remove = (): void => {
    if (nodeId && findNode(useEditor.getState().doc, nodeId)) edit((draft) => removeNode(draft, nodeId));
    else if (selectedEdge) edit((draft) => removeEdge(draft, selectedEdge));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key } = event;
    const step = STEPS[key];
    if (key === 'Escape') return select();
    if (step) select(nodes[nodes.findIndex(({ id }) => id === nodeId) + step]?.id ?? nodeId);
    else if (key === 'Delete' || key === 'Backspace') remove();
    else return;
    event.preventDefault();
    // The card that had the focus may leave the page.
    element.current?.focus();
  };
  return (
    <div ref={element} className="canvas" tabIndex={-1} onKeyDown={onKeyDown}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        forceColorMode={useDark() ? 'dark' : 'light'}
        nodesDraggable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        deleteKeyCode={null}
        minZoom={0.1}
        onlyRenderVisibleElements={large}
        onNodeClick={(_, { id }) => select(id)}
        onPaneClick={() => select()}
        onEdgeClick={(_, { source, target }) => {
          select(undefined, [source, target]);
          element.current?.focus();
        }}
        isValidConnection={({ source, target }) => !refusalOf([source, target])}
        onConnect={({ source, target }) => edit((draft) => addEdge(draft, [source, target], known ?? []))}
        onConnectEnd={(_, { isValid, fromHandle, toHandle }) => {
          if (isValid || !fromHandle || !toHandle || fromHandle.type === toHandle.type) return;
          const [from, to] = fromHandle.type === 'source' ? [fromHandle, toHandle] : [toHandle, fromHandle];
          const refusal = refusalOf([from.nodeId, to.nodeId]);
          if (refusal) warn(refusal);
        }}
      >
        <Background gap={18} />
        <Controls showInteractive={false} />
      </ReactFlow>
    </div>
  );
}
