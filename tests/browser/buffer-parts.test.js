import { expect } from 'chai';
import { copy, fill, reduce } from 'kernelgraph';
import { WIDE, ramp, sum } from './support/data.js';
import { expectContents } from './support/expect.js';
import { itInEveryMode, run } from './support/graphs.js';
import { addInto, affine } from './support/kernels.js';
import { buffer, gpu, ints, launch } from './support/runtime.js';

const grid = () => buffer(ramp(20), { shape: [5, 4] });

describe('slices', () => {
  it('are linear, and nest', async () => {
    const slice = grid().slice(3, 9);
    expect(slice.shape).to.deep.equal([6]);
    await expectContents([slice, [3, 4, 5, 6, 7, 8]], [slice.slice(1, 3), [4, 5]], [slice.slice(2, 2), []]);
  });

  it('write only their own bytes of a word', async () => {
    const bytes = buffer(new Uint8Array(9).fill(9));
    bytes.slice(1, 3).write(Uint8Array.of(1, 2));
    bytes.slice(3, 8).write(Uint8Array.of(3, 4, 5, 6, 7));
    await expectContents([bytes, [9, 1, 2, 3, 4, 5, 6, 7, 9]], [bytes.slice(3, 6), [3, 4, 5]]);
  });

  it('let one buffer be both x and y', async () => {
    const a = ints(1, 2, 3);
    gpu.submit(addInto(a, a));
    await expectContents([a, [2, 4, 6]]);
  });

  it('let a kernel read one half of a buffer and write the other', async () => {
    const a = ints(1, 2, 3, 10, 20, 30);
    gpu.submit(addInto(a.slice(0, 3), a.slice(3, 6)));
    await expectContents([a, [1, 2, 3, 11, 22, 33]]);
  });
});

describe('regions', () => {
  it('read and write a box, x fastest, and nest', async () => {
    const whole = grid();
    const box = whole.region([1, 1], [3, 2]);
    expect(box.shape).to.deep.equal([3, 2]);
    const old = expectContents([box, [6, 7, 8, 11, 12, 13]], [box.region([1, 0], [1, 2]), [7, 12]]);
    box.write(new Int32Array(6).fill(-1));
    await Promise.all([old, expectContents([whole, (i) => ([6, 7, 8, 11, 12, 13].includes(i) ? -1 : i)])]);
  });

  it('are indexed linearly or by their own shape in a kernel', async () => {
    const whole = grid();
    const box = whole.region([2, 1], [2, 3]);
    const [linear, transposed] = [buffer('i32', 6), buffer('i32', [3, 2])];
    gpu.submit(addInto(box, linear));
    const source = '@kernel fn flip(@index p: vec2u, x: array<i32>, y: array<i32>) { y[p] = x[p.yx]; }';
    await launch(source, { x: box, y: transposed }, { range: [3, 2] });
    await expectContents([linear, [7, 8, 12, 13, 17, 18]], [transposed, [7, 12, 17, 8, 13, 18]]);
  });

  it('fill, copy and reduce in three dimensions', async () => {
    const cube = buffer(ramp(60, Uint8Array), { shape: [5, 4, 3] });
    const box = cube.region([1, 2, 1], [2, 1, 2]);
    const inside = [31, 32, 51, 52];
    const [copied, total] = [buffer('u8', [2, 1, 2]), buffer('u32', 1)];
    gpu.submit([copy(box, copied), reduce('add', box, total), fill(box, 255)]);
    await expectContents(
      [copied, inside],
      [total, [sum(inside)]],
      [cube, (i) => (inside.includes(i) ? 255 : i)],
    );
  });
});

describe('views', () => {
  it('reinterpret bytes, lowest first', async () => {
    const words = buffer(Uint32Array.of(0x04030201, 0x3f800000));
    await expectContents(
      [words.view('u8'), [1, 2, 3, 4, 0, 0, 0x80, 0x3f]],
      [words.slice(1, 2).view('f32'), [1]],
      [words.view('u64'), [0x3f80000004030201n]],
    );
  });

  it('give a new shape', async () => {
    const reshaped = buffer(ramp(6)).view('i32', [3, 2]);
    expect(reshaped.shape).to.deep.equal([3, 2]);
    await expectContents([reshaped.region([1, 0], [1, 2]), [1, 4]]);
  });

  it('let one kernel see a buffer as two types', async () => {
    const words = buffer(Uint32Array.of(0x04030201, 0, 0, 0, 0));
    await launch(
      '@kernel fn spread(@index i: u32, bytes: array<u8>, y: array<f32>) { y[i] = f32(bytes[i]); }',
      { bytes: words.slice(0, 1).view('u8'), y: words.slice(1, 5).view('f32') },
      { range: 4 },
    );
    await expectContents([words.slice(1, 5).view('f32'), [1, 2, 3, 4]]);
  });

  itInEveryMode('are ordered with the buffer that they view', async (optimize) => {
    const [words, y] = [buffer('i32', WIDE), buffer('i32', WIDE)];
    await run([fill(words, 5), fill(words.view('u8'), 1), affine(words, y, 1)], optimize);
    await expectContents([y, 0x01010101]);
  });
});
