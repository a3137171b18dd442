// Reads a kernel's arguments from its source, in types alone. Whatever is unclear takes any argument: the runtime checks.

import type { Buffer } from './buffer.js';
import type { Accumulation, Argument, Param } from './call.js';
import type { ArrayOf, ElementType, Scalar } from './element-type.js';
import type { Arguments } from './kernel.js';

type Containing<Part extends string> = `${string}${Part}${string}`;

type Before<Text, Mark extends string> = Text extends `${infer Head}${Mark}${string}` ? Head : Text;

type AfterLast<Text, Mark extends string> = Text extends `${string}${Mark}${infer Rest}`
  ? AfterLast<Rest, Mark>
  : Text;

type Without<Text, Part extends string> = Text extends `${infer Head}${Part}${infer Rest}`
  ? Without<`${Head}${Rest}`, Part>
  : Text;

type Squeezed<Text> = Without<Without<Without<Without<Text, ' '>, '\n'>, '\t'>, '\r'>;

type Uncommented<Text> = Text extends `${infer Head}//${string}\n${infer Rest}`
  ? Uncommented<`${Head} ${Rest}`>
  : Text;

/** Goes by what it can be written with, so that a `Buffer` whose type is not known passes too. */
type BufferFor<Element> = Element extends 'vec2u' | 'vec2<u32>'
  ? Buffer // It takes 64-bit integers too.
  : Element extends `atomic<${infer Inner}>`
    ? BufferFor<Inner>
    : Element extends ElementType
      ? Buffer & { write(data: ArrayOf<Element>): void }
      : Buffer;

type ArgumentFor<Type> = Type extends `array<${infer Element}>`
  ? // Left open, it is an array with a length that a comma cut short: a value.
    Element extends Containing<'<'>
    ? Element extends `${string}>`
      ? BufferFor<Element>
      : Argument
    : BufferFor<Element>
  : Type extends Scalar
    ? number | bigint | boolean | Param | Buffer
    : Argument;

/** `Lead` runs from the previous colon to this parameter's, and so ends in its attribute and name. */
type Parameter<Lead, Type> =
  Lead extends Containing<'@reduce'>
    ? Record<AfterLast<Lead, ')'> & string, Buffer | Accumulation>
    : Lead extends Containing<'@'>
      ? unknown
      : Record<AfterLast<Lead, ','> & string, ArgumentFor<Type>>;

/** Each parameter has one colon, whereas commas also stand in attributes and types. */
type FromList<List, Found = unknown> = List extends `${infer Lead}:${infer Rest}`
  ? FromList<Rest, Found & Parameter<Squeezed<Lead>, Squeezed<Before<Before<Rest, ','>, ')'>>>>
  : { readonly [Name in keyof Found]: Found[Name] };

type FromHeader<Header> =
  Header extends Containing<'/'>
    ? Arguments
    : Header extends `${infer Name}(${infer List}`
      ? Name extends Containing<'@'>
        ? Arguments
        : FromList<List>
      : Arguments;

/** The arguments of the kernel in `Source`, if that is a literal with one kernel. */
export type ArgumentsOf<Source extends string> =
  // A record has no required key unless its key is a literal, with no `${string}` in it.
  Record<never, never> extends Record<Source, true>
    ? Arguments
    : Source extends `${string}@kernel${infer Rest}`
      ? Rest extends Containing<'@kernel'>
        ? Arguments
        : FromHeader<Uncommented<Before<Rest, '{'>>>
      : Arguments;
