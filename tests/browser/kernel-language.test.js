import { expectContents, expectFailure } from './support/expect.js';
import { buffer, gpu, ints, kernel, launch } from './support/runtime.js';

describe('the kernel language', () => {
  it('runs every pass of a loop whose end comes with the launch', async () => {
    const source = `@kernel fn digits(@index i: i32, first: i32, x: array<i32>, y: array<i32>) {
      var end = first + i;
      for (var k = first; k < first + i; k++) { y[i] = 2 * y[i] + x[k - first]; }
      for (var k = first; k < end; k++) { y[i] += x[0]; end--; }
    }`;
    for (const first of [0, -5, 2 ** 31 - 12]) {
      const [x, y] = [buffer(new Int32Array(11).fill(1)), buffer('i32', 12)];
      await launch(source, { first, x, y }, { range: 12 });
      await expectContents([y, (i) => 2 ** i - 1 + Math.ceil(i / 2)]);
    }
  });

  it('lets helpers take buffers, and pass them on', async () => {
    const [a, b, y] = [ints(1, 2, 3), ints(10, 20), ints(0, 0)];
    await launch(
      `fn last(x: array<i32>) -> i32 { return x[arrayLength(&x) - 1u]; }
       fn put(output: array<i32>, place: u32, x: array<i32>) { output[place] = last(x) + x[0]; }
       @kernel fn ends(a: array<i32>, b: array<i32>, y: array<i32>) { put(y, 0u, a); put(y, 1u, b); }`,
      { a, b, y },
    );
    await expectContents([y, [4, 30]]);
  });

  it('settles type parameters from the arguments', async () => {
    const scale = await kernel(`@kernel fn scale<T, U>(@index i: u32, a: T, x: array<T>, y: array<U>) {
      y[i] = U(a * x[i] + T(1));
    }`);
    const [whole, narrow] = [buffer('i32', 2), buffer('u8', 2)];
    gpu.submit(scale({ a: 0.5, x: buffer(Float32Array.of(5, -8)), y: whole }, { range: 2 }));
    gpu.submit(scale({ a: 100, x: buffer(Uint32Array.of(1, 3)), y: narrow }, { range: 2 }));
    await expectContents([whole, [3, -3]], [narrow, [101, 45]]);
  });

  it('sets overrides from constants, and sizes arrays with them', async () => {
    const series = await kernel(`
      override COUNT: u32;
      override SCALE: f32 = 1.0;
      override TWICE = 2u * COUNT;
      @kernel fn series(y: array<f32>) {
        var terms: array<f32, TWICE>;
        for (var k = 0u; k < TWICE; k++) { terms[k] = SCALE * f32(k); }
        for (var k = 0u; k < TWICE; k++) { y[0] += terms[k]; }
      }`);
    const y = buffer('f32', 2);
    gpu.submit(series({ y: y.slice(0, 1) }, { constants: { COUNT: 2 } }));
    gpu.submit(series({ y: y.slice(1, 2) }, { constants: { COUNT: 3, SCALE: 0.5 } }));
    await expectContents([y, [6, 7.5]]);
  });

  it('chooses one of several kernels by entry', async () => {
    const source = '@kernel fn one(y: array<i32>) { y[0] = 1; }\n@kernel fn two(y: array<i32>) { y[0] = 2; }';
    const y = ints(0);
    gpu.submit((await gpu.kernel(source, { entry: 'two' }))({ y }));
    await expectContents([y, [2]]);
    await expectFailure(['argument', 'compile'], () => gpu.kernel(source), 'one', 'two');
    await expectFailure(['argument', 'compile'], () => gpu.kernel(source, { entry: 'three' }), 'three');
  });

  it('evaluates an index once in a compound assignment, an increment and a pointer', async () => {
    const y = ints(10, 20, 30, 0);
    await launch(
      `var<private> calls: u32;
       fn next() -> u32 { calls++; return calls - 1u; }
       @kernel fn once(y: array<i32>) {
         y[next()] += 1;
         y[next()]++;
         let third = &y[next()];
         *third = *third * 2;
         y[3] = i32(calls);
       }`,
      { y },
    );
    await expectContents([y, [11, 21, 60, 3]]);
  });

  it('stores single components of vectors and matrices', async () => {
    const [v, m] = [buffer([1, 2, 3], { type: 'vec3i' }), buffer([1, 2, 3, 4], { type: 'mat2x2f' })];
    const source = `@kernel fn poke(k: u32, v: array<vec3i>, m: array<mat2x2f>) {
      v[0].y = 7; v[0][k + 1u] *= 2; m[0][k].x = 9.0;
    }`;
    await launch(source, { k: 1, v, m });
    await expectContents([v, [1, 7, 6]], [m, [1, 2, 9, 4]]);
  });

  it('keeps the meaning of literals, signs and precedence', async () => {
    const y = buffer('f32', 6);
    await launch(
      `@kernel fn literals(b: f32, c: f32, y: array<f32>) {
        y[0] = b * 0x1p-3f - c;
        y[1] = 0x1p4;
        y[2] = - -b;
        y[3] = b - (c - 1.) /* a /* nested */ comment */ * .5e1;
        y[4] = b / (c * 4);
        y[5] = select(0.0, 1.0, (b < c) || (u32(b) >> 2u) > 3u);
      }`,
      { b: 16, c: 2, y },
    );
    await expectContents([y, [0, 16, 16, 11, 2, 1], 1e-5]);
  });

  it('keeps the meaning of every kind of statement', async () => {
    const y = buffer('i32', 4);
    await launch(
      `alias Count = i32;
       const TABLE = array(3, 5, 7, 11);
       const_assert TABLE[0] == 3;
       fn twice(p: ptr<function, Count>) { *p *= 2; }
       @kernel fn statements(@index i: u32, y: array<Count>) {
         var total: Count = TABLE[i];
         switch i {
           case 0u, 1u: { twice(&total); }
           case 2u { total = -total; }
           default { }
         }
         var k = 0;
         loop {
           if k == 1 { continue; } else if k == 2 { total += 100; } else { total += 1; }
           continuing { k++; break if k == 4; }
         }
         while total % 5 != 0 { total++; }
         _ = k;
         y[i] = total;
       }`,
      { y },
      { range: 4 },
    );
    await expectContents([y, [110, 115, 95, 115]]);
  });

  it('lets a local shadow a parameter, and a user function shadow a built-in', async () => {
    const y = ints(5, 0);
    await launch(
      `fn step(größe: i32) -> i32 { return größe + 1; }
       @kernel fn shadow(y: array<i32>) {
         var seen = 0;
         { var y = array(7, 8); y[0] += 1; seen = y[0]; }
         y[1] = step(seen) + y[0];
       }`,
      { y },
    );
    await expectContents([y, [5, 14]]);
  });
});
