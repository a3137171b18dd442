import type { AnyArgument } from './argument-types.js';
import { putCall, putObject, type BufferArgument, type Sizes } from './call.js';
import { checkNoSurplus, options } from './check.js';
import { begin, operation, type Operation } from './command.js';
import { frozenList, type StructType } from './element-type.js';
import { Handled } from './handle.js';
import { Tag } from './wasm/kernelgraph.js';
import type { Shape } from './wire.js';

export type Arguments = Readonly<Record<string, AnyArgument>>;

interface CommonOptions {
  /** Sets the source's `override` constants. Each set of values is compiled once. */
  constants?: Readonly<Record<string, number | boolean>>;
  /** Names the node in errors and in `explain`. */
  label?: string;
}

export interface LaunchOptions extends Sizes, CommonOptions {}

export interface ShaderOptions extends CommonOptions {
  /**
   * The workgroups to dispatch. The GPU counts them if this is a buffer of three `u32`, or a slice that ends at a count,
   * with one group for each element.
   */
  groups: Shape | BufferArgument;
}

/** A parameter of a kernel, a variable of a plain shader, or an `override` of either. */
export interface Parameter {
  readonly name: string;
  /** The launch supplies the first four. `local` and `constants` among the options give the last two. */
  readonly kind:
    | 'index'
    | 'range'
    | 'groupSize'
    | 'builtin'
    | 'value'
    | 'buffer'
    | 'texture'
    | 'sampler'
    | 'reduce'
    | 'local'
    | 'constant';
  /** In WGSL, with aliases and constants resolved: `'array<vec3f>'`. One that a call settles is as written. */
  readonly type: string;
}

export type Structs = Readonly<Record<string, StructType>>;

interface Described<Types> {
  /** That of the entry point. */
  readonly name: string;
  /** Its parameters in order, and then the overrides of its source. */
  readonly parameters: readonly Parameter[];
  /** The structs of the source and its imports, by name. */
  readonly types: Types;
}

/** Call it to make a command. */
export type Kernel<Args = Arguments, Types = Structs> = Described<Types> &
  // A method's parameters are compared both ways, which lets any kernel be kept as a plain `Kernel`.
  { launch(args: Args, options?: LaunchOptions): Operation }['launch'];

/** A plain WGSL compute shader. Its arguments go by the names of its variables. */
export interface Shader<Types = Structs> extends Described<Types> {
  (args: Arguments, options: ShaderOptions): Operation;
}

class Compiled extends Handled {}

function shaderLaunch(given: unknown): Partial<Record<keyof LaunchOptions, unknown>> {
  const { groups, ...rest } = options(given, 'groups', 'constants', 'label');
  return { range: groups, ...rest };
}

/** @internal */
export interface KernelFacts {
  readonly handle: number;
  readonly name: string;
  readonly parameters: readonly Parameter[];
}

/** @internal */
export function callable(facts: KernelFacts, types: Structs, isShader: boolean): Kernel & Shader {
  const { handle, name, parameters } = facts;
  const compiled = new Compiled(handle);
  const call = (args: unknown, given: unknown, ...surplus: []): Operation => {
    checkNoSurplus('a launch', surplus, 'put the arguments in one object, and the options in a second');
    const launch = isShader
      ? shaderLaunch(given)
      : options(given, 'range', 'groupSize', 'local', 'constants', 'label');
    const written = begin(undefined, launch.label);
    putObject(written, Tag.Kernel, compiled);
    return operation(putCall(written, args, launch));
  };
  Object.defineProperty(call, 'name', { value: name });
  return Object.assign(call, { parameters: frozenList(parameters), types });
}
