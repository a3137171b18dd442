import type { Buffer } from './buffer.js';
import { putCall, type Accumulation, type Param, type Written } from './call.js';
import { checkNoSurplus, isOneOf, options, refuse } from './check.js';
import { begin, operation, Tag, type Operation } from './command.js';
import type { ElementType } from './element-type.js';
import { putText, type Value } from './wire.js';

export type Operator = 'add' | 'mul' | 'min' | 'max' | 'and' | 'or' | 'xor';

/** The numbers that a canvas shows as black and as white. */
export interface Scale {
  min?: number | Param | Buffer<'f32'>;
  max?: number | Param | Buffer<'f32'>;
}

/** Sets every element to a value, a param, or the contents of a one-element buffer. */
export function fill<T extends ElementType>(
  buffer: Buffer<T>,
  value: Value | Param | Buffer<T>,
  ...surplus: []
): Operation {
  checkNoSurplus('fill(buffer, value)', surplus, 'give a vector as one list, and a part as a slice');
  return operation(putCall(begin(Tag.fill), { buffer, value }));
}

/** Sets every byte. */
export function memset(buffer: Buffer, byte: number, ...surplus: []): Operation {
  checkNoSurplus('memset(buffer, byte)', surplus, 'to set a part, take a slice first');
  return operation(putCall(begin(Tag.memset), { buffer, byte }));
}

/** Copies elements in order between buffers of one type and length, which may overlap. */
export function copy<T extends ElementType>(from: Buffer<T>, to: Buffer<NoInfer<T>>): Operation;
/**
 * Shows a `[width, height]` buffer on a canvas, which takes its size. `u32` is RGBA8 with red lowest. Floats, and any
 * numbers given `min` or `max`, are grey from `min` (0) to `max` (1).
 */
export function copy(from: Buffer, canvas: HTMLCanvasElement | OffscreenCanvas, scale?: Scale): Operation;
export function copy(from: Buffer, to: unknown, scale?: Scale, ...surplus: []): Operation {
  checkNoSurplus('copy(from, to)', surplus, 'to copy a part, take slices first');
  if (!isOneOf(to, 'HTMLCanvasElement', 'OffscreenCanvas')) {
    return operation(putCall(begin(Tag.copy), { from, to, ...options(scale, 'min', 'max') }));
  }
  const limits = Object.entries(options(scale, 'min', 'max')).filter(([, limit]) => limit !== undefined);
  return operation({
    ...putCall(begin(Tag.show), { from, ...Object.fromEntries(limits) }),
    attached: to as object,
  });
}

/** @internal */
export function withOperator(tag: number, operator: unknown): Written {
  const written = begin(tag);
  putText(written.wire, typeof operator === 'string' ? operator : refuse('the operator', 'a name', operator));
  return written;
}

/** Combines all elements into a one-element buffer, which may be of a wider type or `accumulate`. */
export function reduce(
  operator: Operator,
  from: Buffer,
  to: Buffer | Accumulation,
  ...surplus: []
): Operation {
  checkNoSurplus(
    'reduce(operator, from, to)',
    surplus,
    'it combines all of from, so give it a slice or a region for less',
  );
  return operation(putCall(withOperator(Tag.reduce, operator), { from, to }));
}

/** Does nothing: a place to join edges. */
export function empty(...surplus: []): Operation {
  // `Array.from({ length }, empty)` passes nothing but an index.
  const [item, index, ...rest] = surplus as unknown[];
  checkNoSurplus('empty()', item === undefined && typeof index === 'number' ? rest : surplus);
  return operation(begin(Tag.empty));
}
