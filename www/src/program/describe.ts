// What each part of a document means, as calls to the package.

import { scalarsOf } from '../document/buffer-data.js';
import { COMMANDS, runsSource, slotsOf } from '../document/commands.js';
import { statedEdges } from '../document/edges.js';
import { extentsOf, named } from '../document/lookup.js';
import type { Doc, DocBuffer, DocKernel, DocNode, DocParam, Literal, Term } from '../document/schema.js';
import { Call, GraphOf, Reference, type Expression } from './expression.js';

function mapValues<T, U>(record: Record<string, T>, map: (value: T) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));
}

const withoutGaps = (options: Record<string, Expression>): Expression =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));

export function describeLiteral(value: Literal): Expression {
  if (typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map(describeLiteral);
  return 'bigint' in value ? BigInt(value.bigint) : mapValues(value.struct, describeLiteral);
}

function pathOf(doc: Doc, table: 'buffers' | 'kernels', name: string | undefined): string[] {
  if (!named<{ name: string }>(doc[table], name)) {
    throw new Error(name ? `None of the ${table} is called '${name}'.` : 'Choose a kernel.');
  }
  return [table, name!];
}

function describeTerm(doc: Doc, term: Term): Expression {
  if (typeof term === 'string') {
    return new Reference(named(doc.params, term) ? ['params', term] : pathOf(doc, 'buffers', term));
  }
  if (typeof term !== 'object') return term;
  if ('shapeOf' in term) return extentsOf(doc, term);
  if ('accumulate' in term) return new Call(['accumulate'], [describeTerm(doc, term.accumulate)]);
  if (!('buffer' in term)) return describeLiteral(term);
  return new Call(
    [...pathOf(doc, 'buffers', term.buffer), 'slice'],
    [term.start, describeTerm(doc, term.end)],
  );
}

function describeBuiltin(
  { type, operator }: DocNode,
  args: Record<string, Expression>,
  bodies: GraphOf[],
): Call {
  const isBound = (name: string): boolean => args[name] !== undefined;
  const unbound = [...slotsOf(type)].filter(([name, { optional }]) => !optional && !isBound(name));
  if (unbound.length > 0) throw new Error(`Bind ${unbound.map(([name]) => `'${name}'`).join(' and ')}.`);

  const facts = COMMANDS[type];
  const inOrder = Object.keys(facts.inOrder ?? {}).filter(isBound);
  const options = Object.keys(facts.options ?? {}).filter(isBound);
  return new Call(
    [type],
    [
      ...(facts.hasOperator ? [operator] : []),
      ...inOrder.map((name) => args[name]),
      ...(options.length > 0 ? [Object.fromEntries(options.map((name) => [name, args[name]]))] : []),
      ...(facts.bodies?.listed ? [bodies] : bodies),
    ],
  );
}

function describeCommand(doc: Doc, node: DocNode): Expression {
  const describe = (term: Term | undefined): Expression =>
    term === undefined ? term : describeTerm(doc, term);
  const args = mapValues(node.args ?? {}, describe);
  if (runsSource(node.type)) {
    const { range, groupSize, groups, local, constants } = node;
    const sizes = mapValues({ range, groupSize, groups }, describe);
    const options = withoutGaps({ ...sizes, local: local && mapValues(local, describe), constants });
    return new Call(pathOf(doc, 'kernels', node.kernel), [args, options]);
  }

  const bodies = (node.bodies ?? []).map((body) => describeGraph(doc, body));
  return node.type === 'subgraph' ? bodies[0] : describeBuiltin(node, args, bodies);
}

export function describeGraph(doc: Doc, body: readonly DocNode[]): GraphOf {
  const additions = body.map((node) => ({
    id: node.id,
    options: node.label ? { label: node.label } : {},
    command: () => describeCommand(doc, node),
  }));
  return new GraphOf(additions, statedEdges(body));
}

/** Its value is a promise. */
export const describeKernel = ({ type, source, entry }: DocKernel): Call =>
  new Call(['gpu', type], entry ? [source, { entry }] : [source]);

export const describeParam = ({ value }: DocParam): Call =>
  new Call(['gpu', 'param'], [describeLiteral(value)]);

export function describeBuffer(doc: Doc, buffer: DocBuffer): Call {
  const { name: label, data, temp } = buffer;
  const shape = extentsOf(doc, buffer.shape);
  const type =
    typeof buffer.type === 'string'
      ? buffer.type
      : new Reference([...pathOf(doc, 'kernels', buffer.type.kernel), 'types', buffer.type.struct]);
  if (temp) return new Call(['graph', 'temp'], [type, shape]);
  if (!data) return new Call(['gpu', 'buffer'], [type, shape, { label }]);
  const contents = Array.isArray(data) ? scalarsOf(data) : new Call(['pixels'], [data.rgba]);
  return new Call(['gpu', 'buffer'], [contents, { type, shape, label }]);
}
