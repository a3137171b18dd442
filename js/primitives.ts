import { builtin, withOperator, type Operator, type Parts } from './builtins.js';
import { putBuiltinCall, type Accumulation, type BufferArgument, type Param } from './call.js';
import { checkNoSurplus, isPlainObject, list, natural, options, refuse } from './check.js';
import { begin, operation, type Operation } from './command.js';
import type { ElementType, Scalar } from './element-type.js';
import { Tag } from './wasm/kernelgraph.js';
import { putFlag, putOptionalNatural } from './wire.js';

/**
 * Stores at each place the combination of the elements up to it, or with `exclusive` of those before it. It starts
 * afresh for each line or segment.
 */
export function scan(
  operator: Operator,
  from: BufferArgument,
  to: BufferArgument,
  scanOptions?: Parts & { exclusive?: boolean },
  ...surplus: []
): Operation {
  checkNoSurplus('scan(operator, from, to, options?)', surplus);
  const { exclusive, axis, offsets } = options(scanOptions, 'exclusive', 'axis', 'offsets');
  const written = withOperator(Tag.Scan, operator);
  putOptionalNatural(written.wire, 'axis', axis);
  putFlag(written.wire, 'exclusive', exclusive);
  return operation(
    putBuiltinCall(written, Tag.Scan, offsets === undefined ? [from, to] : [from, to, offsets]),
  );
}

/** Copies the elements whose flag is not zero to the start of `to`, in order, and stores their number in `count`. */
export function compact<T extends ElementType>(
  from: BufferArgument<T>,
  flags: BufferArgument,
  to: BufferArgument<NoInfer<T>>,
  count: BufferArgument<'u32'>,
): Operation;
/** The same for several arrays, by one set of flags. */
export function compact(
  from: readonly BufferArgument[],
  flags: BufferArgument,
  to: readonly BufferArgument[],
  count: BufferArgument<'u32'>,
): Operation;
export function compact(
  from: unknown,
  flags: BufferArgument,
  to: unknown,
  count: BufferArgument,
  ...surplus: []
): Operation {
  checkNoSurplus('compact(from, flags, to, count)', surplus);
  const inputs: readonly unknown[] = Array.isArray(from) ? from : [from];
  const outputs = Array.isArray(from) ? list('to', to) : [to];
  if (inputs.length === 0) refuse('from', 'a buffer, or a list of some', from);
  if (outputs.length !== inputs.length) refuse('to', `a list of ${inputs.length}, as from is`, to);
  const further: Record<string, unknown> = {};
  for (let array = 1; array < inputs.length; array++) {
    further[`from${array}`] = inputs[array];
    further[`to${array}`] = outputs[array];
  }
  const written = begin(Tag.Compact);
  written.wire.push(inputs.length);
  return operation(putBuiltinCall(written, Tag.Compact, [inputs[0], flags, outputs[0], count], further));
}

export interface SortOptions {
  /** The largest key comes first. Equal keys still keep their order. */
  descending?: boolean;
  /** A promise that integer keys differ only in so many low bits. */
  bits?: number;
}

/** Sorts the keys in place and stably, and moves the values with them. */
export function sort(
  keys: BufferArgument<Scalar>,
  values?: BufferArgument,
  sortOptions?: SortOptions,
): Operation;
export function sort(keys: BufferArgument<Scalar>, sortOptions: SortOptions): Operation;
export function sort(keys: BufferArgument, second?: unknown, third?: unknown, ...surplus: []): Operation {
  const hasNoValues = isPlainObject(second);
  checkNoSurplus('sort(keys, values?, options?)', hasNoValues ? [third, ...surplus] : surplus);
  const { descending, bits } = options(hasNoValues ? second : third, 'descending', 'bits');
  const written = begin(Tag.Sort);
  putFlag(written.wire, 'descending', descending);
  putOptionalNatural(written.wire, 'bits', bits);
  return operation(
    putBuiltinCall(written, Tag.Sort, hasNoValues || second === undefined ? [keys] : [keys, second]),
  );
}

export interface MatmulOptions {
  transposeA?: boolean;
  transposeB?: boolean;
}

/** Multiplies matrices. One of m rows and n columns has the shape `[n, m]`, and a depth is a batch. */
export function matmul(
  a: BufferArgument<Scalar>,
  b: BufferArgument<Scalar>,
  to: BufferArgument<Scalar> | Accumulation<Scalar>,
  matmulOptions?: MatmulOptions,
  ...surplus: []
): Operation {
  checkNoSurplus('matmul(a, b, to, options?)', surplus);
  const { transposeA, transposeB } = options(matmulOptions, 'transposeA', 'transposeB');
  const written = begin(Tag.Matmul);
  putFlag(written.wire, 'transposeA', transposeA);
  putFlag(written.wire, 'transposeB', transposeB);
  return operation(putBuiltinCall(written, Tag.Matmul, [a, b, to]));
}

export interface FftOptions {
  /** The axes to transform, of which 0 is x. By default, all are. */
  axes?: readonly number[];
  /** The exponent is positive, and the result is divided by the length. */
  inverse?: boolean;
}

/** The discrete Fourier transform, of any length. `to` may be `from`. */
export function fft(
  from: BufferArgument<'vec2f'>,
  to: BufferArgument<'vec2f'>,
  fftOptions?: FftOptions,
  ...surplus: []
): Operation {
  checkNoSurplus('fft(from, to, options?)', surplus);
  const { axes, inverse } = options(fftOptions, 'axes', 'inverse');
  const written = begin(Tag.Fft);
  written.wire.push(Number(axes !== undefined));
  if (axes !== undefined) {
    const listed = list('axes', axes);
    if (listed.length > 3) refuse('axes', 'a list of up to 3', axes, 'range');
    written.wire.push(listed.length, ...Array.from(listed, (axis) => natural('an axis', axis)));
  }
  putFlag(written.wire, 'inverse', inverse);
  return operation(putBuiltinCall(written, Tag.Fft, [from, to]));
}

/** Counts the elements in bins that are spread evenly from `min` to `max`. Others, and NaN, are skipped. */
export function histogram(
  from: BufferArgument,
  bins: BufferArgument<'u32'> | Accumulation<'u32'>,
  limits: { min: number | Param | BufferArgument; max: number | Param | BufferArgument },
  ...surplus: []
): Operation {
  checkNoSurplus('histogram(from, bins, limits)', surplus, 'put min and max in one object');
  return builtin(Tag.Histogram, [from, bins], options(limits, 'min', 'max'));
}

/** Stores the index of the first smallest element, or of the first NaN. With no elements it is 0xffffffff. */
export function argmin(from: BufferArgument, index: BufferArgument<'u32'>, ...surplus: []): Operation {
  checkNoSurplus('argmin(from, index)', surplus);
  return operation(putBuiltinCall(withOperator(Tag.ArgReduce, 'min'), Tag.ArgReduce, [from, index]));
}

/** Stores the index of the first largest element, or of the first NaN. With no elements it is 0xffffffff. */
export function argmax(from: BufferArgument, index: BufferArgument<'u32'>, ...surplus: []): Operation {
  checkNoSurplus('argmax(from, index)', surplus);
  return operation(putBuiltinCall(withOperator(Tag.ArgReduce, 'max'), Tag.ArgReduce, [from, index]));
}
