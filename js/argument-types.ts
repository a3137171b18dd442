// What a kernel takes for a parameter of each type. A type is spelled as js/values.ts describes.
//
// TypeScript explains a mismatch member by member, unless what is wanted is a union whose members share no public name
// with what is given. The unions here are so, and a wrong buffer gets one line.

import type { Argument, Param, ResourceParam, TextureArgument } from './call.js';
import type { ElementType, LongName, StructType } from './element-type.js';
import type { InputOf } from './values.js';

/** A buffer. A method's parameter is compared both ways, so a buffer whose type is not known passes for any. */
export declare class Holding<Type> {
  protected hold(type: Type): void;
}

/** The same for `accumulate(buffer)`. */
export declare class Accumulating<Type> {
  protected accumulate(type: Type): void;
}

/** An array with no length. */
export interface Elements<Element> {
  elements: Element;
}

/** The element types that go by a name, which is a struct's or a short one of WGSL. */
type Named<Name> = Name extends 'vec2u'
  ? Name | LongName<Name> | 'u64' | 'i64'
  : Name extends ElementType
    ? Name | LongName<Name>
    : StructType<Name & string>;

type NameOf<Type> =
  Type extends StructType<infer Name>
    ? Name
    : Type extends unknown[]
      ? `array<${string}>`
      : Type extends ElementType
        ? Type
        : ElementType;

type OrItsParam<Resource> = Resource | ResourceParam<Resource>;

/** A buffer whose elements have this name (`'f32'`, `'vec3f'` or `'Particle'`), or a param of one. */
export type BufferOf<Name> = Holding<Named<Name>> | ResourceParam<Holding<Named<Name>>>;

/** A reduction's target may be wider than its values. */
interface Wider {
  f32: never;
  f16: 'f32';
  u32: 'u64' | 'i64';
  i32: 'i64';
}

type Totals<Name> = Name extends keyof Wider
  ? Name | Wider[Name]
  : Name extends `vec${string}${'f' | 'i' | 'u'}`
    ? Named<Name>
    : Name extends ElementType
      ? ElementType
      : Named<Name>;

type TotalsOf<Type> = Totals<NameOf<Type extends Elements<infer Element> ? Element : Type>>;

/** A reduction's target. */
export type TargetFor<Type> = OrItsParam<Holding<TotalsOf<Type>>> | Accumulating<TotalsOf<Type>>;

/** A literal, a param or a one-element buffer. */
export type ValueFor<Type> = InputOf<Type, Param> | BufferOf<NameOf<Type>>;

export type ArgumentFor<Type> =
  Type extends Elements<infer Element>
    ? BufferOf<NameOf<Element>>
    : Type extends 'sampler' | 'sampler_comparison'
      ? GPUSampler | ResourceParam<GPUSampler>
      : Type extends 'texture_external'
        ? GPUExternalTexture | ResourceParam<GPUExternalTexture>
        : Type extends `texture_${'1d' | '2d' | '3d' | 'cube' | 'depth' | 'multisampled' | 'storage'}${string}`
          ? TextureArgument
          : ElementType extends NameOf<Type>
            ? Argument
            : ValueFor<Type>;

/** What any kernel may take. */
export type AnyArgument = Argument | OrItsParam<Holding<ElementType>> | Accumulating<ElementType>;
