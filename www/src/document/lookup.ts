// Finding things in a document.

import type { Doc, DocNode, DocShape, Stage, Term, DocView } from './schema.js';

export type Stages = Pick<Doc, Stage>;

export const nodesIn = (body: readonly DocNode[]): DocNode[] =>
  body.flatMap((node) => [node, ...(node.bodies ?? []).flatMap(nodesIn)]);

export const allNodes = (doc: Stages): DocNode[] => nodesIn([...doc.setup, ...doc.graph]);

export const allBodies = (doc: Stages): DocNode[][] => [
  doc.graph,
  doc.setup,
  ...allNodes(doc).flatMap((node) => node.bodies ?? []),
];

export const findNode = (doc: Stages, id: string | undefined): DocNode | undefined =>
  allNodes(doc).find((node) => node.id === id);

export const bodyHolding = (doc: Stages, id: string): DocNode[] =>
  allBodies(doc).find((body) => body.some((node) => node.id === id)) ?? [];

export const stageOf = ({ setup }: Stages, id: string): Stage =>
  nodesIn(setup).some((node) => node.id === id) ? 'setup' : 'graph';

export const named = <T extends { name: string }>(
  list: readonly T[],
  name: string | undefined,
): T | undefined => list.find((item) => item.name === name);

function namesIn(term: Term): string[] {
  if (typeof term === 'string') return [term];
  if (typeof term !== 'object') return [];
  if ('accumulate' in term) return namesIn(term.accumulate);
  return 'buffer' in term ? [term.buffer, ...namesIn(term.end)] : [];
}

/** The buffers and params that these nodes and their bodies take as arguments. */
export const namesUsedIn = (body: readonly DocNode[]): Set<string> =>
  new Set(nodesIn(body).flatMap(({ args = {} }) => Object.values(args).flatMap(namesIn)));

export const titleOf = (node: DocNode): string => node.label || node.kernel || node.type;

export function extentsOf(doc: Doc, shape: DocShape): number[] {
  if (Array.isArray(shape)) return shape;
  const seen = new Set<string>();
  let current: DocShape = shape;
  while (!Array.isArray(current)) {
    const name: string = current.shapeOf;
    const model = named(doc.buffers, name);
    if (!model) throw new Error(`There is no buffer '${name}' to take a shape from.`);
    if (seen.has(name)) throw new Error(`The shape of '${name}' refers to itself.`);
    seen.add(name);
    current = model.shape;
  }
  return current;
}

export const product = (extents: readonly number[]): number =>
  extents.reduce((all, extent) => all * extent, 1);

/** `stem`, with a number if that is needed to tell it from those `taken`. */
export function freshName(stem: string, taken: readonly string[]): string {
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem}${number}`;
  return name;
}

/** Buffers and params share one set of names, since an argument may be either. */
export const valueNames = (doc: Doc): string[] => [...doc.buffers, ...doc.params].map(({ name }) => name);

export const showsPoints = ({ kind }: DocView): boolean => kind === 'points' || kind === 'points3d';

/** The GPU draws these, and the others read their buffer back. */
export const isPicture = ({ kind }: DocView): boolean => kind !== 'table' && kind !== 'plot';
