// Uses of the package's API, as data. evaluate.ts performs them and print.ts writes them as TypeScript, so the
// running graph and the exported module cannot differ.

import type { Edge } from '../document/edges.js';

/** One of the classes below, a primitive, or an array or plain object of expressions. */
export type Expression = unknown;

/** Something in scope, such as `buffers.x`. */
export class Reference {
  constructor(readonly path: readonly string[]) {}
}

export class Call {
  constructor(
    readonly path: readonly string[],
    readonly args: readonly Expression[],
  ) {}
}

/** A call on the value of another expression. */
export class MethodCall {
  constructor(
    readonly receiver: Expression,
    readonly method: string,
    readonly args: readonly Expression[],
  ) {}
}

export interface Addition {
  readonly id: string;
  readonly options: { readonly label?: string };
  /** Throws if the node is unfinished, which must not hide the nodes around it. */
  command(): Expression;
}

export class GraphOf {
  constructor(
    readonly nodes: readonly Addition[],
    readonly edges: readonly Edge[],
  ) {}
}
