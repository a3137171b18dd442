import { expect } from 'chai';
import { fill } from 'kernelgraph';
import { WIDE, ramp, sum, tabulate } from './support/data.js';
import { expectContents, expectFailure } from './support/expect.js';
import { buffer, gpu, launch } from './support/runtime.js';

describe('8- and 16-bit types', () => {
  const NARROW = { u8: Uint8Array, i8: Int8Array, u16: Uint16Array, i16: Int16Array };

  for (const [type, ArrayType] of Object.entries(NARROW)) {
    const wide = type.startsWith('u') ? 'u32' : 'i32';
    const data = tabulate(ArrayType, 1001, (i) => 97 * i);

    it(`${type} widens on load and wraps on store, with no harm to neighbours`, async () => {
      const [x, loaded] = [buffer(data), buffer(wide, 1001)];
      const source = `@kernel fn triple(@index i: u32, x: array<${type}>, loaded: array<${wide}>) {
        loaded[i] = x[i] * 3;
        x[i] *= 3;
      }`;
      await launch(source, { x, loaded }, { range: 1001 });
      await expectContents([loaded, (i) => 3 * data[i]], [x, data.map((value) => 3 * value)]);
    });

    it(`${type} wraps in local memory and in a function's array`, async () => {
      const y = buffer(wide, 7);
      await launch(
        `@kernel fn through(@index i: u32, @local tile: array<${type}>, y: array<${wide}>) {
          var own: array<${type}, 3>;
          own[1] = ${wide}(i) * 20011;
          tile[i] = ${wide}(i) * 30011;
          workgroupBarrier();
          y[i] = own[0] + own[1] + own[2] + tile[6u - i];
        }`,
        { y },
        { range: 7, groupSize: 7, local: { tile: 7 } },
      );
      await expectContents([y, (i) => sum(ArrayType.of(i * 20011, (6 - i) * 30011))]);
    });
  }

  it('survive scattered stores from different groups into one word', async () => {
    const y = buffer(new Uint8Array(WIDE).fill(0xff));
    const source = `@kernel fn scatter(@index i: u32, @range n: u32, y: array<u8>) {
      let place = (i * 1009u) % n;
      y[place] = place;
    }`;
    await launch(source, { y }, { range: WIDE });
    await expectContents([y, ramp(WIDE, Uint8Array)]);
  });
});

describe('64-bit integers', () => {
  it('are vec2u in a kernel, low word first', async () => {
    const [x, y] = [buffer(BigUint64Array.of(0x500000007n)), buffer('i64', 1)];
    await launch('@kernel fn halves(x: array<u64>, y: array<i64>) { y[0] = vec2u(x[0].y, 0xffffffffu); }', {
      x,
      y,
    });
    await expectContents([y, [5n - 2n ** 32n]]);
  });
});

describe('f16', () => {
  it('works where the device has it, and is refused by name elsewhere', async () => {
    const compute = async () => {
      const source = `enable f16;
        @kernel fn scale(@index i: u32, a: f16, y: array<f16>) { y[i] = a * y[i] + f16(i); }`;
      const scale = await gpu.kernel(source);
      const y = buffer('f16', 5);
      gpu.submit([fill(y.slice(1, 4), 1.5), scale({ a: 0.5, y }, { range: 5 })]);
      return y.read();
    };
    if (gpu.info.f16) expect(await compute()).to.deep.equal(Float16Array.of(0, 1.75, 2.75, 3.75, 4));
    else await expectFailure('feature', compute, /f16/);
  });
});
