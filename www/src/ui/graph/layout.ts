// Where nodes stand, with the bodies of a subgraph or loop drawn inside it.

import { essentialEdges, type Edge } from '../../document/edges.js';
import { nodesIn } from '../../document/lookup.js';
import type { DocNode } from '../../document/schema.js';
import { linesOf } from './card-text.js';
import { GAP, placeInRows, placeNeatly, shift, type Rectangle, type Size } from './placement.js';

/** Its place counts from the corner of the node that holds it. */
export interface Box extends Rectangle {
  readonly node: DocNode;
  /** What its card says below the title. */
  readonly lines: readonly string[];
  readonly bodies: readonly Frame[];
}

export interface Frame extends Size {
  x: number;
  readonly boxes: readonly Box[];
  readonly edges: readonly Edge[];
}

export const LEAF = { width: 156, height: 46 };
/** What each line after the first adds to a card. */
const LINE = 15;
const HEADER = 46;
const CAPTION = 18;
/** Neat placement of more takes longer than a frame. */
const MAX_NEAT_NODES = 50;

export const isLarge = (body: readonly DocNode[]): boolean => nodesIn(body).length > MAX_NEAT_NODES;

/** With no `known` edges, the order added stands in for the automatic ones. */
export function layOut(stage: readonly DocNode[], known: readonly Edge[] | undefined): Frame {
  const place = isLarge(stage) ? placeInRows : placeNeatly;

  function boxOf(node: DocNode): Box {
    const bodies = (node.bodies ?? []).map(frameOf);
    const lines = linesOf(node);
    const box = { id: node.id, node, lines, bodies, x: 0, y: 0, ...LEAF };
    if (bodies.length === 0) return { ...box, height: LEAF.height + LINE * Math.max(0, lines.length - 1) };
    const top = HEADER + (bodies.length > 1 ? CAPTION : 0) + GAP / 2;
    let width = GAP;
    for (const frame of bodies) {
      shift(frame.boxes, (frame.x = width), top);
      width += frame.width + GAP;
    }
    return { ...box, width, height: top + Math.max(...bodies.map(({ height }) => height)) + GAP };
  }

  function frameOf(body: readonly DocNode[]): Frame {
    const boxes = body.map(boxOf);
    const edges = essentialEdges(body, known ?? []);
    const guides = known ? edges : body.slice(1).map(({ id }, position): Edge => [body[position].id, id]);
    return { x: 0, boxes, edges, ...(boxes.length > 0 ? place(boxes, guides) : LEAF) };
  }

  return frameOf(stage);
}
