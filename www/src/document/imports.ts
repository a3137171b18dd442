// How a document's sources import its modules.

import { reachable } from './edges.js';
import { named } from './lookup.js';
import type { DocKernel } from './schema.js';

/** These names, and those of all that they import, however indirectly. */
export const withImports = (kernels: readonly DocKernel[], names: readonly string[]): Set<string> =>
  reachable((name) => named(kernels, name)?.imports ?? [], names);

/** Each source comes after its imports. They must form no cycle. */
export function inImportOrder(kernels: readonly DocKernel[]): DocKernel[] {
  const ordered = new Set<DocKernel>();
  const visit = (kernel: DocKernel): void => {
    if (ordered.has(kernel)) return;
    for (const name of kernel.imports ?? []) visit(named(kernels, name)!);
    ordered.add(kernel);
  };
  kernels.forEach(visit);
  return [...ordered];
}
