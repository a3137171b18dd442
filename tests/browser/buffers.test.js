import { expect } from 'chai';
import { copy, fill, reduce } from 'kernelgraph';
import { ramp } from './support/data.js';
import { expectContents, expectElements } from './support/expect.js';
import { run } from './support/graphs.js';
import { addValue } from './support/kernels.js';
import { buffer, gpu, ints, launch } from './support/runtime.js';

const EXTREMES = {
  f32: Float32Array.of(-1.5, 0, 3e38),
  i32: Int32Array.of(-0x80000000, 0, 0x7fffffff),
  u32: Uint32Array.of(0, 1, 0xffffffff),
  i16: Int16Array.of(-32768, 1, 32767),
  u16: Uint16Array.of(0, 1, 2),
  i8: Int8Array.of(-128, 1, 127),
  u8: Uint8Array.of(0, 1, 255),
  i64: BigInt64Array.of(-(2n ** 63n), -1n, 2n ** 63n - 1n),
  u64: BigUint64Array.of(0n, 2n ** 32n, 2n ** 64n - 1n),
};

describe('buffers', () => {
  for (const [type, values] of Object.entries(EXTREMES)) {
    it(`holds ${type}: zeroed, written, or made from data`, async () => {
      const [zeroed, written, made] = [buffer(type, 3), buffer(type, 3), buffer(values)];
      written.write(values);
      expect(made.type).to.equal(type);
      const contents = await Promise.all([zeroed.read(), written.read(), made.read()]);
      expect(contents).to.deep.equal([new values.constructor(3), values, values]);
    });
  }

  it('reports its shape and length', () => {
    const described = [5, [4, 3], [4, 3, 2]].map((shape) => buffer('f32', shape));
    expect(described.map(({ shape }) => shape)).to.deep.equal([[5], [4, 3], [4, 3, 2]]);
    expect(described.map(({ length }) => length)).to.deep.equal([5, 12, 24]);
  });

  it('takes a plain array with a type, and either spelling of a 32-bit integer', async () => {
    await expectContents(
      [buffer([1, -2], { type: 'i8' }), [1, -2]],
      [buffer([0xff00ff00], { type: 'i32' }), [0xff00ff00 | 0]],
      [buffer([-1], { type: 'u32' }), [0xffffffff]],
    );
  });

  it('takes only the part of an ArrayBuffer that a subarray covers', async () => {
    await expectContents([buffer(ramp(9, Uint8Array).subarray(3, 6)), [3, 4, 5]]);
  });

  it('copies data at the call', async () => {
    const data = Int32Array.of(1, 2);
    const [made, written] = [buffer(data), ints(0, 0)];
    written.write(data);
    data.fill(9);
    await expectContents([made, [1, 2]], [written, [1, 2]]);
  });

  it('writes and reads back megabytes of bytes from an odd offset', async () => {
    const length = 9 * 2 ** 20 + 2;
    const data = new Uint8Array(length).map((_, i) => i % 251);
    const bytes = buffer('u8', length + 2);
    bytes.slice(1, length + 1).write(data);
    const expected = new Uint8Array(length + 2);
    expected.set(data, 1);
    await expectContents([bytes, expected]);
  });

  it('keeps vectors tight on the host', async () => {
    const vectors = buffer(Float32Array.of(1, 2, 3, 4, 5, 6), { type: 'vec3f' });
    const sums = buffer('f32', 2);
    expect(vectors.length).to.equal(2);
    vectors.write(Float32Array.of(7, 8, 9, 10, 11, 12));
    await launch(
      '@kernel fn sums(@index i: u32, v: array<vec3f>, y: array<f32>) { y[i] = v[i].x + v[i].y + v[i].z; }',
      { v: vectors, y: sums },
      { range: 2 },
    );
    await expectContents([sums, [24, 33]], [vectors, [7, 8, 9, 10, 11, 12]]);
  });

  it('keeps matrices tight on the host, column by column', async () => {
    const [m, y] = [buffer(ramp(18, Float32Array), { type: 'mat3x3f' }), buffer('vec3f', 2)];
    const source = '@kernel fn column(@index i: u32, m: array<mat3x3f>, y: array<vec3f>) { y[i] = m[i][1]; }';
    await launch(source, { m, y }, { range: 2 });
    await expectContents([y, [3, 4, 5, 12, 13, 14]], [m, ramp(18)]);
  });

  it('keeps a result readable while wasm memory grows', async () => {
    const kept = await buffer(ramp(1000)).read();
    // Vectors of three are padded in wasm memory.
    await buffer(new Float32Array(3 * 2 ** 21), { type: 'vec3f' }).read();
    expectElements(kept, ramp(1000));
  });

  it('does nothing on length 0, and goes on', async () => {
    const [none, other, total, later] = [buffer('i32', 0), buffer('i32', 0), ints(9), ints(0)];
    const commands = [
      addValue(none, 1),
      fill(none, 1),
      copy(none, other),
      reduce('add', none, total),
      addValue(later, 1),
    ];
    for (const command of commands) gpu.submit(command);
    const eagerly = expectContents([none, []], [total, [0]], [later, [1]]);
    total.write(Int32Array.of(9));
    await Promise.all([eagerly, run(commands)]);
    await expectContents([other, []], [total, [0]], [later, [2]]);
  });

  it('gives renderers a GPUBuffer that stays the same, with its offset and stride', async () => {
    const vectors = buffer('vec3f', 4);
    const { gpuBuffer, byteOffset } = vectors;
    const { STORAGE, VERTEX, INDEX, INDIRECT } = GPUBufferUsage;
    const usage = STORAGE | VERTEX | INDEX | INDIRECT;
    expect(gpuBuffer.usage & usage).to.equal(usage);
    expect(vectors.stride).to.equal(16);
    expect(vectors.slice(2, 4).byteOffset).to.equal(byteOffset + 32);

    await run([fill(vectors, [1, 2, 3])]);
    await vectors.map();
    expect(vectors.gpuBuffer).to.equal(gpuBuffer);
    expect(vectors.byteOffset).to.equal(byteOffset);
  });
});
