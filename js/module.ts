import { instance, list, optionalText, refuse } from './check.js';
import { structsByName, type TypeFacts } from './element-type.js';
import { Handled } from './handle.js';
import { callable, type Kernel, type KernelFacts, type Structs } from './kernel.js';
import { numbers } from './wire.js';

export type Kernels = Readonly<Record<string, Kernel>>;

/** Any modules, whatever is known of their kernels and structs. */
export type Imports = readonly Module<unknown, unknown>[];

export interface ModuleOptions<Modules extends Imports = Imports> {
  /** The `file` of its errors and reports. */
  name?: string;
  /** The source sees all that these declare or import, once each. */
  imports?: Modules;
}

export interface SourceOptions<
  Modules extends Imports = Imports,
  Entry = string,
> extends ModuleOptions<Modules> {
  /** Needed if the source has several entry points. */
  entry?: Entry;
}

/** A compiled source with any number of kernels, whose declarations other sources can import. */
export class Module<OwnKernels = Kernels, Types = Structs> extends Handled {
  /** @internal */
  static readonly what = 'a module';
  declare private readonly isModule: true;

  /** What errors call it. */
  readonly name: string;
  /** Its own kernels, by name. */
  readonly kernels: OwnKernels;
  /** The structs of the source and its imports, by name. */
  readonly types: Types;

  /** @internal */
  constructor(made: unknown) {
    const facts = made as { handle: number; name: string; kernels: KernelFacts[]; types: TypeFacts[] };
    super(facts.handle);
    const types = structsByName(facts.types);
    const kernels = facts.kernels.map((kernel) => [kernel.name, callable(kernel, types, false)]);
    this.name = facts.name;
    this.kernels = Object.freeze(Object.fromEntries(kernels)) as OwnKernels;
    this.types = types as Types;
  }
}

/** @internal A source and its options, as the wasm takes them. */
export function checkedSource(
  source: unknown,
  { name, imports = [] }: { name?: unknown; imports?: unknown },
): [text: string, name: string | undefined, imports: Float64Array] {
  const handleOf = (module: unknown): number => instance('each of imports', module, Module).handle;
  return [
    typeof source === 'string' ? source : refuse('the source', 'a string', source),
    optionalText('name', name),
    numbers(Array.from(list('imports', imports), handleOf)),
  ];
}
