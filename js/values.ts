// The JavaScript values that stand for each type of WGSL.
//
// A type is spelled as its short name (`'vec3f'`), as a `StructType`, as `Element[]` for an array with a length, or as
// anything else if it is not known.

import type { Scalar, StructType } from './element-type.js';
import type { ValueWith } from './wire.js';

// What is not known must not make a right program wrong.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Unchecked = any;

interface Vectors {
  2: [number, number];
  3: [number, number, number];
  4: [number, number, number, number];
}

type Vector = `vec${keyof Vectors}${string}`;
type Matrix = `mat${keyof Vectors}x${keyof Vectors}${string}`;
type Long = 'u64' | 'i64';

/** What `read` gives for one value of this type within a struct, or for a struct. A matrix is flat, by columns. */
export type ValueOf<Type> =
  Type extends StructType<string, infer Members>
    ? unknown extends Members
      ? Record<string, Unchecked>
      : { [Name in keyof Members]: ValueOf<Members[Name]> }
    : Type extends (infer Element)[]
      ? ValueOf<Element>[]
      : Type extends Long
        ? bigint
        : Type extends Scalar
          ? number
          : Type extends `vec${infer Size extends keyof Vectors}${string}`
            ? Vectors[Size]
            : Type extends Matrix
              ? number[]
              : Unchecked;

type Numeric = number | bigint | boolean;

// No length is asked for, as TypeScript forgets that of a list in a variable.
type Numbers<Other> = readonly (Numeric | Other)[] | ArrayLike<number>;

/** What may be given for a value of this type. Any part of it may be an `Other`. */
export type InputOf<Type, Other = never> =
  | Other
  | (Type extends StructType<string, infer Members>
      ? unknown extends Members
        ? { readonly [name: string]: Unchecked }
        : { readonly [Name in keyof Members]: InputOf<Members[Name], Other> }
      : Type extends (infer Element)[]
        ? | readonly InputOf<Element, Other>[]
          | (Element extends Scalar ? ArrayLike<number> | ArrayLike<bigint> : never)
        : Type extends Long | 'vec2u'
          ? (Type extends Long ? number : never) | bigint | Numbers<Other>
          : Type extends Scalar | 'bool'
            ? Numeric
            : Type extends Vector
              ? Numbers<Other>
              : Type extends Matrix
                ? Numbers<Other> | readonly (Numbers<Other> | Other)[]
                : ValueWith<Other>);
