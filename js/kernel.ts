import { putCall, putObject, type Argument, type Sizes } from './call.js';
import { checkNoSurplus, options } from './check.js';
import { begin, operation, type Operation } from './command.js';
import { StructType, type TypeFacts } from './element-type.js';
import { Handled } from './handle.js';
import { Tag } from './wasm/kernelgraph.js';
import type { Shape } from './wire.js';

export type Arguments = Readonly<Record<string, Argument>>;

interface CommonOptions {
  /** Sets the source's `override` constants. Each set of values is compiled once. */
  constants?: Readonly<Record<string, number | boolean>>;
  /** Names the node in errors and in `explain`. */
  label?: string;
}

export interface LaunchOptions extends Sizes, CommonOptions {}

export interface ShaderOptions extends CommonOptions {
  /** The workgroups to dispatch. */
  groups: Shape;
}

interface WithTypes {
  /** The structs of the source, by name. */
  readonly types: Readonly<Record<string, StructType>>;
}

/** Call it to make a command. */
export type Kernel<Args = Arguments> = WithTypes &
  // A method's parameters are compared both ways, which lets any kernel be kept as a plain `Kernel`.
  { launch(args: Args, options?: LaunchOptions): Operation }['launch'];

/** A plain WGSL compute shader. Its arguments go by the names of its variables. */
export interface Shader extends WithTypes {
  (args: Arguments, options: ShaderOptions): Operation;
}

class Compiled extends Handled {}

function shaderLaunch(given: unknown): Partial<Record<keyof LaunchOptions, unknown>> {
  const { groups, ...rest } = options(given, 'groups', 'constants', 'label');
  return { range: groups, ...rest };
}

/** @internal */
export function callable(made: unknown, isShader: boolean): Kernel & Shader {
  const { handle, types } = made as { handle: number; types: TypeFacts[] };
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
  const structs = Object.fromEntries(types.map((facts) => [facts.name, new StructType(facts)]));
  return Object.assign(call, { types: Object.freeze(structs) });
}
