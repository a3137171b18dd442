import type { Executable, Node } from 'kernelgraph';

export interface PlanSummary {
  readonly dispatches: readonly { ids: string[]; wgsl: string; passes: readonly string[] }[];
  /** For each node's id, the positions of the dispatches that do its work. */
  readonly dispatchesOf: ReadonlyMap<string, readonly number[]>;
  readonly explanation: string;
}

export function summarizePlan(executable: Executable, idOf: ReadonlyMap<Node, string>): PlanSummary {
  const dispatchesOf = new Map([...idOf.values()].map((id): [string, number[]] => [id, []]));
  const dispatches = executable.plan.dispatches.map(({ nodes, wgsl, passes }, position) => {
    const ids = [...new Set(nodes.flatMap((node) => idOf.get(node) ?? []))];
    for (const id of ids) dispatchesOf.get(id)!.push(position);
    return { ids, wgsl, passes };
  });
  return { dispatches, dispatchesOf, explanation: executable.explain() };
}
