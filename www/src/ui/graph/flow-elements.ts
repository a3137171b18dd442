// A layout, as the nodes and edges of React Flow.

import { MarkerType, Position, type Edge as FlowEdge, type NodeHandle } from '@xyflow/react';
import { statedEdges, type Edge } from '../../document/edges.js';
import { LEAF, type Box, type Frame } from './layout.js';
import type { CardNode } from './node-card.js';
import { RANK_GAP } from './placement.js';

/** As in graph.css. */
const DOT = 9;

/** Knowing these, React Flow need not render a node to draw its edges. */
function handlesOf({ width, height }: Box): NodeHandle[] {
  const dot = { x: (width - DOT) / 2, width: DOT, height: DOT };
  return [
    { ...dot, type: 'target', position: Position.Top, y: -DOT / 2 },
    { ...dot, type: 'source', position: Position.Bottom, y: height - DOT / 2 },
  ];
}

export function flowNodes({ boxes }: Frame, parentId?: string): CardNode[] {
  return boxes.flatMap((box): CardNode[] => {
    const { id, x, y, width, height, bodies } = box;
    const own = { id, parentId, position: { x, y }, width, height, measured: { width, height } };
    return [
      { ...own, type: 'card', handles: handlesOf(box), data: { box } },
      ...bodies.flatMap((body) => flowNodes(body, id)),
    ];
  });
}

interface Sight {
  readonly isLarge: boolean;
  readonly nodeId: string | undefined;
  readonly selectedEdge: Edge | undefined;
}

/** In a large graph, automatic edges that skip a row are drawn only at the selected node. */
export function flowEdges({ boxes, edges }: Frame, sight: Sight): FlowEdge[] {
  const { isLarge, nodeId, selectedEdge } = sight;
  const stated = new Set(statedEdges(boxes.map(({ node }) => node)).map(String));
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const own = edges.flatMap((edge): FlowEdge[] => {
    const [id, [source, target]] = [String(edge), edge];
    const [from, to] = [byId.get(source)!, byId.get(target)!];
    const isLong = isLarge && to.y - from.y - from.height > RANK_GAP + LEAF.height;
    if (isLong && !stated.has(id) && source !== nodeId && target !== nodeId) return [];
    const kind = stated.has(id) ? 'stated' : 'automatic';
    return [
      {
        id,
        source,
        target,
        className: kind,
        // Behind a column of nodes, it would look like a chain of them.
        zIndex: isLong ? 1 : 0,
        ariaLabel: `${kind} edge from ${source} to ${target}`,
        selected: stated.has(id) && String(selectedEdge) === id,
        markerEnd: { type: MarkerType.ArrowClosed, color: `var(--${kind}-edge)`, width: 14, height: 14 },
      },
    ];
  });
  const inner = boxes.flatMap(({ bodies }) => bodies.flatMap((body) => flowEdges(body, sight)));
  return [...own, ...inner];
}
