// Places nodes from top to bottom, with the bodies of a subgraph or loop drawn inside it.

import { Graph, layout } from '@dagrejs/dagre';
import { reachable, statedEdges, type Edge } from '../../document/lookup.js';
import type { DocNode } from '../../document/schema.js';

interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  readonly node: DocNode;
  /** From the corner of the node that holds it. */
  x: number;
  y: number;
  readonly bodies: readonly Frame[];
}

export interface Frame extends Size {
  x: number;
  readonly boxes: readonly Box[];
  readonly edges: readonly Edge[];
}

const LEAF = { width: 156, height: 46 };
const GAP = 16;
const RANK_GAP = 26;
const HEADER = 46;
const CAPTION = 18;
/** Parts with no edge between them go side by side, up to about the panel's width. */
const ROW_WIDTH = 380;

function shift(boxes: readonly Box[], x: number, y: number): void {
  for (const box of boxes) Object.assign(box, { x: box.x + x, y: box.y + y });
}

/** Stated edges, and those automatic ones that no other path implies. */
function edgesToDraw(body: readonly DocNode[], known: readonly Edge[]): Edge[] {
  const ids = new Set(body.map(({ id }) => id));
  const stated = statedEdges(body);
  const statedKeys = new Set(stated.map(String));
  const automatic = known.filter((edge) => edge.every((id) => ids.has(id)) && !statedKeys.has(String(edge)));
  const all = [...stated, ...automatic];
  const after = (starts: string[]): string[] =>
    all.flatMap(([from, to]) => (starts.includes(from) ? [to] : []));
  const indirect = new Map([...ids].map((id) => [id, reachable(all, after(after([id])))]));
  return [...stated, ...automatic.filter(([from, to]) => !indirect.get(from)!.has(to))];
}

function layOutPart(boxes: readonly Box[], edges: readonly Edge[]): Size {
  const graph = new Graph().setGraph({ nodesep: GAP, ranksep: RANK_GAP, edgesep: 8 });
  for (const { node, width, height } of boxes) graph.setNode(`#${node.id}`, { width, height });
  for (const [from, to] of edges) if (graph.hasNode(`#${from}`)) graph.setEdge(`#${from}`, `#${to}`, {});
  layout(graph);
  for (const box of boxes) {
    const { x, y } = graph.node(`#${box.node.id}`) as { x: number; y: number };
    Object.assign(box, { x: x - box.width / 2, y: y - box.height / 2 });
  }
  return graph.graph() as Size;
}

function boxOf(node: DocNode, known: readonly Edge[] | undefined): Box {
  const bodies = (node.bodies ?? []).map((body) => layOut(body, known));
  if (bodies.length === 0) return { node, bodies, x: 0, y: 0, ...LEAF };
  const top = HEADER + (bodies.length > 1 ? CAPTION : 0) + GAP / 2;
  let width = GAP;
  for (const frame of bodies) {
    shift(frame.boxes, (frame.x = width), top);
    width += frame.width + GAP;
  }
  return {
    node,
    bodies,
    x: 0,
    y: 0,
    width,
    height: top + Math.max(...bodies.map(({ height }) => height)) + GAP,
  };
}

/** With no `known` edges, nothing has been built yet, and the order added stands in for the automatic ones. */
export function layOut(body: readonly DocNode[], known: readonly Edge[] | undefined): Frame {
  const boxes = body.map((node) => boxOf(node, known));
  const edges = edgesToDraw(body, known ?? []);
  const guides = known ? edges : body.slice(1).map(({ id }, position): Edge => [body[position].id, id]);
  const bothWays = guides.flatMap(([from, to]): Edge[] => [
    [from, to],
    [to, from],
  ]);

  const frame = { x: 0, boxes, edges, ...LEAF };
  const placed = new Set<Box>();
  let [x, y] = [0, 0];
  for (const first of boxes) {
    if (placed.has(first)) continue;
    const ids = reachable(bothWays, [first.node.id]);
    const part = boxes.filter(({ node }) => ids.has(node.id));
    const { width, height } = layOutPart(part, guides);
    if (x > 0 && x + width > ROW_WIDTH) [x, y] = [0, frame.height + RANK_GAP];
    shift(part, x, y);
    for (const box of part) placed.add(box);
    frame.width = Math.max(frame.width, x + width);
    frame.height = Math.max(frame.height, y + height);
    x += width + GAP;
  }
  return frame;
}
