// Changes to what a node calls, and with what. Each works in place, on a draft.

import { named, valueNames } from './lookup.js';
import type { Doc, DocNode, Term } from './schema.js';
import { signatureOf } from './signature.js';
import { showTerm } from './term-text.js';

type Range = NonNullable<DocNode['range']>;
type Args = NonNullable<DocNode['args']>;

/** The range that covers an argument, if that is a slice or may be a buffer. */
function rangeOver(doc: Doc, term: Term | undefined): Range[] {
  if (typeof term === 'string') return named(doc.params, term) ? [] : [{ shapeOf: term }];
  return typeof term === 'object' && 'buffer' in term ? [{ ...term }] : [];
}

/** A buffer as a range stands for its shape. */
const spell = (range: Range): string => showTerm(typeof range === 'string' ? { shapeOf: range } : range);

/** Gives the node these arguments. A range that covered one of the old ones goes on to cover one of these. */
function rebind(doc: Doc, node: DocNode, args: Args): void {
  const former = Object.values(node.args ?? {}).flatMap((term) => rangeOver(doc, term).map(spell));
  node.args = args;
  if (node.type !== 'kernel' || (node.range && !former.includes(spell(node.range)))) return;

  const signature = signatureOf(named(doc.kernels, node.kernel));
  const arrays = [...signature.args].filter(([, type]) => /^array\b/.test(type));
  const ranges = arrays.flatMap(([name]) => rangeOver(doc, args[name]));
  if (ranges.some((range) => node.range && spell(range) === spell(node.range))) return;
  const newest = ranges.find((range) => !former.includes(spell(range))) ?? ranges.at(0);
  node.range = signature.hasIndex ? newest : undefined;
}

export function bindArgument(doc: Doc, node: DocNode, name: string, term: Term | undefined): void {
  const args = { ...node.args, [name]: term } as Args;
  if (term === undefined) Reflect.deleteProperty(args, name);
  rebind(doc, node, args);
}

/** Makes the node call this kernel. It keeps the bindings that still apply, and binds the rest by name. */
export function bindKernel(doc: Doc, node: DocNode, name: string): void {
  const { args, locals, constants } = signatureOf(named(doc.kernels, name));
  const only = <T>(names: readonly string[], record: Record<string, T> = {}): Record<string, T> =>
    Object.fromEntries(Object.entries(record).filter(([key]) => names.includes(key)));
  const namesakes = Object.fromEntries(valueNames(doc).map((value) => [value, value]));
  node.kernel = name;
  rebind(doc, node, only([...args.keys()], { ...namesakes, ...node.args }));
  node.constants &&= only(constants, node.constants);
  node.local &&= only(locals, node.local);
  if (node.type === 'shader') node.groups ??= [1];
}
