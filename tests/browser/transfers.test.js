import { expect } from 'chai';
import { copy, fill, hostTask } from 'kernelgraph';
import { intercepting } from './support/intercept.js';
import { buffer, gpu, ownRuntime } from './support/runtime.js';

const MIB = 2 ** 20;

/** Bytes in which no two words are alike, so that a misplaced piece shows. */
function pattern(length, seed = 0) {
  const words = new Uint32Array(Math.ceil(length / 4));
  for (let i = 0; i < words.length; i++) words[i] = Math.imul(i + 1, 0x9e3779b1) + seed;
  return new Uint8Array(words.buffer, 0, length);
}

/** Compares by words, as the arrays are large. Both must start at a whole word. */
function expectBytes(actual, expected) {
  expect(actual.byteLength).to.equal(expected.byteLength);
  const whole = Math.floor(expected.byteLength / 4);
  const [ours, theirs] = [actual, expected].map(
    (array) => new Int32Array(array.buffer, array.byteOffset, whole),
  );
  let same = 0;
  while (same < whole && ours[same] === theirs[same]) same++;
  expect(same, 'the words that agree').to.equal(whole);
  expect([...actual.subarray(4 * whole)]).to.deep.equal([...expected.subarray(4 * whole)]);
}

/** The bytes of buffers with a mappable `usage` that `action` makes, and of those that it leaves alive. */
async function stagingOf(usage, action) {
  const bytes = { made: 0, kept: 0 };
  const watch = (original, [descriptor]) => {
    const created = original(descriptor);
    if (!(descriptor.usage & usage)) return created;
    bytes.made += created.size;
    bytes.kept += created.size;
    created.destroy = () => {
      bytes.kept -= created.size;
      GPUBuffer.prototype.destroy.call(created);
    };
    return created;
  };
  await intercepting(GPUDevice.prototype, ['createBuffer'], watch, action);
  return bytes;
}

describe('large transfers', () => {
  it('keep every byte at sizes around a piece of the ring', async () => {
    const sizes = [
      MIB / 2 - 1,
      MIB / 2,
      4 * MIB - 1,
      4 * MIB,
      4 * MIB + 5,
      8 * MIB,
      8 * MIB + 2,
      12 * MIB - 4,
      12 * MIB + 7,
    ];
    const inputs = sizes.map(pattern);
    const outputs = await Promise.all(inputs.map((data) => buffer(data).read()));
    outputs.forEach((output, place) => expectBytes(output, inputs[place]));
  });

  it('keep every byte of a write that is larger than the ring', async () => {
    const data = pattern(72 * MIB + 3);
    expectBytes(await buffer(data).read(), data);
  });

  it('go from and to any offset, and spare the neighbours', async () => {
    for (const [offset, length] of [
      [1, 4 * MIB + 1],
      [260, 8 * MIB + 8],
      [4, 4 * MIB + 2],
    ]) {
      const expected = pattern(offset + length + 9, 1);
      const whole = buffer(expected);
      const data = pattern(length + 3, 2).subarray(3);
      whole.slice(offset, offset + length).write(data);
      expected.set(data, offset);
      const [all, part] = await Promise.all([whole.read(), whole.slice(offset, offset + length).read()]);
      expectBytes(all, expected);
      expectBytes(part, data.slice());
    }
  });

  it('take effect in call order with no await, each with its data as it was at the call', async () => {
    const data = new Uint32Array(2 * MIB);
    const [to, seen] = [buffer('u32', data.length), buffer('u32', 12 * 2)];
    for (let turn = 0; turn < 12; turn++) {
      to.write(data.fill(turn + 1));
      gpu.submit(copy(to.slice(0, 1), seen.slice(2 * turn, 2 * turn + 1)));
      gpu.submit(copy(to.slice(to.length - 1), seen.slice(2 * turn + 1, 2 * turn + 2)));
      gpu.submit(fill(to.slice(0, 1), 0));
    }
    expect([...(await seen.read())]).to.deep.equal(Array.from({ length: 24 }, (_, i) => (i >> 1) + 1));
  });

  it('let a small write land on top of a large one, and the reverse', async () => {
    const expected = pattern(8 * MIB);
    const to = buffer('u8', expected.length);
    to.slice(0, 4).write([1, 2, 3, 4]);
    to.write(expected);
    to.slice(8, 12).write([5, 6, 7, 8]);
    expected.set([5, 6, 7, 8], 8);
    expectBytes(await to.read(), expected);
  });

  it('wait behind a host task, with their data as it was at the call', async () => {
    const { promise: gate, resolve: open } = Promise.withResolvers();
    const [to, data] = [buffer('u8', 9 * MIB), pattern(9 * MIB)];
    gpu.submit(hostTask(() => gate));
    const before = to.slice(0, 4).read();
    to.write(data);
    data.fill(0);
    open();
    expect([...(await before)]).to.deep.equal([0, 0, 0, 0]);
    expectBytes(await to.read(), pattern(9 * MIB));
  });

  it('keep vectors of three tight', async () => {
    const data = new Uint32Array(pattern(6 * MIB).buffer);
    expectBytes(await buffer(data, { type: 'vec3u' }).read(), data);
  });

  it('leave nothing to writeBuffer while the ring has room', async () => {
    const [to, data] = [(await ownRuntime()).buffer('u8', 16 * MIB), pattern(16 * MIB)];
    let written = 0;
    const tally = (original, args) => {
      written += args[2].byteLength;
      original(...args);
    };
    await intercepting(GPUQueue.prototype, ['writeBuffer'], tally, async () => {
      // More than the ring holds in all, so its buffers must come back.
      for (let turn = 0; turn < 5; turn++) {
        to.write(data);
        await to.slice(0, 4).read();
      }
    });
    expect(written).to.equal(0);
  });

  it('write through at most 64 MiB of staging memory, which they use again', async () => {
    const runtime = await ownRuntime();
    const [to, data] = [runtime.buffer('u8', 16 * MIB), pattern(16 * MIB)];
    const burst = async () => {
      for (let turn = 0; turn < 6; turn++) to.write(data);
      await to.slice(0, 4).read();
    };
    expect((await stagingOf(GPUBufferUsage.MAP_WRITE, burst)).made).to.be.within(16 * MIB, 64 * MIB);
    expect((await stagingOf(GPUBufferUsage.MAP_WRITE, burst)).made).to.equal(0);
    expectBytes(await to.read(), data);
  });

  it('read through pooled staging memory, and keep at most 64 MiB of it', async () => {
    const from = (await ownRuntime()).buffer('u8', 16 * MIB);
    const readTogether = (count) => Promise.all(Array.from({ length: count }, () => from.read()));
    expect((await stagingOf(GPUBufferUsage.MAP_READ, () => readTogether(6))).kept).to.be.within(
      16 * MIB,
      64 * MIB,
    );
    expect((await stagingOf(GPUBufferUsage.MAP_READ, () => readTogether(2))).made).to.equal(0);
  });
});
