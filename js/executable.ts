import type { Buffer } from './buffer.js';
import { Param, putCall, ResourceParam, settingOf, type Sizes } from './call.js';
import { checkNoSurplus, choice, instance, options } from './check.js';
import { begin, SPELLING, type Spelling } from './command.js';
import { Graph, Node } from './graph.js';
import { Resource } from './handle.js';
import type { Arguments } from './kernel.js';
import { withNodes, type Plan } from './plan.js';
import type { Runtime } from './runtime.js';
import * as wasm from './wasm/kernelgraph.js';
import type { Bindable } from './texture.js';
import { numbers, type Shape, type Value } from './wire.js';

export interface Timing {
  readonly nodes: readonly Node[];
  /** Of its first pass. */
  readonly milliseconds: number;
  /** How often the run encoded it: more than once in a loop, and never where a param skipped it. */
  readonly passes: number;
}

export interface Profile {
  /** One for each dispatch of the plan. */
  readonly dispatches: readonly Timing[];
  /** Whether the GPU's timestamps were used. If not, each time is from the host's clock and includes a round trip. */
  readonly timestamps: boolean;
  /** In milliseconds: the step of the timestamps, or the shortest round trip. */
  readonly resolution: number;
}

export interface NodeChanges extends Omit<Sizes, 'groupSize'> {
  /** `null` lets the runtime pick the groups again. */
  groupSize?: Shape | null;
  /** By name. Those left out stay. */
  args?: Arguments;
  /** A node that is off does nothing. */
  enabled?: boolean;
}

/** A graph that is ready to replay. Updates take effect from the next submit on. */
export class Executable extends Resource {
  /** @internal */
  static readonly what = 'an executable';

  /** @internal */
  constructor(
    readonly runtime: Runtime,
    handle: number,
    /** @internal The host tasks and canvases, which the wasm holds only weakly. */
    public attached: unknown,
  ) {
    super(handle);
  }

  /** @internal */
  get [SPELLING](): Spelling {
    return { wire: [wasm.Tag.Executable, this.handle], objects: [], holder: this };
  }

  override dispose(...surplus: []): void {
    super.dispose(...surplus);
    this.attached = undefined;
  }

  /** The nodes in run order, with subgraphs flattened. A control node comes before its bodies' nodes. */
  get schedule(): Node[] {
    return Graph.nodesOf(this.runtime, wasm.schedule(this.handle));
  }

  /** What one run really dispatches. */
  get plan(): Plan {
    return withNodes(this.runtime, wasm.plan(this.handle) as Plan);
  }

  /** The plan in words, with why each dispatch is not part of an earlier one. */
  explain(...surplus: []): string {
    checkNoSurplus('explain()', surplus);
    return wasm.explain(this.handle);
  }

  /** Runs once, as `submit` does, and times each dispatch. */
  async profile(...surplus: []): Promise<Profile> {
    checkNoSurplus('profile()', surplus);
    return withNodes(this.runtime, (await wasm.profile(this.handle)) as Profile);
  }

  /** Gives a param a new value. Nothing is compiled. */
  set(param: Param, value: Value): void;
  /** Gives a param another resource of its kind. The next submit checks all the params together. */
  set<Kind extends Buffer | Bindable>(param: ResourceParam<Kind>, resource: NoInfer<Kind>): void;
  set(param: Param | ResourceParam, value: unknown, ...surplus: []): void {
    checkNoSurplus('set(param, value)', surplus, 'give a vector or a matrix as one list');
    const { handle } = param instanceof ResourceParam ? param : instance('the param', param, Param);
    wasm.set(this.handle, handle, numbers(settingOf(value).wire));
  }

  /** Takes the arguments, ranges, group and local sizes of a graph with the same nodes and stated edges. */
  update(graph: Graph, ...surplus: []): void {
    checkNoSurplus('update(graph)', surplus);
    wasm.update(this.handle, instance('the graph', graph, Graph).handle);
    this.attached = wasm.attached(this.handle);
  }

  /** Replaces what `changes` names in every use of the node, in subgraphs too. */
  updateNode(node: Node, changes: NodeChanges, ...surplus: []): void {
    checkNoSurplus('updateNode(node, changes)', surplus, 'put all the changes in one object');
    const { graph, index } = instance('the node', node, Node);
    const { args, enabled, ...sizes } = options(changes, 'args', 'range', 'groupSize', 'local', 'enabled');
    choice('enabled', enabled, [false, true], true);
    const freesGroups = sizes.groupSize === null;
    const { wire } = putCall(
      begin(undefined),
      args,
      freesGroups ? { ...sizes, groupSize: undefined } : sizes,
    );
    wire.push(Number(freesGroups));
    wasm.update_node(this.handle, graph.handle, index, numbers(wire), enabled as boolean | undefined);
  }
}
