import { ramp, tabulate } from './support/data.js';
import { expectContents, expectFailure } from './support/expect.js';
import { buffer, gpu, ints, launch } from './support/runtime.js';

describe('local memory', () => {
  const MIRROR = `
    @kernel fn mirror(@index i: u32, @builtin(local_invocation_index) l: u32, @group_size size: u32,
                      @local tile: array<i32>, y: array<i32>) {
      tile[l] += y[i];
      workgroupBarrier();
      y[i] = tile[size - 1u - l];
    }`;

  for (const requested of [1, 7, 49, 'the limit']) {
    it(`starts at zero and is shared by a group of ${requested}`, async () => {
      const size = requested === 'the limit' ? gpu.limits.groupSize : requested;
      const y = buffer(ramp(3 * size));
      await launch(MIRROR, { y }, { range: y.length, groupSize: size, local: { tile: size } });
      await expectContents([y, (i) => i + size - 1 - 2 * (i % size)]);
    });
  }

  it('gives each array its own size', async () => {
    const y = buffer('f32', 2);
    await launch(
      `@kernel fn two(@index i: u32, @local a: array<u32>, @local b: array<vec2f>, y: array<f32>) {
        a[i] = arrayLength(&a);
        b[i] = vec2f(f32(arrayLength(&b)), 0.5);
        workgroupBarrier();
        y[i] = f32(a[1u - i]) + b[1u - i].x * b[1u - i].y;
      }`,
      { y },
      { range: 2, groupSize: 2, local: { a: 3, b: 5 } },
    );
    await expectContents([y, 5.5]);
  });

  it('lets a value from a buffer bound a loop that holds a barrier', async () => {
    const y = ints(1, 2, 3, 4);
    await launch(
      `@kernel fn rotate(@index i: u32, turns: i32, @local tile: array<i32>, y: array<i32>) {
        for (var turn = 0; turn < turns; turn++) {
          tile[i] = y[i];
          workgroupBarrier();
          y[i] = tile[(i + 1u) % 4u];
          workgroupBarrier();
        }
      }`,
      { turns: ints(3), y },
      { range: 4, groupSize: 4, local: { tile: 4 } },
    );
    await expectContents([y, [4, 1, 2, 3]]);
  });

  it('needs a size, a known name and a group size', async () => {
    const y = buffer('i32', 4);
    const mirror = (options) => () => launch(MIRROR, { y }, { range: 4, ...options });
    await expectFailure('argument', mirror({ groupSize: 4 }), 'tile');
    await expectFailure('argument', mirror({ groupSize: 4, local: { tile: 4, spare: 4 } }), 'spare');
    await expectFailure(['argument', 'range'], mirror({ local: { tile: 4 } }), 'groupSize');
  });
});

describe('block copy', () => {
  for (const ArrayType of [Uint8Array, Int16Array, Float32Array]) {
    it(`moves a ${ArrayType.name} from odd offsets through every kind of memory`, async () => {
      const data = tabulate(ArrayType, 40, (i) => i + 1);
      const expected = new ArrayType(40).fill(99);
      const y = buffer(expected);
      await launch(
        `@kernel fn relay<T>(@index i: u32, x: array<T>, @local tile: array<T>, y: array<T>) {
          var own: array<T, 12>;
          copy(x, 1u + 9u * i, tile, 9u * i, 9u);
          workgroupBarrier();
          copy(tile, 9u - 9u * i, own, 2u, 9u);
          copy(own, 2u, y, 3u + 9u * i, 9u);
          copy(x, 20u + 5u * i, y, 25u + 5u * i, 5u);
        }`,
        { x: buffer(data), y },
        { range: 2, groupSize: 2, local: { tile: 18 } },
      );
      expected.set([...data.subarray(10, 19), ...data.subarray(1, 10)], 3);
      expected.set(data.subarray(20, 30), 25);
      await expectContents([y, expected]);
    });
  }

  it('reads zero and writes nothing past the ends of its slices', async () => {
    const [x, y] = [buffer(new Uint8Array(12).fill(1)), buffer(new Uint8Array(12).fill(9))];
    const source = '@kernel fn overrun(x: array<u8>, y: array<u8>) { copy(x, 0u, y, 0u, 12u); }';
    await launch(source, { x: x.slice(0, 3), y: y.slice(0, 6) });
    await expectContents([y, [1, 1, 1, 0, 0, 0, 9, 9, 9, 9, 9, 9]]);
  });
});
