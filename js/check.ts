// JavaScript can pass anything. These checks stand between the caller and the wasm, which trusts its arguments.

import { KernelGraphError, type ErrorCode } from './error.js';

function describe(value: unknown): string {
  if (typeof value === 'string') return `'${value.slice(0, 40)}'`;
  if (typeof value === 'function') return 'a function';
  if (value instanceof Promise) return 'a promise (is an await missing?)';
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (typeof value !== 'object' || value === null) return String(value);
  if (!isPlainObject(value))
    return (value.constructor as Partial<Kind<unknown>> | undefined)?.what ?? 'this object';
  const [first] = Object.keys(value);
  return first === undefined ? 'this object' : `an object with ${describe(first)}`;
}

export function refuse(name: string, wanted: string, value: unknown, code: ErrorCode = 'argument'): never {
  throw new KernelGraphError(code, `${name} must be ${wanted}, not ${describe(value)}`);
}

/** `surplus` is what came after the last parameter of `signature`. To drop it would hide that it did nothing. */
export function checkNoSurplus(signature: string, surplus: readonly unknown[], mend = 'leave it out'): void {
  if (surplus.length === 0) return;
  const extra = surplus.find((argument) => argument !== undefined);
  if (extra === undefined) return;
  throw new KernelGraphError('argument', `${signature} has no place for ${describe(extra)}; ${mend}`);
}

/** The same for a function of one argument, which `map` and its like may call with an index and the list too. */
export function checkNoSurplusButIndex(
  signature: string,
  item: unknown,
  surplus: readonly unknown[],
  mend?: string,
): void {
  const [index, items] = surplus;
  const isCallback = typeof index === 'number' && Array.isArray(items) && Object.is(items[index], item);
  checkNoSurplus(signature, isCallback ? surplus.slice(2) : surplus, mend);
}

/** A size, a count or a position. */
export function natural(name: string, value: unknown, code: ErrorCode = 'range'): number {
  if (typeof value !== 'number') return refuse(name, 'a number', value);
  if (!Number.isInteger(value) || value < 0) return refuse(name, 'a whole number from 0 up', value, code);
  return value < 2 ** 32 ? value : refuse(name, 'less than 2³²', value, 'limit');
}

export function optionalText(name: string, value: unknown): string | undefined {
  return value === undefined || typeof value === 'string' ? value : refuse(name, 'a string', value);
}

export function list(name: string, value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : refuse(name, 'an array', value);
}

/** By the class's name, as a worker lacks some classes and another frame has its own. */
export function isOneOf(value: unknown, ...classes: string[]): boolean {
  return classes.includes(Object.prototype.toString.call(value).slice('[object '.length, -1));
}

/** The classes of Node.js's WebGPU have a name, but no tag. */
export function isWebGpu(value: unknown, ...classes: string[]): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return (
    isOneOf(value, ...classes) ||
    classes.includes((value.constructor as { name?: string } | undefined)?.name ?? '')
  );
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  return Object.getPrototypeOf(value) === Object.prototype || isOneOf(value, 'Object');
}

export function record(name: string, value: unknown): Record<string, unknown> {
  return value === undefined ? {} : isPlainObject(value) ? value : refuse(name, 'an object', value);
}

/** A misspelt option is an error, and not a silent default. */
export function options<Name extends string>(
  given: unknown,
  ...names: Name[]
): Partial<Record<Name, unknown>> {
  const checked = record('the options', given);
  for (const name in checked) {
    if (!names.includes(name as Name)) {
      throw new KernelGraphError('argument', `there is no option '${name}'; there are ${names.join(', ')}`);
    }
  }
  return checked as Partial<Record<Name, unknown>>;
}

/** The position of `value` among `choices`, or of `fallback` if it is undefined. */
export function choice<T>(name: string, value: unknown, choices: readonly T[], fallback: T): number {
  const position = choices.indexOf((value === undefined ? fallback : value) as T);
  return position >= 0 ? position : refuse(name, `one of ${choices.map(describe).join(', ')}`, value);
}

interface Kind<T> {
  prototype: T;
  what: string;
  /** For a class with private fields, which a proxy or an heir lacks. */
  hasFields?(value: object): boolean;
}

export function instance<T>(name: string, value: unknown, kind: Kind<T>): T {
  const fits =
    Object.prototype.isPrototypeOf.call(kind.prototype, value as object) &&
    kind.hasFields?.(value as object) !== false;
  return fits ? (value as T) : refuse(name, kind.what, value);
}
