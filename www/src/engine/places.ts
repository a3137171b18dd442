// The package's nodes and lines, as those of the document.

import type { Node } from 'kernelgraph';
import { allNodes, named } from '../document/lookup.js';
import type { Doc } from '../document/schema.js';

export interface SourceLine {
  /** The name of the source. */
  readonly source: string;
  /** From 1. */
  readonly line: number;
}

interface Located {
  readonly node: Node;
  readonly file: string | undefined;
  readonly line: number | undefined;
}

export class Places {
  readonly #sourceOf: ReadonlyMap<string, string | undefined>;

  constructor(
    readonly doc: Doc,
    readonly ids: ReadonlyMap<Node, string>,
  ) {
    this.#sourceOf = new Map(allNodes(doc).map(({ id, kernel }) => [id, kernel]));
  }

  idOf(node: Node | undefined): string | undefined {
    return node && this.ids.get(node);
  }

  idsOf(nodes: readonly Node[]): string[] {
    return [...new Set(nodes.flatMap((node) => this.idOf(node) ?? []))];
  }

  /** A built-in command has none. */
  lineOf({ node, file, line }: Located): SourceLine | undefined {
    const source = named(this.doc.kernels, file)?.name ?? this.#sourceOf.get(this.idOf(node) ?? '');
    return source !== undefined && line !== undefined ? { source, line } : undefined;
  }
}
