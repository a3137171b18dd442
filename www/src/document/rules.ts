// What a document must keep to beyond its schema. Unbound arguments and unknown names are allowed: they are
// work in progress, and show as problems on their nodes.

import { COMMANDS, runsSource, slotsOf, type CommandType } from './commands.js';
import { withImports } from './imports.js';
import { grouped, LIMITS } from './limits.js';
import { allBodies, allNodes, named, product, valueNames } from './lookup.js';
import type { Doc, DocBuffer, DocKernel, DocNode } from './schema.js';

const SOURCE_FIELDS: Partial<Record<CommandType, string[]>> = {
  kernel: ['kernel', 'entry', 'range', 'groupSize', 'local', 'constants'],
  shader: ['kernel', 'groups', 'constants'],
};

function* repeats(what: string, names: readonly string[]): Generator<string> {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) yield `the ${what} '${name}' is used twice; choose another`;
    seen.add(name);
  }
}

function* nodeFaults(node: DocNode, siblings: ReadonlySet<string>): Generator<string> {
  const { id, type, args = {}, after = [], bodies = [] } = node;
  const { hasOperator, bodies: { min, max } = { min: 0, max: 0 } } = COMMANDS[type];
  const fields = ['id', 'type', 'label', 'after', 'args', 'bodies', ...(SOURCE_FIELDS[type] ?? [])];
  if (hasOperator) fields.push('operator');
  for (const [field, value] of Object.entries(node)) {
    if (value !== undefined && !fields.includes(field))
      yield `the ${type} node '${id}' cannot have '${field}'`;
  }
  for (const name of runsSource(type) ? [] : Object.keys(args)) {
    if (!slotsOf(type).has(name)) yield `the ${type} node '${id}' takes no argument '${name}'`;
  }
  if (bodies.length < min || bodies.length > max)
    yield `the ${type} node '${id}' cannot have ${bodies.length} bodies`;
  yield* repeats(`edge to '${id}' from`, after);
  for (const earlier of after) {
    if (earlier === id || !siblings.has(earlier))
      yield `'${id}' runs after '${earlier}', which is not another node of the same graph`;
  }
}

function* bufferFaults({ name, type, shape, temp, data }: DocBuffer): Generator<string> {
  if (Array.isArray(shape) && product(shape) > LIMITS.bufferElements)
    yield `the buffer '${name}' passes the limit of ${grouped(LIMITS.bufferElements)} elements; make its shape smaller`;
  if (!data) return;
  if (temp) yield `the temp '${name}' cannot have data; clear its data first`;
  if (Array.isArray(data)) return;
  const pixels = Array.isArray(shape) ? product(shape) : NaN;
  if (type !== 'u32' || data.rgba.length !== 4 * Math.ceil((4 * pixels) / 3))
    yield `the pixels of '${name}' need a u32 buffer of their own size; clear its data first`;
}

function* sourceFaults(
  { name, type, entry, imports = [] }: DocKernel,
  all: Doc['kernels'],
): Generator<string> {
  if (type === 'module' && entry) yield `the module '${name}' cannot have 'entry'; its nodes name one`;
  yield* repeats(`import of '${name}' called`, imports);
  for (const imported of imports) {
    if (named(all, imported)?.type !== 'module')
      yield `'${name}' imports '${imported}', which is not a module`;
  }
  if (withImports(all, imports).has(name)) yield `the imports of '${name}' lead back to it`;
}

export function* faultsOf(doc: Doc): Generator<string> {
  const ids = allNodes(doc).map(({ id }) => id);
  if (ids.length > LIMITS.nodes) yield `it passes the limit of ${LIMITS.nodes} nodes`;
  yield* repeats('node id', ids);
  yield* repeats('name', valueNames(doc));
  yield* repeats(
    'kernel name',
    doc.kernels.map(({ name }) => name),
  );
  for (const kernel of doc.kernels) yield* sourceFaults(kernel, doc.kernels);
  for (const buffer of doc.buffers) yield* bufferFaults(buffer);
  for (const { name, value, control } of doc.params) {
    if (control?.kind === 'slider' && typeof value !== 'number')
      yield `the slider '${name}' needs one number; for another value, set its control to none`;
  }
  for (const body of allBodies(doc)) {
    const siblings = new Set(body.map(({ id }) => id));
    for (const node of body) yield* nodeFaults(node, siblings);
  }
}
