import type { Buffer } from './buffer.js';
import {
  putBuiltinCall,
  type Accumulation,
  type BufferArgument,
  type Param,
  type TextureArgument,
  type Written,
} from './call.js';
import { checkNoSurplus, isOneOf, options, refuse } from './check.js';
import { begin, operation, type Operation } from './command.js';
import type { ElementType } from './element-type.js';
import { Tag } from './wasm/kernelgraph.js';
import { putOptionalNatural, putText, type ValueWith } from './wire.js';

export type Operator = 'add' | 'mul' | 'min' | 'max' | 'and' | 'or' | 'xor';

/** The numbers that a canvas shows as black and as white. */
export interface Scale {
  min?: number | Param | Buffer<'f32'>;
  max?: number | Param | Buffer<'f32'>;
}

/** @internal */
export function builtin(tag: Tag, args: readonly unknown[], named?: object): Operation {
  return operation(putBuiltinCall(begin(tag), tag, args, named));
}

/** Sets every element to a value, a param, or the contents of a one-element buffer. */
export function fill<T extends ElementType>(
  buffer: BufferArgument<T>,
  value: ValueWith<Param> | BufferArgument<T>,
  ...surplus: []
): Operation {
  checkNoSurplus('fill(buffer, value)', surplus, 'give a vector as one list, and a part as a slice');
  return builtin(Tag.Fill, [buffer, value]);
}

/** Sets every byte. */
export function memset(buffer: BufferArgument, byte: number, ...surplus: []): Operation {
  checkNoSurplus('memset(buffer, byte)', surplus, 'to set a part, take a slice first');
  return builtin(Tag.Memset, [buffer, byte]);
}

/** Copies elements in order between buffers of one type and length, which may overlap. */
export function copy<T extends ElementType>(
  from: BufferArgument<T>,
  to: BufferArgument<NoInfer<T>>,
): Operation;
/** Copies between a buffer and one mip level of a texture, whose texels have the size of the elements. */
export function copy(
  ...ends: [from: BufferArgument, to: TextureArgument] | [from: TextureArgument, to: BufferArgument]
): Operation;
/**
 * Shows a `[width, height]` buffer on a canvas, which takes its size. `u32` is RGBA8 with red lowest. Floats, and any
 * numbers given `min` or `max`, are grey from `min` (0) to `max` (1).
 */
export function copy(
  from: BufferArgument,
  canvas: HTMLCanvasElement | OffscreenCanvas,
  scale?: Scale,
): Operation;
export function copy(from: unknown, to: unknown, scale?: Scale, ...surplus: []): Operation {
  checkNoSurplus('copy(from, to)', surplus, 'to copy a part, take slices first');
  if (!isOneOf(to, 'HTMLCanvasElement', 'OffscreenCanvas')) {
    return builtin(Tag.Copy, [from, to], options(scale, 'min', 'max'));
  }
  const limits = Object.entries(options(scale, 'min', 'max')).filter(([, limit]) => limit !== undefined);
  return operation({
    ...putBuiltinCall(begin(Tag.Show), Tag.Show, [from], Object.fromEntries(limits)),
    attached: to as object,
  });
}

/** @internal */
export function withOperator(tag: Tag, operator: unknown): Written {
  const written = begin(tag);
  putText(written.wire, typeof operator === 'string' ? operator : refuse('the operator', 'a name', operator));
  return written;
}

/** The parts of a buffer that a reduction or a scan takes one by one. With neither, it takes the whole. */
export interface Parts {
  /** The lines along this axis, of which 0 is x. */
  axis?: number;
  /** Segment `k` runs from `offsets[k]` up to `offsets[k + 1]`. */
  offsets?: BufferArgument<'u32'>;
}

/** Combines all elements, or those of each line or segment. `to` may be of a wider type, or `accumulate`. */
export function reduce(
  operator: Operator,
  from: BufferArgument,
  to: BufferArgument | Accumulation,
  parts?: Parts,
  ...surplus: []
): Operation {
  checkNoSurplus('reduce(operator, from, to, options?)', surplus);
  const { axis, offsets } = options(parts, 'axis', 'offsets');
  const written = withOperator(Tag.Reduce, operator);
  putOptionalNatural(written.wire, 'axis', axis);
  return operation(
    putBuiltinCall(written, Tag.Reduce, offsets === undefined ? [from, to] : [from, to, offsets]),
  );
}

/** Does nothing: a place to join edges. */
export function empty(...surplus: []): Operation {
  // `Array.from({ length }, empty)` passes nothing but an index.
  const [item, index, ...rest] = surplus as unknown[];
  checkNoSurplus('empty()', item === undefined && typeof index === 'number' ? rest : surplus);
  return operation(begin(Tag.Empty));
}
