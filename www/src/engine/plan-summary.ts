// An executable's plan, in the document's terms.

import type { Executable, Fault, LoopNote, OutlineEntry, Reason } from 'kernelgraph';
import type { Places, SourceLine } from './places.js';

export interface FaultSummary extends SourceLine {
  readonly code: string;
}

export interface ReasonSummary extends Pick<Reason, 'message' | 'advice'> {
  /** The ids of the two nodes that stay apart, the earlier first. There is one if a node takes several steps. */
  readonly ids: readonly string[];
  readonly fault: FaultSummary | undefined;
}

export interface LoopSummary extends Pick<LoopNote, 'treatment' | 'message'> {
  readonly at: SourceLine | undefined;
  readonly fault: FaultSummary | undefined;
}

export interface EntrySummary extends Pick<OutlineEntry, 'dispatches' | 'count' | 'zeroes' | 'passes'> {
  readonly ids: readonly string[];
  readonly repeat: { readonly id: string | undefined; readonly count: number } | undefined;
  /** Each different one of its dispatches, under the first position that has it. */
  readonly shaders: readonly { readonly position: number; readonly wgsl: string }[];
  readonly reasons: readonly ReasonSummary[];
  readonly loops: readonly LoopSummary[];
}

export interface PlanSummary {
  readonly outline: readonly EntrySummary[];
  /** For each node's id, the positions of the dispatches that do its work. */
  readonly dispatchesOf: ReadonlyMap<string, readonly number[]>;
  readonly tuned: boolean;
  readonly explanation: string;
}

export function summarizePlan(executable: Executable, places: Places): PlanSummary {
  const { dispatches, outline, tuned } = executable.plan;
  const dispatchesOf = new Map([...places.ids.values()].map((id): [string, number[]] => [id, []]));
  for (const [position, { nodes }] of dispatches.entries()) {
    for (const id of places.idsOf(nodes)) dispatchesOf.get(id)!.push(position);
  }

  function summarizeFault(fault: Fault | undefined): FaultSummary | undefined {
    const at = fault && places.lineOf(fault);
    return at && { ...at, code: fault.code };
  }
  const summarizeReason = ({ after, node, fault, message, advice }: Reason): ReasonSummary => ({
    ids: places.idsOf([after, node].filter((either) => either !== undefined)),
    fault: summarizeFault(fault),
    message,
    advice,
  });
  const summarizeLoop = (note: LoopNote): LoopSummary => ({
    treatment: note.treatment,
    message: note.message,
    at: places.lineOf(note),
    fault: summarizeFault(note.fault),
  });
  const shadersOf = (positions: readonly number[]): EntrySummary['shaders'] =>
    [...Map.groupBy(positions, (position) => dispatches[position].wgsl)].map(([wgsl, [position]]) => ({
      position,
      wgsl,
    }));
  const summarizeEntry = ({ nodes, repeat, reasons, loops, ...facts }: OutlineEntry): EntrySummary => ({
    ...facts,
    ids: places.idsOf(nodes),
    repeat: repeat && { id: places.idOf(repeat.node), count: repeat.count },
    shaders: shadersOf(facts.dispatches),
    reasons: reasons.map(summarizeReason),
    loops: loops.map(summarizeLoop),
  });
  return { outline: outline.map(summarizeEntry), dispatchesOf, tuned, explanation: executable.explain() };
}
