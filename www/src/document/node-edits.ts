// Changes to a document's nodes and edges. Each works in place, on a draft.

import { COMMANDS, runsSource, type CommandType } from './commands.js';
import { addKernel } from './definition-edits.js';
import { reachable, statedEdges, successorsBy, type Edge } from './edges.js';
import {
  allNodes,
  bodyHolding,
  findNode,
  freshName,
  named,
  titleOf,
  valueNames,
  type Stages,
} from './lookup.js';
import type { Doc, DocNode, Stage } from './schema.js';
import { signatureOf } from './signature.js';

/** A stage, or one body of a node. */
export type Place = Stage | { readonly holder: string; readonly position: number };

const STARTING_ARGS: Partial<Record<CommandType, DocNode['args']>> = {
  fill: { value: 0 },
  memset: { byte: 0 },
  histogram: { min: 0, max: 1 },
  repeat: { count: 2 },
  loop: { max: 16 },
};

export const bodyAt = (doc: Stages, place: Place): DocNode[] =>
  typeof place === 'string' ? doc[place] : findNode(doc, place.holder)!.bodies![place.position];

export const freshId = (doc: Stages, type: CommandType): string =>
  freshName(
    type,
    allNodes(doc).map(({ id }) => id),
  );

/** Makes the node call this kernel. It keeps the bindings that still apply, and binds the rest by name. */
export function bindKernel(doc: Doc, node: DocNode, name: string): void {
  const { args, locals, constants, hasIndex } = signatureOf(named(doc.kernels, name));
  const only = <T>(names: readonly string[], record: Record<string, T> = {}): Record<string, T> =>
    Object.fromEntries(Object.entries(record).filter(([key]) => names.includes(key)));
  const namesakes = Object.fromEntries(valueNames(doc).map((value) => [value, value]));
  node.kernel = name;
  node.args = only([...args.keys()], { ...namesakes, ...node.args });
  node.constants &&= only(constants, node.constants);
  node.local &&= only(locals, node.local);
  const buffer = doc.buffers.find((candidate) => args.has(candidate.name));
  if (node.type === 'shader') node.groups ??= [1];
  else if (hasIndex && buffer) node.range ??= { shapeOf: buffer.name };
}

function newNode(doc: Doc, id: string, type: CommandType): DocNode {
  const { hasOperator, bodies } = COMMANDS[type];
  const node: DocNode = { id, type, args: { ...STARTING_ARGS[type] } };
  if (hasOperator) node.operator = 'add';
  if (bodies) node.bodies = Array.from({ length: Math.min(bodies.max, 2) }, () => []);
  if (runsSource(type)) {
    bindKernel(
      doc,
      node,
      doc.kernels.findLast((kernel) => kernel.type === type)?.name ?? addKernel(doc, type),
    );
  }
  return node;
}

export function addNode(doc: Doc, place: Place, id: string, type: CommandType): void {
  bodyAt(doc, place).push(newNode(doc, id, type));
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

/** Edges join nodes of one graph only, so the node leaves its own behind. */
export function moveNode(doc: Doc, id: string, place: Place): void {
  const node = findNode(doc, id)!;
  removeNode(doc, id);
  delete node.after;
  bodyAt(doc, place).push(node);
}

/** Changes the order added, which is the direction of automatic edges. */
export function shiftNode(doc: Doc, id: string, by: -1 | 1): void {
  const body = bodyHolding(doc, id);
  const position = body.findIndex((node) => node.id === id);
  body.splice(position + by, 0, ...body.splice(position, 1));
}

/** Puts a new node in this one's place, with its edges, and this one inside it. */
export function wrapNode(doc: Doc, id: string, wrapperId: string, type: CommandType): void {
  const [body, node, wrapper] = [bodyHolding(doc, id), findNode(doc, id)!, newNode(doc, wrapperId, type)];
  body[body.indexOf(node)] = wrapper;
  wrapper.bodies![0].push(node);
  wrapper.after = node.after;
  delete node.after;
  for (const sibling of body) {
    if (sibling.after) sibling.after = sibling.after.map((earlier) => (earlier === id ? wrapperId : earlier));
  }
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
  const later = findNode(doc, edge[1])!;
  later.after = [...new Set([...(later.after ?? []), edge[0]])];
}
