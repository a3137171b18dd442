import { Buffer } from './buffer.js';
import { checkNoSurplus, choice, instance, list, natural, optionalText, options, refuse } from './check.js';
import { checkOneCommand, encode, SPELLING, type Command, type Spelling } from './command.js';
import { factsOf, type ElementType } from './element-type.js';
import { Event } from './event.js';
import type { Executable } from './executable.js';
import { Handled } from './handle.js';
import type { Runtime } from './runtime.js';
import * as wasm from './wasm/kernelgraph.js';
import { numbers, putShape, type Shape } from './wire.js';

export type NodeType =
  | 'kernel'
  | 'shader'
  | 'fill'
  | 'memset'
  | 'copy'
  | 'reduce'
  | 'scan'
  | 'compact'
  | 'sort'
  | 'histogram'
  | 'argmin'
  | 'argmax'
  | 'matmul'
  | 'fft'
  | 'empty'
  | 'subgraph'
  | 'repeat'
  | 'when'
  | 'loop'
  | 'choose'
  | 'hostTask'
  | 'encode';

/** A command's place in a graph. */
export class Node {
  /** @internal */
  static readonly what = 'a node';
  readonly #graph: Graph;

  /** @internal */
  constructor(
    graph: Graph,
    /** @internal */ readonly index: number,
  ) {
    this.#graph = graph;
  }

  /** @internal */
  static hasFields(value: object): boolean {
    return #graph in value;
  }

  /** @internal Keeps frameworks from wrapping it in a proxy. */
  get [Symbol.toStringTag](): string {
    return 'Node';
  }

  /** @internal */
  get graph(): Graph {
    return this.#graph;
  }

  get #facts(): { type: NodeType; label: string | undefined } {
    return wasm.describe_node(this.#graph.handle, this.index) as {
      type: NodeType;
      label: string | undefined;
    };
  }

  get type(): NodeType {
    return this.#facts.type;
  }

  get label(): string | undefined {
    return this.#facts.label;
  }

  /** The nodes with an edge to this one, stated or automatic. */
  get predecessors(): Node[] {
    return this.#graph.list(wasm.Listing.Predecessors, this.index);
  }

  /** The nodes with an edge from this one. */
  get successors(): Node[] {
    return this.#graph.list(wasm.Listing.Successors, this.index);
  }
}

export interface AddOptions {
  /** Nodes (or their recorded events) to follow, beyond those with which the command shares memory. */
  after?: readonly (Node | Event)[];
  label?: string;
}

export interface FinalizeOptions {
  /** `false` runs each command by itself. `'always'` applies every legal pass, whatever it costs. */
  optimize?: boolean | 'always';
  /** Times other plans on this device for about a second, or for so many milliseconds, and keeps the fastest. */
  tune?: boolean | number;
}

const USUAL_TUNING_MS = 1000;

/** The milliseconds to tune for, if any. */
function tuningTime(tune: unknown, optimize: unknown): number | undefined {
  if (tune === undefined || tune === false) return undefined;
  if (optimize !== undefined && optimize !== true) refuse('with tune, optimize', 'true', optimize);
  if (tune === true) return USUAL_TUNING_MS;
  if (typeof tune !== 'number') return refuse('tune', 'true, false or a number of milliseconds', tune);
  return natural('tune', tune > 0 ? Math.ceil(tune) : tune);
}

/** The graphs that someone may still hold a node of, so that one node is always the same object. */
const known = new Map<number, WeakRef<Graph>>();
let forgetter: FinalizationRegistry<number> | undefined;

/** Commands, and the edges between them. */
export class Graph extends Handled {
  /** @internal */
  static readonly what = 'a graph';
  readonly #runtime: Runtime;
  readonly #nodes: Node[] = [];
  readonly #kept = new Set<object>();

  /** @internal */
  constructor(runtime: Runtime, [id, handle]: Iterable<number>) {
    super(handle);
    this.#runtime = runtime;
    known.set(id, new WeakRef(this));
    (forgetter ??= new FinalizationRegistry(
      (gone) => known.get(gone)?.deref() ?? known.delete(gone),
    )).register(this, id);
  }

  /** @internal The nodes for the numbers that the wasm lists them by. */
  static nodesOf(runtime: Runtime, listed: unknown): Node[] {
    const all = listed as Float64Array;
    const nodes: Node[] = [];
    for (let place = 0; place < all.length; place += 3) {
      const [id, index, handle] = all.subarray(place, place + 3);
      const graph = known.get(id)?.deref();
      if (graph && handle) wasm.free(handle);
      nodes.push((graph ?? new Graph(runtime, [id, handle])).node(index));
    }
    return nodes;
  }

  /** @internal */
  get [SPELLING](): Spelling {
    return { wire: [wasm.Tag.Graph, this.handle], objects: [], holder: this };
  }

  /** @internal */
  node(index: number): Node {
    return (this.#nodes[index] ??= new Node(this, index));
  }

  /** @internal The node that a command has just become. */
  added(index: number, kept: Iterable<object>): Node {
    for (const object of kept) this.#kept.add(object);
    return this.node(index);
  }

  /** @internal */
  list(which: wasm.Listing, index = 0): Node[] {
    return Graph.nodesOf(this.#runtime, wasm.list_nodes(this.handle, which, index));
  }

  /** In the order added. */
  get nodes(): Node[] {
    return this.list(wasm.Listing.Nodes);
  }

  /** The nodes with no predecessor. */
  get roots(): Node[] {
    return this.list(wasm.Listing.Roots);
  }

  /** The nodes with no successor. */
  get leaves(): Node[] {
    return this.list(wasm.Listing.Leaves);
  }

  /** Makes a node, which follows the earlier nodes with which it shares memory. */
  add(command: Command, addOptions?: AddOptions, ...surplus: []): Node {
    checkOneCommand('add(command, options?)', addOptions, surplus);
    const { after, label } = options(addOptions, 'after', 'label');
    const earlier =
      after === undefined
        ? undefined
        : Array.from(list('after', after), (node) =>
            instance('each of after', node instanceof Event ? node.node : node, Node),
          );
    const { wire, attachments, kept } = encode(command, label);
    const pairs = earlier && numbers(earlier.flatMap((node) => [node.graph.handle, node.index]));
    return this.added(wasm.add(this.handle, numbers(wire), attachments, pairs), kept);
  }

  /** Makes `to` follow `from`. An edge that would close a cycle is refused. */
  addEdge(from: Node, to: Node, ...surplus: []): void {
    checkNoSurplus('addEdge(from, to)', surplus, 'call it once for each edge');
    const earlier = instance('from', from, Node);
    const later = instance('to', to, Node);
    wasm.add_edge(this.handle, earlier.graph.handle, earlier.index, later.graph.handle, later.index);
  }

  /** Until `endRecording`, the runtime's `submit` adds nodes to this graph and runs nothing. */
  beginRecording(...surplus: []): void {
    checkNoSurplus('beginRecording()', surplus);
    wasm.set_recording(this.handle, true);
    this.#runtime.recording = this;
  }

  endRecording(...surplus: []): void {
    checkNoSurplus('endRecording()', surplus);
    wasm.set_recording(this.handle, false);
    this.#runtime.recording = undefined;
  }

  /** A buffer that is zero at the start of each run and has no contents outside one. It may share storage or vanish. */
  temp<T extends ElementType>(
    type: T,
    shape: Shape,
    tempOptions?: { label?: string },
    ...surplus: []
  ): Buffer<T> {
    checkNoSurplus('temp(type, shape, options?)', surplus, 'give a shape as one list');
    const label = optionalText('label', options(tempOptions, 'label').label);
    return new Buffer(
      type,
      wasm.temp(this.handle, factsOf(type).handle, numbers(putShape([], 'shape', shape)), label),
    );
  }

  /** A new graph with the same commands and stated edges. The two share buffers, params and subgraphs. */
  clone(...surplus: []): Graph {
    checkNoSurplus('clone()', surplus);
    const copy = new Graph(this.#runtime, wasm.graph(this.handle));
    for (const object of this.#kept) copy.#kept.add(object);
    return copy;
  }

  /** The graph in Graphviz's language. Automatic edges are dashed. */
  toDot(...surplus: []): string {
    checkNoSurplus('toDot()', surplus);
    return wasm.to_dot(this.handle);
  }

  /** Takes a snapshot of the graph as it is now, subgraphs included, and compiles it. */
  async finalize(finalizeOptions?: FinalizeOptions, ...surplus: []): Promise<Executable> {
    checkNoSurplus('finalize(options?)', surplus);
    const { optimize, tune } = options(finalizeOptions, 'optimize', 'tune');
    const level = choice('optimize', optimize, [false, true, 'always'], true);
    const time = tuningTime(tune, optimize);
    const attached = this.#kept.size > 0 ? wasm.attached(this.handle) : undefined;
    const made =
      time === undefined ? wasm.finalize(this.handle, level) : wasm.finalize_tuned(this.handle, time);
    return this.#runtime.executable((await made) as number, attached);
  }
}
