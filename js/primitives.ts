import { builtin, withOperator, type Operator } from './builtins.js';
import { putBuiltinCall, type Accumulation, type BufferArgument, type Param } from './call.js';
import { checkNoSurplus, choice, options } from './check.js';
import { operation, type Operation } from './command.js';
import type { ElementType } from './element-type.js';
import { Tag } from './wasm/kernelgraph.js';

/** Stores at each place the combination of the elements up to it, or with `exclusive` of those before it. */
export function scan(
  operator: Operator,
  from: BufferArgument,
  to: BufferArgument,
  scanOptions?: { exclusive?: boolean },
  ...surplus: []
): Operation {
  checkNoSurplus('scan(operator, from, to, options?)', surplus);
  const written = withOperator(Tag.Scan, operator);
  written.wire.push(choice('exclusive', options(scanOptions, 'exclusive').exclusive, [false, true], false));
  return operation(putBuiltinCall(written, Tag.Scan, [from, to]));
}

/** Copies the elements whose flag is not zero to the start of `to`, in order, and stores their number in `count`. */
export function compact<T extends ElementType>(
  from: BufferArgument<T>,
  flags: BufferArgument,
  to: BufferArgument<NoInfer<T>>,
  count: BufferArgument<'u32'>,
  ...surplus: []
): Operation {
  checkNoSurplus('compact(from, flags, to, count)', surplus);
  return builtin(Tag.Compact, [from, flags, to, count]);
}

/** Sorts the keys in place, ascending and stably, and moves the values with them. */
export function sort(
  keys: BufferArgument<'u32' | 'i32' | 'f32'>,
  values?: BufferArgument,
  ...surplus: []
): Operation {
  checkNoSurplus('sort(keys, values?)', surplus, 'it takes no options, and always sorts ascending');
  return builtin(Tag.Sort, values === undefined ? [keys] : [keys, values]);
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
