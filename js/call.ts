// Arguments and launch options, as the wire carries them.

import type { Accumulating } from './argument-types.js';
import { Buffer } from './buffer.js';
import { checkNoSurplusButIndex, instance, isWebGpu, record } from './check.js';
import type { ElementType } from './element-type.js';
import { KernelGraphError } from './error.js';
import { Handled } from './handle.js';
import { isBindable, wrapperOf, type AnyTexture, type Bindable } from './texture.js';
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

/** A buffer, a texture or a sampler that an executable can swap between runs with `set`. */
export class ResourceParam<Resource = Buffer | Bindable> extends Handled {
  /** @internal */
  static readonly what = 'a param';
  declare protected readonly standsFor: Resource;
}

/** A buffer, or a param of one. */
export type BufferArgument<T extends ElementType = ElementType> = Buffer<T> | ResourceParam<Buffer<T>>;

/** A texture, or a param of one. */
export type TextureArgument = AnyTexture | ResourceParam<AnyTexture>;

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

export type Argument = ValueWith<Param> | Buffer | Accumulation | Bindable | ResourceParam;

export interface Sizes {
  /** The items to run, or a buffer or a texture for one item to each of its elements. */
  range?: Shape | BufferArgument | TextureArgument;
  /** The items in a group. The range must be a multiple of it, unless it ends at a count on the GPU. */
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

/** WebGPU's objects that are no arguments as they are, with the mend for each. */
const UNWRAPPED = Object.entries({
  GPUBuffer: 'give it a type with gpu.buffer(gpuBuffer, { type })',
  GPUTextureView: 'nothing tells its texture, so pass that, or gpu.texture(gpuTexture, view)',
});

/** @internal */
export function putArgument(written: Written, name: string, argument: unknown): void {
  if (typeof argument === 'number' || Array.isArray(argument)) putLiteralOrComposite(written, name, argument);
  else if (argument instanceof Buffer) putObject(written, ArgumentTag.Buffer, argument);
  else if (argument instanceof Param || argument instanceof ResourceParam)
    putObject(written, ArgumentTag.Param, argument);
  else if (argument instanceof Accumulation) putObject(written, ArgumentTag.Accumulate, argument.target);
  else if (isBindable(argument)) {
    if (parameterNames.length === 0)
      throw new KernelGraphError('argument', 'await init() before a command takes a texture');
    putObject(written, ArgumentTag.Texture, wrapperOf(argument));
  } else {
    const [kind, mend] = UNWRAPPED.find(([kind]) => isWebGpu(argument, kind)) ?? [];
    if (kind) throw new KernelGraphError('argument', `argument '${name}' cannot be a ${kind}; ${mend}`);
    putLiteralOrComposite(written, name, argument);
  }
}

/** @internal What a param is to stand for. */
export function settingOf(given: unknown): Written {
  const written: Written = { wire: [], objects: [] };
  if (isResource(given) || isWebGpu(given, 'GPUBuffer', 'GPUTextureView'))
    putArgument(written, 'value', given);
  else {
    written.wire.push(~ArgumentTag.Literal);
    putValue(written.wire, 'the value', given);
  }
  return written;
}

/** @internal */
export function isResource(given: unknown): given is Buffer | Bindable {
  return given instanceof Buffer || isBindable(given);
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
  const hasSource =
    typeof range === 'object' &&
    !Array.isArray(range) &&
    (range instanceof ResourceParam || isResource(range));
  putOptionalShape(wire, 'range', hasSource ? undefined : range);
  if (hasSource || range === undefined) wire.push(Number(hasSource));
  if (hasSource) putArgument(written, 'range', range);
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
