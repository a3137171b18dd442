// Reads the kernels and structs of a literal source, in types alone. Whatever is unclear takes any argument: the runtime
// checks every call. A type of WGSL is spelled as js/values.ts describes.

import type { ArgumentFor, Elements, TargetFor } from './argument-types.js';
import type { Scalar, ShortName, StructType } from './element-type.js';
import type { Arguments, Kernel, Structs } from './kernel.js';
import type { Imports, Kernels, Module } from './module.js';
import type {
  AfterLast,
  Before,
  Containing,
  Declarations,
  Field,
  Fields,
  HasHole,
  NameIn,
  Squeezed,
  Uncommented,
  WithoutEnd,
} from './source-text.js';

/** What a source's names mean: the text of an alias, the body of a struct, or an imported struct. */
type Scope<Code, Imported> = {
  [Alias in Declarations<Code, 'alias', ';'> as NameBefore<Alias, '='>]: {
    alias: Squeezed<AfterLast<Alias, '='>>;
  };
} & {
  [Struct in Declarations<Code, 'struct', '}'> as NameBefore<Struct, '{'>]: { body: AfterLast<Struct, '{'> };
} & { [Name in keyof Imported as Known<Name>]: Imported[Name] };

type Known<Name> = HasHole<Name> extends true ? never : Name & string;

type NameBefore<Text, Mark extends string> = Known<Squeezed<Before<Text, Mark>>>;

type Declared<Name extends keyof Names, Names> = Names[Name] extends { alias: infer Text }
  ? Resolved<Text, Omit<Names, Name>>
  : Names[Name] extends { body: infer Body }
    ? HasHole<Body> extends true
      ? StructType<Name & string>
      : StructType<
          Name & string,
          { [Member in Fields<Body> as NameIn<Member['lead']>]: Resolved<Member['type'], Names> }
        >
    : Names[Name];

/** `Inner` is what stands between an array's angle brackets. Only a length can follow its last comma unclosed. */
type ResolvedArray<Inner, Names> =
  AfterLast<Inner, ','> extends infer Last extends string
    ? Last extends Inner | `${string}>`
      ? Elements<Resolved<Inner, Names>>
      : Resolved<WithoutEnd<Inner, `,${Last}`>, Names>[]
    : never;

type Resolved<Text, Names> =
  HasHole<Text> extends true
    ? unknown
    : Text extends keyof Names
      ? Declared<Text, Names>
      : Text extends `array<${infer Inner}>`
        ? ResolvedArray<WithoutEnd<Inner, ','>, Names>
        : Text extends `atomic<${infer Inner}>`
          ? Resolved<Inner, Names>
          : Text extends `${infer Shape extends `${'vec' | 'mat'}${string}`}<${infer Inner}>`
            ? Resolved<Inner, Names> extends infer Component extends Scalar
              ? ShortName<`${Shape}<${Component}>`>
              : unknown
            : Text;

/** The launch supplies the parameters that have any other attribute. */
type ArgumentName<Lead> =
  Lead extends Containing<'@reduce'> ? NameIn<Lead> : Lead extends Containing<'@'> ? never : NameIn<Lead>;

type ArgumentsFor<Parameters extends Field, Names> = {
  readonly [
    Parameter in Parameters as ArgumentName<Parameter['lead']>
  ]: Parameter['lead'] extends Containing<'@'>
    ? TargetFor<Resolved<Parameter['type'], Names>>
    : ArgumentFor<Resolved<Parameter['type'], Names>>;
} & {};

type Listed<Text> = Text extends `${infer First},${infer Rest}` ? First | Listed<Rest> : Text;

type TypeParameters<Title> = Squeezed<Title> extends `${string}<${infer List}>` ? Listed<List> : never;

/** A header runs from `@kernel` to the body. */
type HeaderArguments<Header, Names> = Header extends `${string}fn${infer Title}(${infer List}`
  ? HasHole<List> extends true
    ? Arguments
    : ArgumentsFor<Fields<List>, Omit<Names, TypeParameters<Title>>>
  : Arguments;

type KernelName<Header> = Header extends `${string}fn${infer Title}(${string}`
  ? NameBefore<Title, '<'>
  : never;

type Headers<Code> = Declarations<Code, '@kernel', '{'>;

type ImportedStructs<Modules> = Modules extends readonly [Module<unknown, infer Types>, ...infer Rest]
  ? Types & ImportedStructs<Rest>
  : Modules extends readonly []
    ? unknown
    : Structs;

/** Text that is not known may declare more. */
type Open<Code, More> = HasHole<Code> extends true ? More : unknown;

type StructsIn<Code, Imported> = {
  readonly [Struct in Declarations<Code, 'struct', '}'> as NameBefore<Struct, '{'>]: Resolved<
    NameBefore<Struct, '{'>,
    Scope<Code, Imported>
  >;
} & Imported &
  Open<Code, Structs>;

type KernelsIn<Code, Imported> = {
  readonly [Header in Headers<Code> as KernelName<Header>]: Kernel<
    HeaderArguments<Header, Scope<Code, Imported>>,
    StructsIn<Code, Imported>
  >;
} & Open<Code, Kernels>;

/** The one member of a union. */
type Sole<Union, Whole = Union> = Union extends unknown ? ([Whole] extends [Union] ? Union : never) : never;

type Named<Header, Entry> = Header extends unknown
  ? [Entry] extends [KernelName<Header>]
    ? Header
    : never
  : never;

type EntryHeader<Code, Entry> = [Entry] extends [never] ? Sole<Headers<Code>> : Named<Headers<Code>, Entry>;

/** The arguments of the kernel `Entry` in `Source`, or of its only kernel. */
export type ArgumentsOf<Source extends string, Entry = never, Modules extends Imports = []> =
  Uncommented<Source> extends infer Code
    ? [EntryHeader<Code, Entry>] extends [never]
      ? Arguments
      : HeaderArguments<EntryHeader<Code, Entry>, Scope<Code, ImportedStructs<Modules>>>
    : never;

/** The structs of `Source` and of the modules that it imports. */
export type StructsOf<Source extends string, Modules extends Imports = []> =
  Uncommented<Source> extends infer Code ? StructsIn<Code, ImportedStructs<Modules>> : never;

/** What `gpu.module` gives for `Source`. */
export type ModuleOf<Source extends string, Modules extends Imports = []> =
  Uncommented<Source> extends infer Code
    ? Module<KernelsIn<Code, ImportedStructs<Modules>>, StructsIn<Code, ImportedStructs<Modules>>>
    : never;
