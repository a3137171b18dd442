import * as kernelgraph from 'kernelgraph';
import type { Command, Graph, Node, Runtime } from 'kernelgraph';
import type { Edge } from '../document/edges.js';
import { Call, GraphOf, MethodCall, Reference, type Expression } from './expression.js';
import { pixels } from './pixels.js';

type Scope = Readonly<Record<string, unknown>> & { readonly gpu: Runtime };

/** Performs expressions. A node that cannot be added is reported, and an empty one keeps its place. */
export class Evaluator {
  /** By id, in an order that depends only on the shape of the graphs. */
  readonly nodes = new Map<string, Node>();
  /** It has every node, even if a body stands in the graph twice. */
  readonly ids = new Map<Node, string>();
  readonly automaticEdges: Edge[] = [];
  readonly #scope: Scope;
  readonly #report: (id: string, error: unknown) => void;

  constructor(scope: Scope, report: (id: string, error: unknown) => void = () => {}) {
    this.#scope = { ...kernelgraph, pixels, ...scope };
    this.#report = report;
  }

  evaluate(expression: Expression): unknown {
    if (typeof expression !== 'object') return expression;
    // A buffer's data is too long to copy.
    if (Array.isArray(expression))
      return expression.every(Number.isFinite) ? expression : expression.map((item) => this.evaluate(item));
    if (expression instanceof GraphOf) return this.populate(this.#scope.gpu.graph(), expression);
    if (expression instanceof Reference) return this.#resolve(expression.path);
    if (expression instanceof Call) {
      const { path, args } = expression;
      const callee = this.#resolve(path) as (...args: unknown[]) => unknown;
      return callee.apply(this.#resolve(path.slice(0, -1)), this.evaluate(args) as unknown[]);
    }
    if (expression instanceof MethodCall) {
      const receiver = this.evaluate(expression.receiver) as Record<string, (...args: unknown[]) => unknown>;
      return receiver[expression.method](...(this.evaluate(expression.args) as unknown[]));
    }
    return Object.fromEntries(
      Object.entries(expression!).map(([name, value]) => [name, this.evaluate(value)]),
    );
  }

  populate(graph: Graph, { nodes, edges }: GraphOf): Graph {
    for (const addition of nodes) {
      const { id, options } = addition;
      try {
        this.nodes.set(id, graph.add(this.evaluate(addition.command()) as Command, options));
      } catch (error) {
        this.#report(id, error);
        this.nodes.set(id, graph.add(kernelgraph.empty()));
      }
    }
    this.#noteEdgesAmong(nodes.map(({ id }) => id));
    for (const [from, to] of edges) {
      try {
        graph.addEdge(this.nodes.get(from)!, this.nodes.get(to)!);
      } catch (error) {
        this.#report(to, error);
      }
    }
    return graph;
  }

  #noteEdgesAmong(ids: readonly string[]): void {
    for (const id of ids) {
      const node = this.nodes.get(id)!;
      this.ids.set(node, id);
      for (const earlier of node.predecessors) this.automaticEdges.push([this.ids.get(earlier)!, id]);
    }
  }

  #resolve(path: readonly string[]): unknown {
    return path.reduce<unknown>((holder, name) => {
      const found = (holder as Record<string, unknown>)[name];
      if (found === undefined) throw new Error(`'${name}' is missing, or has an error.`);
      return found;
    }, this.#scope);
  }
}
