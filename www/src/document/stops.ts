// The part of a run that lies up to a chosen node.

import { reachable, statedEdges, successorsBy, type Edge } from './edges.js';
import { allNodes, named, nodesIn, stageOf } from './lookup.js';
import type { Doc, DocNode } from './schema.js';

export interface Stop {
  /** The last node to run. */
  readonly id: string;
  /** By the id of each loop around it: the pass in which to stop, from 1. It is the first by default. */
  readonly passes: Readonly<Partial<Record<string, number>>>;
}

const holds = (node: DocNode, id: string): boolean => nodesIn([node]).some((inner) => inner.id === id);

const isLoop = ({ type }: DocNode): boolean => type === 'repeat' || type === 'loop';

/** The outermost comes first. */
export const loopsAround = (doc: Doc, id: string): DocNode[] =>
  allNodes(doc).filter((node) => isLoop(node) && node.id !== id && holds(node, id));

export function mostPasses({ params }: Doc, { type, args }: DocNode): number {
  const bound = type === 'repeat' ? args?.count : args?.max;
  return Number(typeof bound === 'string' ? named(params, bound)?.value : bound) || 0;
}

/** A loop may have become shorter since the pass was chosen. This is 0 if it makes none. */
export const passOf = (doc: Doc, loop: DocNode, { passes }: Stop): number =>
  Math.min(Object.hasOwn(passes, loop.id) ? passes[loop.id]! : 1, mostPasses(doc, loop));

/** The nodes that were added up to `last` and need not wait for it, and all that these wait for. */
function nodesUpTo(body: readonly DocNode[], last: DocNode, automatic: readonly Edge[]): DocNode[] {
  const edges = [...statedEdges(body), ...automatic];
  const later = reachable(successorsBy(edges), [last.id]);
  const added = body.slice(0, body.indexOf(last)).flatMap(({ id }) => (later.has(id) ? [] : id));
  const needed = reachable(successorsBy(edges.map(([from, to]) => [to, from])), [...added, last.id]);
  return body.filter(({ id }) => needed.has(id));
}

/** The passes before `pass` in full, and then `lastBody` if the loop goes on. */
function loopUpTo(loop: DocNode, pass: number, lastBody: DocNode[]): DocNode[] {
  if (pass === 0) return [];
  const { id, type, args = {}, bodies } = loop;
  // No node of a document has a space in its id.
  const earlier = { id: `${id} earlier`, type, bodies };
  const last = { id: `${id} last`, bodies: [lastBody], after: pass > 1 ? [earlier.id] : [] };
  const bound = type === 'repeat' ? 'count' : 'max';
  return [
    ...(pass > 1 ? [{ ...earlier, args: { ...args, [bound]: pass - 1 } }] : []),
    type === 'repeat' ? { ...last, type: 'subgraph' } : { ...last, type: 'when', args: { flag: args.while } },
  ];
}

/** What runs of the stop's stage. A branch around it runs none of its other bodies. */
export function nodesUpToStop(doc: Doc, stop: Stop, automatic: readonly Edge[]): DocNode[] {
  function cutBody(body: readonly DocNode[]): DocNode[] {
    const last = body.find((node) => holds(node, stop.id));
    return last ? nodesUpTo(body, last, automatic).map((node) => (node === last ? cutNode(node) : node)) : [];
  }
  function cutNode(node: DocNode): DocNode {
    if (node.id === stop.id) return node;
    const bodies = node.bodies!.map(cutBody);
    if (!isLoop(node)) return { ...node, bodies };
    const passes = loopUpTo(node, passOf(doc, node, stop), bodies[0]);
    return { id: node.id, type: 'subgraph', after: node.after, bodies: [passes] };
  }
  return cutBody(doc[stageOf(doc, stop.id)]);
}
