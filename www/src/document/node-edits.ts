// Changes to a document's nodes and edges. Each works in place, on a draft.

import { bindKernel } from './binding.js';
import { COMMANDS, runsSource, slotsOf, type CommandType } from './commands.js';
import { addKernel } from './definition-edits.js';
import { reachable, statedEdges, successorsBy, type Edge } from './edges.js';
import { allNodes, bodyHolding, findNode, freshName, nodesIn, titleOf, type Stages } from './lookup.js';
import { calleesOf, type Outlines } from './outlines.js';
import type { Doc, DocNode, Stage } from './schema.js';

/** A stage, or one body of a node. */
export type Place = Stage | { readonly holder: string; readonly position: number };

export const bodyAt = (doc: Stages, place: Place): DocNode[] =>
  typeof place === 'string' ? doc[place] : findNode(doc, place.holder)!.bodies![place.position];

export const freshId = (doc: Stages, type: CommandType): string =>
  freshName(
    type,
    allNodes(doc).map(({ id }) => id),
  );

function newNode(id: string, type: CommandType): DocNode {
  const { hasOperator, bodies } = COMMANDS[type];
  const args: DocNode['args'] = {};
  for (const [name, { start }] of slotsOf(type)) if (start !== undefined) args[name] = start;
  const node: DocNode = { id, type, args };
  if (hasOperator) node.operator = 'add';
  if (bodies) node.bodies = Array.from({ length: Math.min(bodies.max, 2) }, () => []);
  return node;
}

/** A kernel or shader node runs the newest source that it can, or else a new one. */
export function addNode(doc: Doc, outlines: Outlines, place: Place, id: string, type: CommandType): void {
  const node = newNode(id, type);
  if (runsSource(type)) {
    const callee = calleesOf(doc, outlines, type).at(-1) ?? { kernel: addKernel(doc, type) };
    bindKernel(doc, outlines, node, callee);
  }
  bodyAt(doc, place).push(node);
}

export function removeEdge(doc: Doc, [from, to]: Edge): void {
  const later = findNode(doc, to);
  if (later?.after) later.after = later.after.filter((id) => id !== from);
}

export function removeNode(doc: Doc, id: string): void {
  const body = bodyHolding(doc, id);
  for (const sibling of body) removeEdge(doc, [id, sibling.id]);
  body.splice(
    body.findIndex((node) => node.id === id),
    1,
  );
}

function runAfter(node: DocNode, earlier: readonly string[] = []): void {
  if (earlier.length > 0) node.after = [...new Set([...(node.after ?? []), ...earlier])];
}

/** The nodes that run after `id` also run after these. */
function extendFollowers(body: readonly DocNode[], id: string, earlier: readonly string[]): void {
  for (const sibling of body) if (sibling.after?.includes(id)) runAfter(sibling, earlier);
}

const holds = ({ bodies = [] }: DocNode, node: DocNode): boolean => nodesIn(bodies.flat()).includes(node);

/**
 * The node keeps its turn among the others as nearly as it can. Edges join nodes of one graph only, so it leaves its
 * own behind, and takes those of a wrapper that it steps out of.
 */
export function moveNode(doc: Doc, id: string, place: Place): void {
  const node = findNode(doc, id)!;
  const body = bodyAt(doc, place);
  const wrapper = body.find((other) => holds(other, node));
  const order = allNodes(doc);
  // A wrapper is listed before its contents, but only those have a turn.
  const earlier = new Set(order.slice(0, order.indexOf(node)).filter((other) => !holds(other, node)));
  const position = body.filter((other) => nodesIn([other]).some((inner) => earlier.has(inner))).length;
  removeNode(doc, id);
  delete node.after;
  body.splice(position, 0, node);
  if (!wrapper) return;
  runAfter(node, wrapper.after);
  extendFollowers(body, wrapper.id, [id]);
}

/** Changes the order added, which is the direction of automatic edges. */
export function shiftNode(doc: Doc, id: string, by: -1 | 1, automatic: readonly Edge[]): void {
  const body = bodyHolding(doc, id);
  const position = body.findIndex((node) => node.id === id) + Math.min(by, 0);
  const [earlier, later] = body.slice(position, position + 2);
  const others = automatic.filter(([from, to]) => from !== earlier.id || to !== later.id);
  if (others.length < automatic.length && edgeRefusal(doc, [later.id, earlier.id], others)) {
    throw new Error(
      `Not moved: a stated edge keeps '${titleOf(later)}' after '${titleOf(earlier)}'. Remove it first.`,
    );
  }
  body.splice(position, 2, later, earlier);
}

/** The `heirs` take the node's place and its stated edges. */
function replaceNode(doc: Doc, node: DocNode, heirs: readonly DocNode[]): void {
  const body = bodyHolding(doc, node.id);
  const followed = new Set(heirs.flatMap(({ after = [] }) => after));
  const lastIds = heirs.map(({ id }) => id).filter((id) => !followed.has(id));
  extendFollowers(body, node.id, heirs.length > 0 ? lastIds : (node.after ?? []));
  for (const heir of heirs) if (!heir.after?.length) runAfter(heir, node.after);
  body.splice(body.indexOf(node), 0, ...heirs);
  removeNode(doc, node.id);
}

/** Puts a new node in this one's place, with its edges, and this one inside it. */
export function wrapNode(doc: Doc, id: string, wrapperId: string, type: CommandType): void {
  const node = findNode(doc, id)!;
  const wrapper = newNode(wrapperId, type);
  replaceNode(doc, node, [wrapper]);
  delete node.after;
  wrapper.bodies![0].push(node);
}

/** Puts the nodes of a wrapper's bodies in its place, with its edges. */
export function unwrapNode(doc: Doc, id: string): void {
  const wrapper = findNode(doc, id)!;
  replaceNode(doc, wrapper, wrapper.bodies!.flat());
}

export function edgeRefusal(doc: Doc, [from, to]: Edge, automatic: readonly Edge[]): string | undefined {
  const body = bodyHolding(doc, to);
  if (body !== bodyHolding(doc, from)) return 'An edge joins two nodes of the same graph or body.';
  if (!reachable(successorsBy([...statedEdges(body), ...automatic]), [to]).has(from)) return undefined;
  const [earlier, later] = [from, to].map((id) => titleOf(findNode(doc, id)!));
  return `An edge from ${earlier} to ${later} would close a cycle.`;
}

export function addEdge(doc: Doc, edge: Edge, automatic: readonly Edge[]): void {
  const refusal = edgeRefusal(doc, edge, automatic);
  if (refusal) throw new Error(refusal);
  runAfter(findNode(doc, edge[1])!, [edge[0]]);
}
