import {
  Background,
  Controls,
  MarkerType,
  ReactFlow,
  useReactFlow,
  type Edge as FlowEdge,
} from '@xyflow/react';
import { useEffect, useMemo, useState, type KeyboardEvent } from 'react';
import { findNode, type Edge } from '../../document/lookup.js';
import { addEdge, edgeRefusal, removeEdge, removeNode } from '../../document/node-edits.js';
import type { DocNode } from '../../document/schema.js';
import { edit, selectNode, useEditor } from '../../state/editor.js';
import { warn } from '../../state/notices.js';
import { useRun } from '../../state/run-state.js';
import { useDark } from '../../state/theme.js';
import { useSize } from '../use-size.js';
import { layOut, type Frame } from './layout.js';
import { NodeCard, type CardNode } from './node-card.js';

const NODE_TYPES = { card: NodeCard };
const MARGIN = 20;
/** A tall graph starts at its top and is panned, rather than shrunk until it cannot be read. */
const [MIN_FIT_ZOOM, MAX_FIT_ZOOM] = [0.55, 1.1];

function flowNodes({ boxes }: Frame, parentId?: string): CardNode[] {
  return boxes.flatMap((box): CardNode[] => {
    const { node, x, y, width, height, bodies } = box;
    const own = { id: node.id, parentId, position: { x, y }, width, height, measured: { width, height } };
    return [{ ...own, type: 'card', data: { box } }, ...bodies.flatMap((body) => flowNodes(body, node.id))];
  });
}

function flowEdges({ boxes, edges }: Frame, selected: Edge | undefined): FlowEdge[] {
  const own = edges.map((edge): FlowEdge => {
    const [source, target] = edge;
    const stated = boxes.some(({ node }) => node.id === target && node.after?.includes(source));
    const kind = stated ? 'stated' : 'automatic';
    return {
      id: String(edge),
      source,
      target,
      className: kind,
      ariaLabel: `${kind} edge from ${source} to ${target}`,
      selected: stated && String(selected) === String(edge),
      markerEnd: { type: MarkerType.ArrowClosed, color: `var(--${kind}-edge)`, width: 14, height: 14 },
    };
  });
  return [...own, ...boxes.flatMap(({ bodies }) => bodies.flatMap((body) => flowEdges(body, selected)))];
}

export function GraphCanvas({ body }: { body: readonly DocNode[] }) {
  const known = useRun((state) => state.edges);
  const [selectedEdge, selectEdge] = useState<Edge>();
  const frame = useMemo(() => layOut(body, known), [body, known]);
  const nodes = useMemo(() => flowNodes(frame), [frame]);
  const edges = useMemo(() => flowEdges(frame, selectedEdge), [frame, selectedEdge]);
  const [element, { width, height }] = useSize();
  const { setViewport } = useReactFlow();
  useEffect(() => {
    const fitting = Math.min((width - 2 * MARGIN) / frame.width, (height - 2 * MARGIN) / frame.height);
    const zoom = Math.min(Math.max(fitting, MIN_FIT_ZOOM), MAX_FIT_ZOOM);
    const centre = (room: number, used: number): number => Math.max(MARGIN, (room - used * zoom) / 2);
    void setViewport({ zoom, x: centre(width, frame.width), y: centre(height, frame.height) });
  }, [frame.width, frame.height, width, height, setViewport]);

  const refusalOf = (edge: Edge): string | undefined =>
    edgeRefusal(useEditor.getState().doc, edge, known ?? []);
  const select = (nodeId?: string, edge?: Edge): void => {
    selectNode(nodeId);
    selectEdge(edge);
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const { doc, nodeId } = useEditor.getState();
    if (key === 'Escape') select();
    if (key !== 'Delete' && key !== 'Backspace') return;
    const node = findNode(doc, nodeId);
    if (node) edit((draft) => removeNode(draft, node.id));
    else if (selectedEdge) edit((draft) => removeEdge(draft, selectedEdge));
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
