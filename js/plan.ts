import { Graph, type Node } from './graph.js';
import type { Runtime } from './runtime.js';

/** docs/compiler.md describes each. */
export type Pass =
  | 'fuse'
  | 'constant'
  | 'dead-store'
  | 'fold'
  | 'merge'
  | 'tile'
  | 'serial'
  | 'swap'
  | 'temp'
  | 'vectorize'
  | 'rows'
  | 'rename'
  | 'recompute'
  | 'split'
  | 'spread'
  | 'block';

/** docs/compiler.md describes each. */
export type ReasonKind =
  | 'scattered'
  | 'neighbours'
  | 'range'
  | 'views'
  | 'reduction'
  | 'groups'
  | 'shared-loops'
  | 'steps'
  | 'tile'
  | 'control'
  | 'host'
  | 'texture'
  | 'bindings'
  | 'size'
  | 'duration'
  | 'taken'
  | 'independent'
  | 'tuned';

/** A place in the source of a node's kernel. */
interface Place {
  readonly node: Node;
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** Code that is in the way. */
export interface Fault extends Place {
  readonly code: string;
}

/** Why one node's work is not in the dispatch of another's. */
export interface Reason {
  readonly kind: ReasonKind;
  /** The later of the two. The zeroing of a temp is no node. */
  readonly node: Node | undefined;
  /** The earlier one. It is the same node if that takes several steps, or stands in a loop. */
  readonly after: Node | undefined;
  /** The label of the buffer or temp at which they meet. */
  readonly buffer: string | undefined;
  readonly fault: Fault | undefined;
  /** All of that in a sentence. */
  readonly message: string;
  /** A change that removes the obstacle, where there is one and no other is known. */
  readonly advice: string | undefined;
}

/** How one loop of a kernel was run. */
export interface LoopNote extends Place {
  readonly treatment: 'split' | 'block' | 'as-written';
  /** What keeps it from being shared. */
  readonly fault: Fault | undefined;
  readonly message: string;
}

export interface Dispatch {
  /** The nodes whose work it does, in whole or in part. It has none if it only zeroes temps. */
  readonly nodes: readonly Node[];
  readonly wgsl: string;
  readonly passes: readonly Pass[];
  /** Why its work is not in earlier dispatches. */
  readonly reasons: readonly Reason[];
}

/** All the dispatches that do the work of the same nodes, as those of each pass of a loop do. */
export interface OutlineEntry {
  /** Their positions in the plan's `dispatches`. */
  readonly dispatches: readonly number[];
  /** How many dispatches a run makes of them with the params as they are, if no `loop` ends early. */
  readonly count: number;
  readonly nodes: readonly Node[];
  /** The temps that they set to zero, in words. */
  readonly zeroes: readonly string[];
  readonly passes: readonly Pass[];
  /** The innermost `repeat` or `loop` that one of the nodes stands in, with the most passes that it makes. */
  readonly repeat: { readonly node: Node; readonly count: number } | undefined;
  /** Those of any of the dispatches, once each. */
  readonly reasons: readonly Reason[];
  readonly loops: readonly LoopNote[];
}

export interface Plan {
  /** In order. One in a loop that was not unrolled is listed once. */
  readonly dispatches: readonly Dispatch[];
  /** The same in short, as `explain()` gives it: a loop's body is there once. */
  readonly outline: readonly OutlineEntry[];
  /** Whether it follows what tuning has found. */
  readonly tuned: boolean;
  /** The passes that changed anything. */
  readonly passes: readonly Pass[];
  /** The GPU memory held for temps and partial results. */
  readonly scratchBytes: number;
}

/** Puts nodes in the place of the wasm's numbers for them, at any depth: a list under `nodes`, and elsewhere one. */
export function withNodes<T extends object>(runtime: Runtime, data: T): T {
  for (const [key, value] of Object.entries(data) as [string, unknown][]) {
    if (value instanceof Float64Array) {
      const nodes = Graph.nodesOf(runtime, value);
      Object.assign(data, { [key]: key === 'nodes' ? nodes : nodes[0] });
    } else if (typeof value === 'object' && value !== null) {
      withNodes(runtime, value);
    }
  }
  return data;
}
