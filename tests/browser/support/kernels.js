// Kernels that many tests use. Sharing them also shares their pipelines.

import { kernel } from './runtime.js';

/** `y[i] = a * x[i] + b`, as `affine(x, y, a, b)`. */
export let affine;
/** `y[i] += x[i]`, as `addInto(x, y)`. */
export let addInto;
/** `y[i] += a`, as `addValue(y, a)`. */
export let addValue;
/** `y[i] = x[x.length - 1 - i]`, as `reverse(x, y)`: it reads elements other than its own. */
export let reverse;
/** `v[0] = 10 * v[0] + k`, as `appendDigit(v, k)`: the result spells the order of the calls. */
export let appendDigit;

export const ADD_VALUE = '@kernel fn addValue(@index i: u32, a: i32, y: array<i32>) { y[i] += a; }';

/** A user's reduction operator. */
export const PLUS = 'fn plus(p: i32, q: i32) -> i32 { return p + q; }';

const SOURCES = [
  `@kernel fn affine(@index i: u32, a: i32, b: i32, x: array<i32>, y: array<i32>) {
    y[i] = a * x[i] + b;
  }`,
  '@kernel fn addInto(@index i: u32, x: array<i32>, y: array<i32>) { y[i] += x[i]; }',
  ADD_VALUE,
  `@kernel fn reverse(@index i: u32, x: array<i32>, y: array<i32>) {
    y[i] = x[arrayLength(&x) - 1u - i];
  }`,
  '@kernel fn appendDigit(k: i32, v: array<i32>) { v[0] = 10 * v[0] + k; }',
];

before(async () => {
  const [affineKernel, addIntoKernel, addValueKernel, reverseKernel, appendKernel] = await Promise.all(
    SOURCES.map(kernel),
  );
  affine = (x, y, a, b = 0, label) => affineKernel({ a, b, x, y }, { range: y.length, label });
  addInto = (x, y) => addIntoKernel({ x, y }, { range: y.length });
  addValue = (y, a) => addValueKernel({ a, y }, { range: y.length });
  reverse = (x, y, label) => reverseKernel({ x, y }, { range: y.length, label });
  appendDigit = (v, k, label) => appendKernel({ k, v }, { label });
});

/** The source of a kernel that sums `count` buffers, `x0`, `x1`, ..., into `y`. */
export function sumOfBuffers(count) {
  const names = Array.from({ length: count }, (_, index) => `x${index}`);
  return `@kernel fn sumOfMany(@index i: u32, ${names.map((name) => `${name}: array<i32>, `).join('')}
                               y: array<i32>) {
    ${names.map((name) => `y[i] += ${name}[i];`).join('\n')}
  }`;
}

/** The arguments `x0`, `x1`, ... of that kernel. */
export const numbered = (buffers) => Object.fromEntries(buffers.map((x, index) => [`x${index}`, x]));
