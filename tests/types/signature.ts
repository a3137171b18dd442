// Only type-checked, never run. Each line after a `@ts-expect-error` must be refused, and every other accepted.
import { accumulate, init, type Buffer, type Kernel } from 'kernelgraph';

const gpu = await init();
const [floats, words, longs] = [gpu.buffer('f32', 1), gpu.buffer('u32', 1), gpu.buffer('u64', 1)];
declare const anyBuffer: Buffer;
declare const anyText: string;

const saxpy = await gpu.kernel(`
  struct Unused { a: f32, b: f32 }
  @kernel fn saxpy(@index i: u32, a: f32, x: array<f32>, y: array<f32>) { y[i] += a * x[i]; }`);
saxpy({ a: 2, x: floats, y: floats.slice(0, 1) }, { range: 1 });
saxpy({ a: gpu.param(2), x: anyBuffer, y: floats });
saxpy({ a: floats, x: floats, y: floats });
// @ts-expect-error An argument is missing.
saxpy({ a: 2, x: floats });
// @ts-expect-error The index is no argument.
saxpy({ i: 0, a: 2, x: floats, y: floats });
// @ts-expect-error The elements are of another type.
saxpy({ a: 2, x: words, y: floats });
// @ts-expect-error A number is no buffer.
saxpy({ a: 2, x: 1, y: floats });
// @ts-expect-error A list is no scalar.
saxpy({ a: [2, 3], x: floats, y: floats });

const loosened: Kernel = saxpy;
loosened({ anything: 1 });

export const everything = await gpu.kernel(`
  @kernel
  fn everything<T>(
    @builtin(local_invocation_index) l : u32, // a comment: with (marks), too
    @local tile: array<T>,
    @reduce(join, Pair(0, 0))total: Pair,
    weights: array<vec2<f32>, 2>,
    pair: Pair,
    aliased: Floats,
    generic: array<T>,
    tickets: array< atomic<u32> >,
    wide: array<vec2u>,
  ) {}`);
const values = { weights: [1, 2].map((x) => [x, x]), pair: { a: 1, b: 2 } };
const all = {
  ...values,
  total: accumulate(words),
  aliased: floats,
  generic: words,
  tickets: words,
  wide: longs,
};
everything(all);
// @ts-expect-error A target is a buffer.
everything({ ...all, total: 0 });
// @ts-expect-error Atomics of u32 take no floats.
everything({ ...all, tickets: floats });
// @ts-expect-error Local memory is sized among the options.
everything({ ...all, tile: 4 });

(await gpu.kernel('@kernel fn nothing() {}'))({});

// None of these can be read for certain.
const free = { anything: 1 };
(await gpu.kernel(anyText))(free);
(await gpu.kernel(JSON.parse(anyText)))(free);
(await gpu.kernel(`@kernel fn f(a: f32, ${anyText}) {}`))(free);
(await gpu.kernel('@kernel fn f(a: f32) {} @kernel fn g(b: f32) {}', { entry: anyText }))(free);

// Each of these can, and has one argument.
const kernels = [
  await gpu.kernel('@kernel fn f(a: f32) {} @kernel fn g(anything: f32) {}', { entry: 'g' }),
  await gpu.kernel('@kernel fn f(/* a: f32, /* b: f32 */ // */ anything: f32) {}'),
  await gpu.kernel('// @kernel fn g() {} /*\n@kernel fn f(// a: f32 {\r\n anything: f32) {}'),
  await gpu.kernel('@kernel @diagnostic(off, derivative_uniformity) fn f(anything: f32) {}'),
  await gpu.kernel(`${anyText}\n@kernel fn f(anything: f32) { ${anyText} }`),
  await gpu.kernel('fn g() { print("/* @kernel fn h() {"); } /* " */ @kernel fn f(anything: f32) {}'),
] as const;
declare function takesAnything<Args>(
  kernel: Kernel<Args> & (keyof Args extends 'anything' ? unknown : never),
): Args;
takesAnything(kernels[0]).anything satisfies unknown;
takesAnything(kernels[1]).anything satisfies unknown;
takesAnything(kernels[2]).anything satisfies unknown;
takesAnything(kernels[3]).anything satisfies unknown;
takesAnything(kernels[4]).anything satisfies unknown;
takesAnything(kernels[5]).anything satisfies unknown;
