import { copy, fill, memset } from 'kernelgraph';
import { WIDE } from './support/data.js';
import { expectContents, expectElements } from './support/expect.js';
import { itInEveryMode, run } from './support/graphs.js';
import { buffer, gpu, ints } from './support/runtime.js';

const FILLS = {
  f32: [Float32Array, -2.5],
  i32: [Int32Array, -7],
  u32: [Uint32Array, 0xfedcba98],
  i16: [Int16Array, -300],
  u16: [Uint16Array, 60000],
  i8: [Int8Array, -100],
  u8: [Uint8Array, 200],
  i64: [BigInt64Array, -(2n ** 40n) - 1n],
  u64: [BigUint64Array, 2n ** 63n + 5n],
};

describe('fill', () => {
  for (const [type, [ArrayType, value]] of Object.entries(FILLS)) {
    it(`sets exactly the ${type} of its slice, from any offset`, async () => {
      const checks = [
        [0, 1031],
        [1, 2],
        [3, 1030],
        [16, 35],
      ].map(([start, end]) => {
        const old = new ArrayType(new Uint8Array(1031 * ArrayType.BYTES_PER_ELEMENT).fill(0x11).buffer);
        const whole = buffer(old);
        gpu.submit(fill(whole.slice(start, end), value));
        return [whole, old.fill(value, start, end)];
      });
      await expectContents(...checks);
    });
  }

  it('sets bytes 1 to 3 of five', async () => {
    const bytes = buffer(Uint8Array.of(9, 9, 9, 9, 9));
    gpu.submit(fill(bytes.slice(1, 4), 7));
    await expectContents([bytes, [9, 7, 7, 7, 9]]);
  });

  it('takes a vector, and an i32 spelled unsigned', async () => {
    const [vectors, signed] = [buffer('vec3f', 5), ints(0)];
    gpu.submit([fill(vectors, [1, 2, 3]), fill(signed, 0xff00ff00)]);
    await expectContents([vectors, (i) => (i % 3) + 1], [signed, [0xff00ff00 | 0]]);
  });

  itInEveryMode('keeps -0, NaN and infinities, and so does copy', async (optimize) => {
    const values = [-0, NaN, Infinity, -Infinity];
    const pairs = values.map(() => [0, 1].map(() => buffer(new Float32Array(WIDE).fill(1))));
    await run(
      pairs.flatMap(([x, y], k) => [fill(x, values[k]), copy(x, y)]),
      optimize,
    );
    const contents = await Promise.all(pairs.flat().map((floats) => floats.read()));
    const firstWrong = contents.map((floats, k) => floats.findIndex((v) => !Object.is(v, values[k >> 1])));
    expectElements(firstWrong, -1);
  });
});

describe('memset', () => {
  it('sets every byte of its slice, whatever the type', async () => {
    const [halves, words] = [buffer('u16', 5), buffer('i32', [3, 2])];
    gpu.submit([memset(halves.slice(1, 4), 0xab), memset(words.region([1, 0], [1, 2]), 0xff)]);
    await expectContents([halves, [0, 0xabab, 0xabab, 0xabab, 0]], [words, [0, -1, 0, 0, -1, 0]]);
  });
});
