// Changes to what a node calls, and with what. Each works in place, on a draft.

import { current, isDraft } from 'immer';
import type { Parameter } from 'kernelgraph';
import { named, valueNames } from './lookup.js';
import { isArgument, parametersOf, type Callee, type Outlines } from './outlines.js';
import type { Doc, DocNode, Term } from './schema.js';
import { showTerm } from './term-text.js';

type Range = NonNullable<DocNode['range']>;
type Args = NonNullable<DocNode['args']>;

/** The range that covers an argument, if that is a part of a buffer or texture, or may be a whole one. */
function rangeOver(doc: Doc, term: Term | undefined): Range[] {
  if (typeof term === 'string') return named(doc.params, term) ? [] : [{ shapeOf: term }];
  if (typeof term !== 'object' || !('buffer' in term || 'texture' in term)) return [];
  return [structuredClone(isDraft(term) ? current(term) : term)];
}

/** A buffer as a range stands for its shape. */
const spell = (range: Range): string => showTerm(typeof range === 'string' ? { shapeOf: range } : range);

/** A texture that is only sampled may have any size, so it sets the range only if nothing else can. */
function coverable(parameters: readonly Parameter[]): Parameter[] {
  const indexed = parameters.filter(({ type }) => /^(array\b|texture_storage)/.test(type));
  return indexed.some(isArgument)
    ? indexed.filter(isArgument)
    : parameters.filter(({ kind }) => kind === 'texture');
}

/** Gives the node these arguments. A range that covered one of the old ones goes on to cover one of these. */
function rebind(doc: Doc, node: DocNode, args: Args, parameters: readonly Parameter[] | undefined): void {
  const former = Object.values(node.args ?? {}).flatMap((term) => rangeOver(doc, term).map(spell));
  node.args = args;
  if (node.type !== 'kernel' || !parameters || (node.range && !former.includes(spell(node.range)))) return;

  const ranges = coverable(parameters).flatMap(({ name }) => rangeOver(doc, args[name]));
  if (ranges.some((range) => node.range && spell(range) === spell(node.range))) return;
  const newest = ranges.find((range) => !former.includes(spell(range))) ?? ranges.at(0);
  node.range = parameters.some(({ kind }) => kind === 'index') ? newest : undefined;
}

export function bindArgument(
  doc: Doc,
  outlines: Outlines,
  node: DocNode,
  name: string,
  term: Term | undefined,
): void {
  const args = { ...node.args, [name]: term } as Args;
  if (term === undefined) Reflect.deleteProperty(args, name);
  rebind(doc, node, args, parametersOf(outlines, node));
}

/** Makes the node run `callee`. It keeps the bindings that still apply, and binds the rest by name. */
export function bindKernel(doc: Doc, outlines: Outlines, node: DocNode, callee: Callee): void {
  delete node.entry;
  Object.assign(node, callee);
  if (node.type === 'shader') node.groups ??= [1];
  const parameters = parametersOf(outlines, callee);
  if (!parameters) return;

  const only = <T>(
    isWanted: (parameter: Parameter) => boolean,
    record: Record<string, T>,
  ): Record<string, T> => {
    const names = parameters.filter(isWanted).map(({ name }) => name);
    return Object.fromEntries(
      names.filter((name) => Object.hasOwn(record, name)).map((name) => [name, record[name]]),
    );
  };
  const namesakes = Object.fromEntries(valueNames(doc).map((value) => [value, value]));
  rebind(doc, node, only(isArgument, { ...namesakes, ...node.args }), parameters);
  node.constants &&= only(({ kind }) => kind === 'constant', node.constants);
  node.local &&= only(({ kind }) => kind === 'local', node.local);
}
