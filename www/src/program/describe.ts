// What each part of a document means, as calls to the package.

import { scalarsOf } from '../document/buffer-data.js';
import { COMMANDS, runsSource, slotsOf } from '../document/commands.js';
import { statedEdges } from '../document/edges.js';
import { extentsOf, named, VALUE_LISTS } from '../document/lookup.js';
import type {
  Doc,
  DocBuffer,
  DocKernel,
  DocNode,
  DocParam,
  DocSampler,
  DocTexture,
  DocType,
  Literal,
  Part,
  Term,
} from '../document/schema.js';
import { checkTextureSize } from '../document/textures.js';
import { Call, GraphOf, MethodCall, Reference, type Expression } from './expression.js';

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

function pathOf(
  doc: Doc,
  list: 'kernels' | (typeof VALUE_LISTS)[number],
  name: string | undefined,
): string[] {
  if (!named<{ name: string }>(doc[list], name)) {
    throw new Error(name ? `None of the ${list} is called '${name}'.` : 'Choose a kernel.');
  }
  return [list, name!];
}

const describeType = (doc: Doc, type: DocType): Expression =>
  typeof type === 'string'
    ? type
    : new Reference([...pathOf(doc, 'kernels', type.kernel), 'types', type.struct]);

function describePart(doc: Doc, part: Part): Expression {
  if (typeof part === 'string') return new Reference(pathOf(doc, 'buffers', part));
  const whole = describePart(doc, part.buffer);
  if ('start' in part) return new MethodCall(whole, 'slice', [part.start, describeTerm(doc, part.end)]);
  if ('origin' in part) return new MethodCall(whole, 'region', [part.origin, part.size]);
  return new MethodCall(whole, 'view', [describeType(doc, part.type), ...(part.shape ? [part.shape] : [])]);
}

function describeTexturePart(doc: Doc, { texture, level, layer }: Extract<Term, { texture: string }>): Call {
  const options = {
    ...(level !== undefined && { baseMipLevel: level, mipLevelCount: 1 }),
    ...(layer !== undefined && { baseArrayLayer: layer, arrayLayerCount: 1 }),
  };
  return new Call(['gpu', 'texture'], [new Reference(pathOf(doc, 'textures', texture)), options]);
}

function describeTerm(doc: Doc, term: Term): Expression {
  if (typeof term === 'string') {
    const list = VALUE_LISTS.find((list) => named<{ name: string }>(doc[list], term));
    return new Reference(pathOf(doc, list ?? 'buffers', term));
  }
  if (typeof term !== 'object') return term;
  if ('shapeOf' in term) return extentsOf(doc, term);
  if ('accumulate' in term) return new Call(['accumulate'], [describeTerm(doc, term.accumulate)]);
  if ('list' in term) return term.list.map((item) => describeTerm(doc, item));
  if ('texture' in term) return describeTexturePart(doc, term);
  return 'buffer' in term ? describePart(doc, term) : describeLiteral(term);
}

function calleePath(doc: Doc, { kernel, entry }: DocNode): string[] {
  const path = pathOf(doc, 'kernels', kernel);
  const isModule = named(doc.kernels, kernel)!.type === 'module';
  if (isModule && !entry) throw new Error(`Choose one of the kernels of the module '${kernel}'.`);
  if (!isModule && entry) throw new Error(`'${kernel}' is not a module, so it has no kernel '${entry}'.`);
  return entry ? [...path, 'kernels', entry] : path;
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
    return new Call(calleePath(doc, node), [args, options]);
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

/** What a module is called where others import it. No other variable ends like this. */
export const moduleVariable = (name: string): string => `${name}Module`;

/** Its value is a promise. */
export function describeKernel({ name, type, source, entry, imports }: DocKernel): Call {
  const modules = imports?.map((module) => new Reference([moduleVariable(module)]));
  return new Call(['gpu', type], [source, withoutGaps({ name, entry, imports: modules })]);
}

/** COPY_SRC, COPY_DST, TEXTURE_BINDING and STORAGE_BINDING. TypeScript's own declarations lack these names. */
export const TEXTURE_USAGE = 0b1111;

export function describeTexture(doc: Doc, texture: DocTexture): Call {
  const { name: label, format, dimension = '2d', levels = 1 } = texture;
  const size = extentsOf(doc, texture.shape);
  checkTextureSize(size, dimension, levels);
  const usage = new Reference(['TEXTURE_USAGE']);
  return new Call(
    ['gpu', 'device', 'createTexture'],
    [{ label, format, dimension, size, mipLevelCount: levels, usage }],
  );
}

export function describeSampler({ name: label, filter, address }: DocSampler): Call {
  const filters = { magFilter: filter, minFilter: filter, mipmapFilter: filter };
  const modes = { addressModeU: address, addressModeV: address, addressModeW: address };
  return new Call(['gpu', 'device', 'createSampler'], [{ label, ...filters, ...modes }]);
}

export const describeParam = ({ value }: DocParam): Call =>
  new Call(['gpu', 'param'], [describeLiteral(value)]);

export function describeBuffer(doc: Doc, buffer: DocBuffer): Call {
  const { name: label, data, temp } = buffer;
  const shape = extentsOf(doc, buffer.shape);
  const type = describeType(doc, buffer.type);
  if (temp) return new Call(['graph', 'temp'], [type, shape, { label }]);
  if (!data) return new Call(['gpu', 'buffer'], [type, shape, { label }]);
  const contents = Array.isArray(data) ? scalarsOf(data) : new Call(['pixels'], [data.rgba]);
  return new Call(['gpu', 'buffer'], [contents, { type, shape, label }]);
}
