// Turns a document into kernels, buffers and graphs. Nothing runs here.

import type { Buffer, Graph, Kernel, Node, Param, Runtime } from 'kernelgraph';
import type { Edge } from '../document/edges.js';
import type { Doc } from '../document/schema.js';
import { describeBuffer, describeGraph, describeKernel, describeParam } from '../program/describe.js';
import { Evaluator } from '../program/evaluate.js';
import { messageOf, type Problem } from './problems.js';

export interface Findings {
  /** The automatic ones of both stages. */
  readonly edges: readonly Edge[];
  readonly problems: readonly Problem[];
}

export interface Build extends Findings {
  readonly doc: Doc;
  readonly kernels: Readonly<Record<string, Kernel>>;
  readonly buffers: Readonly<Record<string, Buffer>>;
  readonly params: Readonly<Record<string, Param>>;
  readonly setup: Graph;
  readonly graph: Graph;
  /** The nodes of `graph` and its bodies, with their ids. */
  readonly nodes: readonly (readonly [string, Node])[];
}

const table = <T>(): Record<string, T> => Object.create(null) as Record<string, T>;

export class Builder {
  /** `update` needs the very same kernels, so those of the last build are kept. */
  #compiled = new Map<string, Promise<Kernel>>();

  constructor(readonly gpu: Runtime) {}

  /** Makes the buffers too, unless given those to keep. */
  async build(doc: Doc, kept?: Build['buffers']): Promise<Build> {
    const { gpu } = this;
    const problems: Problem[] = [];
    const report = (about: Problem['about'], name: string, error: unknown): void =>
      void problems.push({ about, name, message: messageOf(error) });
    const [kernels, buffers, params] = [table<Kernel>(), table<Buffer>(), table<Param>()];
    const graph = gpu.graph();
    const scope = { gpu, graph, kernels, buffers, params };
    const evaluator = new Evaluator(scope, (id, error) => report('node', id, error));

    const earlier = this.#compiled;
    this.#compiled = new Map();
    const define = async <T>(
      about: Problem['about'],
      into: Record<string, T>,
      name: string,
      make: () => unknown,
    ) => {
      try {
        into[name] = (await make()) as T;
      } catch (error) {
        report(about, name, error);
      }
    };
    await Promise.all(
      doc.kernels.map((kernel) =>
        define('kernel', kernels, kernel.name, () => {
          const call = describeKernel(kernel);
          const key = JSON.stringify(call);
          const compiling = earlier.get(key) ?? (evaluator.evaluate(call) as Promise<Kernel>);
          this.#compiled.set(key, compiling);
          return compiling;
        }),
      ),
    );
    for (const buffer of doc.buffers) {
      const make = () => kept?.[buffer.name] ?? evaluator.evaluate(describeBuffer(doc, buffer));
      await define('buffer', buffers, buffer.name, make);
    }
    for (const param of doc.params) {
      await define('param', params, param.name, () => evaluator.evaluate(describeParam(param)));
    }

    evaluator.populate(graph, describeGraph(doc, doc.graph));
    const nodes = [...evaluator.nodes];
    const setup = evaluator.populate(gpu.graph(), describeGraph(doc, doc.setup));
    return { doc, kernels, buffers, params, setup, graph, nodes, edges: evaluator.automaticEdges, problems };
  }

  /** Temps stand in for the buffers, so this takes no GPU memory. */
  examine(doc: Doc): Promise<Findings> {
    const buffers = doc.buffers.map((buffer) => ({ ...buffer, temp: true }));
    return this.build({ ...doc, buffers });
  }
}

export function disposeBuffers({ buffers }: Build): void {
  for (const buffer of Object.values(buffers)) buffer.dispose();
}
