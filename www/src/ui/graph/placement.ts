// Two ways to place the boxes of one body from top to bottom: a neat one, and a quick one for many.

import { Graph, layout } from '@dagrejs/dagre';
import { reachable, successorsBy, type Edge } from '../../document/edges.js';

export interface Size {
  width: number;
  height: number;
}

export interface Rectangle extends Size {
  readonly id: string;
  x: number;
  y: number;
}

export const GAP = 16;
export const RANK_GAP = 26;
/** Parts with no edge between them go side by side, up to about the panel's width. */
const PARTS_WIDTH = 380;
/** Three nodes, which the panel can show at its least fitted zoom. */
const ROW_WIDTH = 520;

export function shift(boxes: readonly Rectangle[], x: number, y: number): void {
  for (const box of boxes) Object.assign(box, { x: box.x + x, y: box.y + y });
}

/** Groups of boxes that are moved as one, with their corner at the origin. */
interface Part extends Size {
  readonly boxes: readonly Rectangle[];
}

/** Puts the parts side by side in rows up to `rowWidth`, and starts a new row with each list of them. */
function flow(lists: readonly (readonly Part[])[], rowWidth: number): Size {
  const size = { width: 0, height: -RANK_GAP };
  for (const parts of lists) {
    let [x, y] = [0, size.height + RANK_GAP];
    for (const { boxes, width, height } of parts) {
      if (x > 0 && x + width > rowWidth) [x, y] = [0, size.height + RANK_GAP];
      shift(boxes, x, y);
      size.width = Math.max(size.width, x + width);
      size.height = Math.max(size.height, y + height);
      x += width + GAP;
    }
  }
  return size;
}

function withFewCrossings(boxes: readonly Rectangle[], edges: readonly Edge[]): Part {
  const graph = new Graph().setGraph({ nodesep: GAP, ranksep: RANK_GAP, edgesep: 8 });
  for (const { id, width, height } of boxes) graph.setNode(`#${id}`, { width, height });
  for (const [from, to] of edges) if (graph.hasNode(`#${from}`)) graph.setEdge(`#${from}`, `#${to}`, {});
  layout(graph);
  for (const box of boxes) {
    const { x, y } = graph.node(`#${box.id}`) as { x: number; y: number };
    Object.assign(box, { x: x - box.width / 2, y: y - box.height / 2 });
  }
  const { width, height } = graph.graph() as Size;
  return { boxes, width, height };
}

/** Each connected part is laid out by dagre. */
export function placeNeatly(boxes: readonly Rectangle[], edges: readonly Edge[]): Size {
  const neighbours = successorsBy([...edges, ...edges.map(([from, to]): Edge => [to, from])]);
  const parts: Part[] = [];
  for (const first of boxes) {
    if (parts.some((part) => part.boxes.includes(first))) continue;
    const ids = reachable(neighbours, [first.id]);
    parts.push(
      withFewCrossings(
        boxes.filter(({ id }) => ids.has(id)),
        edges,
      ),
    );
  }
  return flow([parts], PARTS_WIDTH);
}

/** Each box goes below all that lead to it, and a wide rank wraps. */
export function placeInRows(boxes: readonly Rectangle[], edges: readonly Edge[]): Size {
  const predecessors = successorsBy(edges.map(([from, to]) => [to, from]));
  const ranks = new Map<string, number>();
  const rankOf = (id: string): number => {
    // The first entry ends a cycle, which a file may state.
    if (!ranks.has(id)) ranks.set(id, 0).set(id, 1 + Math.max(-1, ...predecessors(id).map(rankOf)));
    return ranks.get(id)!;
  };
  const byRank = [...Map.groupBy(boxes, ({ id }) => rankOf(id))].sort(([one], [other]) => one - other);
  return flow(
    byRank.map(([, rank]) => rank.map((box) => ({ ...box, boxes: [box] }))),
    ROW_WIDTH,
  );
}
