// Edges between nodes, by their ids.

import type { DocNode } from './schema.js';

export type Edge = readonly [from: string, to: string];

export const statedEdges = (body: readonly DocNode[]): Edge[] =>
  body.flatMap(({ id, after = [] }) => after.map((earlier): Edge => [earlier, id]));

export function successorsBy(edges: readonly Edge[]): (id: string) => readonly string[] {
  const outgoing = Map.groupBy(edges, ([from]) => from);
  const lists = new Map([...outgoing].map(([from, own]) => [from, own.map(([, to]) => to)]));
  return (id) => lists.get(id) ?? [];
}

/** Everything that steps to the `next` lead to from `starts`, and those too. */
export function reachable(next: (id: string) => readonly string[], starts: readonly string[]): Set<string> {
  const reached = new Set(starts);
  for (const id of reached) for (const to of next(id)) reached.add(to);
  return reached;
}

/** The body's stated edges, and those of the `known` ones within it that no other path implies. */
export function essentialEdges(body: readonly DocNode[], known: readonly Edge[]): Edge[] {
  const ids = new Set(body.map(({ id }) => id));
  const stated = statedEdges(body);
  const statedKeys = new Set(stated.map(String));
  const automatic = known.filter((edge) => edge.every((id) => ids.has(id)) && !statedKeys.has(String(edge)));
  const next = successorsBy([...stated, ...automatic]);
  const forks = [...ids].filter((id) => next(id).length > 1);
  const indirect = new Map(forks.map((id) => [id, reachable(next, next(id).flatMap(next))]));
  return [...stated, ...automatic.filter(([from, to]) => !indirect.get(from)?.has(to))];
}
