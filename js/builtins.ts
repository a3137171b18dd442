import type { Buffer } from './buffer.js';
import { putCall, type Accumulation, type Param } from './call.js';
import { refuse } from './check.js';
import { begin, operation, Tag, type Operation } from './command.js';
import type { ElementType } from './element-type.js';
import { putText, type Value } from './wire.js';

export type Operator = 'add' | 'mul' | 'min' | 'max' | 'and' | 'or' | 'xor';

/** Sets every element to a value, a param, or the contents of a one-element buffer. */
export function fill<T extends ElementType>(buffer: Buffer<T>, value: Value | Param | Buffer<T>): Operation {
  return operation(putCall(begin(Tag.fill), { buffer, value }));
}

/** Sets every byte. */
export function memset(buffer: Buffer, byte: number): Operation {
  return operation(putCall(begin(Tag.memset), { buffer, byte }));
}

/** Copies elements in order between buffers of one type and length, which may overlap. */
export function copy<T extends ElementType>(from: Buffer<T>, to: Buffer<NoInfer<T>>): Operation {
  return operation(putCall(begin(Tag.copy), { from, to }));
}

/** Combines all elements into a one-element buffer, which may be of a wider type or `accumulate`. */
export function reduce(operator: Operator, from: Buffer, to: Buffer | Accumulation): Operation {
  const written = begin(Tag.reduce);
  putText(written.wire, typeof operator === 'string' ? operator : refuse('the operator', 'a name', operator));
  return operation(putCall(written, { from, to }));
}

/** Does nothing: a place to join edges. */
export function empty(): Operation {
  return operation(begin(Tag.empty));
}
