// WGSL's operators and built-in functions, as they act at run time.

import { layoutOf, widened } from '../elements.js';
import { demand, exact } from './indefinite.js';

/** Brings a number into each scalar type. */
export const WRAPS = {
  bool: Boolean,
  f32: (number) => exact(Number(number)),
  i32: (number) => number | 0,
  u32: (number) => number >>> 0,
  i16: (number) => (number << 16) >> 16,
  u16: (number) => number & 0xffff,
  i8: (number) => (number << 24) >> 24,
  u8: (number) => number & 0xff,
};

const SHARED = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  'unary -': (a) => -a,
  'unary ~': (a) => ~a,
  'unary !': (a) => !a,
  abs: Math.abs,
  min: Math.min,
  max: Math.max,
  sign: Math.sign,
  select: (otherwise, chosen, condition) => (condition ? chosen : otherwise),
  clamp(value, low, high) {
    demand(low <= high, 'the limits of a clamp are crossed');
    return Math.min(Math.max(value, low), high);
  },
};

const ON_INTEGERS = {
  ...SHARED,
  '*': Math.imul,
  '/': (a, b) => (b === 0 ? a : Math.trunc(a / b)),
  '%': (a, b) => (b === 0 ? 0 : a % b),
  '<<': (a, b) => a << b,
  bitcast: (a) => a,
  countOneBits: (a) => (a >>> 0).toString(2).replaceAll('0', '').length,
  countLeadingZeros: Math.clz32,
};

const FUNCTIONS = {
  bool: SHARED,
  i32: { ...ON_INTEGERS, '>>': (a, b) => a >> b },
  u32: { ...ON_INTEGERS, '>>': (a, b) => a >>> b },
  f32: {
    ...SHARED,
    '*': (a, b) => a * b,
    fma: (a, b, c) => exact(a * b) + c,
    floor: Math.floor,
    ceil: Math.ceil,
    trunc: Math.trunc,
    // Rounded to f32 at each step. For 2²⁴ this is 1 whichever way the sum rounds, and with more bits it is 0.
    lostUnit: (a) => Math.abs(Math.fround(a + 1) - a - 1),
  },
};

const component = (value, place) => (Array.isArray(value) ? value[place] : value);

/** An operator or function that goes component by component, and gives `type` for a first operand of `operandType`. */
export function operation(name, operandType, type) {
  const apply = FUNCTIONS[layoutOf(widened(operandType)).scalar][name];
  const { scalar, width, parts } = layoutOf(widened(type));
  const wrap = WRAPS[scalar];
  const ofArity = [(a) => wrap(apply(a)), (a, b) => wrap(apply(a, b)), (a, b, c) => wrap(apply(a, b, c))];
  const onScalars = ofArity[apply.length - 1];
  if (width === 1) return onScalars;
  return (a, b, c) => parts.map((_, k) => onScalars(component(a, k), component(b, k), component(c, k)));
}

/** The functions that make a scalar of vectors, for a result of `type`. */
export const FOLDS = {
  any: () => (vector) => vector.some(Boolean),
  all: () => (vector) => vector.every(Boolean),
  dot(type) {
    const [add, multiply] = ['+', '*'].map((name) => operation(name, type, type));
    return (a, b) => a.reduce((total, _, k) => add(total, multiply(a[k], b[k])), 0);
  },
};

/** What `type(...)` does with its arguments. */
export function constructorOf(type, argumentTypes) {
  const { scalar, width, parts } = layoutOf(type);
  if (!scalar) return (values) => values;
  const floatToUnsigned = scalar === 'u32' && argumentTypes.some((from) => layoutOf(from).scalar === 'f32');
  demand(!floatToUnsigned, 'browsers differ on a negative float made unsigned');
  const wrap = WRAPS[scalar];
  if (width === 1) return (values) => wrap(values[0]);
  return (values) => {
    const components = values.flat();
    return parts.map((_, k) => wrap(components[k % components.length]));
  };
}
