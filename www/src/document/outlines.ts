// What the runtime has said that each source offers. This only fills in forms; the runtime judges the call.

import type { Parameter } from 'kernelgraph';
import type { Doc, DocNode } from './schema.js';

export interface Outline {
  /** The text that compiled, which the document may have left behind. */
  readonly source: string;
  readonly structs: readonly string[];
  /** The parameters of each kernel of a module by its name, or of a kernel or shader under no name. */
  readonly entries: ReadonlyMap<string | undefined, readonly Parameter[]>;
}

/** By the source's name. One that has never compiled has none. */
export type Outlines = ReadonlyMap<string, Outline>;

/** What a node runs. */
export type Callee = Pick<DocNode, 'kernel' | 'entry'>;

const ARGUMENT_KINDS = ['value', 'buffer', 'texture', 'sampler', 'reduce'];

export const isArgument = ({ kind }: Parameter): boolean => ARGUMENT_KINDS.includes(kind);

export const parametersOf = (
  outlines: Outlines,
  { kernel = '', entry }: Callee,
): readonly Parameter[] | undefined => outlines.get(kernel)?.entries.get(entry);

/** All that a node of this type can run. */
export function calleesOf(doc: Doc, outlines: Outlines, type: 'kernel' | 'shader'): Callee[] {
  return doc.kernels.flatMap(({ name, type: sourceType }): Callee[] => {
    if (sourceType === type) return [{ kernel: name }];
    if (sourceType !== 'module' || type !== 'kernel') return [];
    return Array.from(outlines.get(name)?.entries.keys() ?? [], (entry) => ({ kernel: name, entry }));
  });
}
