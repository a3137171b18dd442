import { KernelGraphError } from 'kernelgraph';
import { named } from '../document/lookup.js';
import type { Doc } from '../document/schema.js';

export interface Problem {
  readonly about: 'kernel' | 'buffer' | 'texture' | 'sampler' | 'param' | 'node' | 'graph';
  /** A definition's name, or a node's id. */
  readonly name: string;
  readonly message: string;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const problemWith = (
  problems: readonly Problem[],
  about: Problem['about'],
  name: string,
): string | undefined =>
  problems.find((problem) => problem.about === about && problem.name === name)?.message;

/** The name of the document's source in which an error lies. */
export const fileOf = ({ kernels }: Doc, error: unknown): string | undefined =>
  error instanceof KernelGraphError ? named(kernels, error.file)?.name : undefined;

/** The source line that a compile error names, from 1. */
export function lineOf(message: string): number | undefined {
  const line = /\bline (\d+)/.exec(message)?.[1];
  return line === undefined ? undefined : Number(line);
}
