import { refuse } from './check.js';
import { Handled } from './handle.js';
import type { ValueOf } from './values.js';
import * as wasm from './wasm/kernelgraph.js';

/** The typed array that holds each scalar on the host. */
export interface ScalarArrays {
  f32: Float32Array;
  i32: Int32Array;
  u32: Uint32Array;
  f16: Float16Array;
  u8: Uint8Array;
  i8: Int8Array;
  u16: Uint16Array;
  i16: Int16Array;
  u64: BigUint64Array;
  i64: BigInt64Array;
}

export type Scalar = keyof ScalarArrays;
export type TypedArray = ScalarArrays[Scalar];

/** @internal */
export const ARRAY_NAMES = {
  f32: 'Float32Array',
  i32: 'Int32Array',
  u32: 'Uint32Array',
  f16: 'Float16Array',
  u8: 'Uint8Array',
  i8: 'Int8Array',
  u16: 'Uint16Array',
  i16: 'Int16Array',
  u64: 'BigUint64Array',
  i64: 'BigInt64Array',
} as const;

/** @internal */
export function typedArray(scalar: Scalar, memory: ArrayBufferLike): TypedArray {
  return new (globalThis[ARRAY_NAMES[scalar]] as new (memory: ArrayBufferLike) => TypedArray)(memory);
}

interface Suffixes {
  f: 'f32';
  i: 'i32';
  u: 'u32';
  h: 'f16';
}

type Size = 2 | 3 | 4;
type Composite = `vec${Size}` | `mat${Size}x${Size}`;

/** A WGSL type's name, or one of `kernel.types`. */
export type ElementType =
  Scalar | `${Composite}${keyof Suffixes}` | `${Composite}<${Scalar}>` | `array<${string}>` | StructType;

/** `'vec3f'` for `'vec3<f32>'`. */
export type ShortName<Name> = {
  [Suffix in keyof Suffixes]: Name extends `${infer Shape}<${Suffixes[Suffix]}>`
    ? `${Shape}${Suffix}`
    : never;
}[keyof Suffixes] extends infer Short
  ? [Short] extends [never]
    ? Name
    : Short
  : never;

/** `'vec3<f32>'` for `'vec3f'`. */
export type LongName<Name> = {
  [Suffix in keyof Suffixes]: Name extends `${infer Shape extends Composite}${Suffix}`
    ? `${Shape}<${Suffixes[Suffix]}>`
    : never;
}[keyof Suffixes];

/** What `read` gives for a buffer of `T`. */
export type ArrayOf<T extends ElementType> = T extends Scalar
  ? ScalarArrays[T]
  : T extends `${Composite}${infer Suffix extends keyof Suffixes}`
    ? ScalarArrays[Suffixes[Suffix]]
    : T extends `${Composite}<${infer Inner extends Scalar}>`
      ? ScalarArrays[Inner]
      : T extends StructType
        ? ValueOf<T>[]
        : TypedArray;

/** The element type that a typed array has by itself. */
export type ScalarOf<Data> = Data extends Uint8ClampedArray
  ? 'u8'
  : { [Name in Scalar]: Data extends ScalarArrays[Name] ? Name : never }[Scalar];

/** @internal */
export interface TypeFacts {
  readonly handle: number;
  readonly name: string;
  /** Structs have none. */
  readonly scalar: Scalar | undefined;
  readonly stride: number;
  readonly hostStride: number;
  /** Only structs have them. */
  readonly members: readonly Member[] | undefined;
}

export interface Member {
  readonly name: string;
  /** In WGSL, with aliases and constants resolved. */
  readonly type: string;
  /** In bytes, on the GPU. */
  readonly offset: number;
}

/** A struct of a kernel's source, for use as a buffer's element type. */
export class StructType<Name extends string = string, Members = unknown> extends Handled {
  /** For TypeScript alone: the type of each member, if that is known. */
  declare protected readonly memberTypes: Members;
  readonly name: Name;
  /** The bytes from one element to the next on the GPU. */
  readonly stride: number;
  readonly members: readonly Member[];

  /** @internal */
  constructor(/** @internal */ readonly facts: TypeFacts) {
    super(facts.handle);
    this.name = facts.name as Name;
    this.stride = facts.stride;
    this.members = frozenList(facts.members ?? []);
  }
}

/** @internal */
export function frozenList<Item extends object>(items: readonly Item[]): readonly Item[] {
  return Object.freeze(items.map((item) => Object.freeze(item)));
}

/** @internal */
export function structsByName(types: readonly TypeFacts[]): Readonly<Record<string, StructType>> {
  return Object.freeze(Object.fromEntries(types.map((facts) => [facts.name, new StructType(facts)])));
}

const named = new Map<string, TypeFacts>();

/** @internal */
export function factsOf(type: unknown): TypeFacts {
  if (type instanceof StructType && 'facts' in type) return type.facts;
  if (typeof type !== 'string') return refuse('the type', "a name like 'f32', or one of kernel.types", type);
  let facts = named.get(type);
  if (!facts) named.set(type, (facts = wasm.parse_type(type) as TypeFacts));
  return facts;
}
