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
  list: readonly T[] | undefined,
  name: string | undefined,
): T | undefined => list?.find((item) => item.name === name);

function innerTerms(term: Term): Term[] {
  if (typeof term !== 'object') return [];
  if ('accumulate' in term) return [term.accumulate];
  if ('list' in term) return term.list;
  if ('texture' in term) return [term.texture];
  if ('end' in term) return [term.buffer, term.end];
  return 'buffer' in term ? [term.buffer] : [];
}

const termsIn = (term: Term): Term[] => [term, ...innerTerms(term).flatMap(termsIn)];

/** What these nodes and their bodies are given, and all that is nested in that. */
const termsUsedIn = (body: readonly DocNode[]): Term[] =>
  nodesIn(body)
    .flatMap(({ args = {}, range = [], groups = [] }) => [...Object.values(args), range, groups])
    .flatMap(termsIn);

/** The buffers, textures, samplers and params that these nodes and their bodies take. */
export const namesUsedIn = (body: readonly DocNode[]): Set<string> =>
  new Set(termsUsedIn(body).filter((term) => typeof term === 'string'));

/** All that names a source: the nodes that run one, and the struct types of the buffers and of the nodes' views. */
export function sourceUsers(buffers: Doc['buffers'], body: readonly DocNode[]): { kernel?: string }[] {
  const viewed = termsUsedIn(body).flatMap((term) =>
    typeof term === 'object' && 'type' in term ? [term] : [],
  );
  const types = [...buffers, ...viewed].map(({ type }) => type);
  return [...nodesIn(body), ...types.filter((type) => typeof type === 'object')];
}

export const titleOf = (node: DocNode): string => node.label || node.entry || node.kernel || node.type;

export function extentsOf(doc: Doc, shape: DocShape): number[] {
  if (Array.isArray(shape)) return shape;
  const seen = new Set<string>();
  let current: DocShape = shape;
  while (!Array.isArray(current)) {
    const name: string = current.shapeOf;
    const model = named(doc.buffers, name) ?? named(doc.textures, name);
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

/** The lists that share one set of names, since an argument may be from any of them. */
export const VALUE_LISTS = ['buffers', 'textures', 'samplers', 'params'] as const;

export const valuesOf = (doc: Doc): { name: string }[] =>
  VALUE_LISTS.flatMap((list): { name: string }[] => doc[list] ?? []);

export const valueNames = (doc: Doc): string[] => valuesOf(doc).map(({ name }) => name);

export const showsPoints = ({ kind }: DocView): boolean => kind === 'points' || kind === 'points3d';

/** The GPU draws these, and the others read their buffer back. */
export const isPicture = ({ kind }: DocView): boolean => kind !== 'table' && kind !== 'plot';
