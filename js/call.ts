// Arguments and launch options, as the wire carries them.

import type { Accumulating } from './argument-types.js';
import { Buffer } from './buffer.js';
import { checkNoSurplusButIndex, instance, record } from './check.js';
import type { ElementType } from './element-type.js';
import { Handled } from './handle.js';
import { ArgumentTag, ValueTag, type Tag } from './wasm/kernelgraph.js';
import {
  putEntries,
  putOptionalShape,
  putShape,
  putValue,
  type Shape,
  type ValueWith,
  type Wire,
} from './wire.js';

/** A value that an executable can change between runs with `set`. It takes its type from each use. */
export class Param extends Handled {
  /** @internal */
  static readonly what = 'a param';
  declare private readonly isParam: true;
}

export interface Accumulation<T extends ElementType = ElementType> extends Accumulating<T> {}

/** A reduction's target whose old contents take part. */
export class Accumulation<T extends ElementType = ElementType> {
  /** @internal */
  constructor(readonly target: Buffer<T>) {}

  /** @internal */
  get [Symbol.toStringTag](): string {
    return 'Accumulation';
  }
}

/** Makes a reduction's target keep its old contents as one of the values combined. */
export function accumulate<T extends ElementType>(target: Buffer<T>, ...surplus: []): Accumulation<T> {
  checkNoSurplusButIndex('accumulate(target)', target, surplus);
  return new Accumulation(instance('the target', target, Buffer) as Buffer<T>);
}

export type Argument = ValueWith<Param> | Buffer | Accumulation;

export interface Sizes {
  /** The items to run, or a buffer for one item to each of its elements. */
  range?: Shape | Buffer;
  /** The items in a group. The range must be a multiple of it. */
  groupSize?: Shape;
  /** The elements of each `@local` parameter. */
  local?: Readonly<Record<string, Shape>>;
}

/** @internal A wire, and the objects that its numbers stand for, which must stay alive with it. */
export interface Written {
  readonly wire: Wire;
  readonly objects: unknown[];
}

/** @internal */
export function putObject(
  { wire, objects }: Written,
  tag: Tag | ArgumentTag | ValueTag,
  object: Handled,
): void {
  wire.push(tag, object.handle);
  objects.push(object);
}

/** No other number of a command is negative, so the wasm finds the literals without reading the rest. */
function putLiteral(
  wire: Wire,
  role: string,
  name: string,
  value: unknown,
  putOther?: (part: unknown) => boolean,
): void {
  wire.push(~ArgumentTag.Literal);
  putValue(wire, typeof value === 'number' ? name : `${role} '${name}'`, value, putOther);
}

/** A literal turns out to be a composite when a param comes up inside it. */
function putLiteralOrComposite(written: Written, name: string, value: unknown): void {
  const start = written.wire.length;
  putLiteral(written.wire, 'argument', name, value, (part) => {
    if (!(part instanceof Param)) return false;
    written.wire[start] = ~ArgumentTag.Composite;
    putObject(written, ValueTag.Param, part);
    return true;
  });
}

function putArgument(written: Written, name: string, argument: unknown): void {
  if (argument instanceof Param) putObject(written, ArgumentTag.Param, argument);
  else if (argument instanceof Buffer) putObject(written, ArgumentTag.Buffer, argument);
  else if (argument instanceof Accumulation) putObject(written, ArgumentTag.Accumulate, argument.target);
  else putLiteralOrComposite(written, name, argument);
}

/** By tag. Until the wasm has loaded, messages call an argument by its position. */
let parameterNames: readonly (readonly string[] | undefined)[] = [];

/** @internal */
export function setParameterNames(names: unknown): void {
  parameterNames = names as string[][];
}

/** @internal The arguments of a built-in command: its parameters in order, and any options that the user named. */
export function putBuiltinCall(
  written: Written,
  tag: Tag,
  args: readonly unknown[],
  named?: object,
): Written {
  written.wire.push(args.length);
  for (let place = 0; place < args.length; place++) {
    putArgument(written, parameterNames[tag]?.[place] ?? String(place + 1), args[place]);
  }
  return putCall(written, named);
}

/** @internal */
export function putCall(
  written: Written,
  args: unknown,
  { range, groupSize, local, constants }: Partial<Record<keyof Sizes | 'constants', unknown>> = {},
): Written {
  const { wire } = written;
  putEntries(wire, record('the arguments', args), (name, argument) => putArgument(written, name, argument));
  putOptionalShape(wire, 'range', range instanceof Buffer ? undefined : range);
  if (range instanceof Buffer) putObject(written, ArgumentTag.Buffer, range);
  else if (range === undefined) wire.push(0);
  putOptionalShape(wire, 'groupSize', groupSize);
  if (local === undefined) wire.push(0);
  else putEntries(wire, record('local', local), (name, size) => putShape(wire, `local '${name}'`, size));
  if (constants === undefined) wire.push(0);
  else
    putEntries(wire, record('constants', constants), (name, value) =>
      putLiteral(wire, 'constant', name, value),
    );
  return written;
}
