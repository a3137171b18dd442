import { expect } from 'chai';
import { fill, hostTask } from 'kernelgraph';
import { expectContents, expectElements, expectFailure, expectThrow } from './support/expect.js';
import { compile, finalize, graphOf, replay, run } from './support/graphs.js';
import { addInto, addValue, appendDigit } from './support/kernels.js';
import { buffer, gpu, ints, ownRuntime } from './support/runtime.js';

describe('lifetime', () => {
  it('gives back all memory after 16 MiB is made, used and disposed 1,000 times', async () => {
    const own = await ownRuntime();
    async function churn(times) {
      for (let turn = 1; turn <= times; turn++) {
        const large = own.buffer('u32', 2 ** 22);
        own.submit(fill(large.slice(0, 64), turn));
        large.dispose();
        if (turn % 25 === 0) await own.finish();
      }
    }
    const start = own.memoryUsed;
    const held = own.buffer('u32', 2 ** 22);
    expect(own.memoryUsed).to.be.at.least(start + 2 ** 24);
    held.dispose();
    await churn(1000);
    expect(own.memoryUsed).to.equal(start);
  });

  it('refuses a disposed buffer by name, and lets it be disposed again', async () => {
    const x = buffer('i32', 4, { label: 'gone' });
    const [slice, command] = [x.slice(0, 2), addValue(x, 1)];
    const executable = await compile([command]);
    x.dispose();
    x.dispose();
    const uses = [
      () => x.read(),
      () => x.map(),
      () => slice.read(),
      () => x.write(new Int32Array(4)),
      () => gpu.submit(command),
      () => gpu.submit(executable),
      () => compile([command]),
    ];
    for (const use of uses) await expectFailure('disposed', use, 'gone');
  });

  it('does not mistake a new buffer for a disposed one', async () => {
    const old = ints(1);
    old.dispose();
    const fresh = buffer('i32', 1);
    old.dispose();
    await expectFailure('disposed', () => old.read());
    await expectContents([fresh, [0]]);
  });

  it('spares work and reads already submitted', async () => {
    const [x, y] = [ints(1, 2), ints(0, 0)];
    const executable = await run([addInto(x, y)]);
    gpu.submit(addInto(x, y));
    const read = x.read();
    x.dispose();
    executable.dispose();
    await expectContents([y, [2, 4]]);
    expectElements(await read, [1, 2]);
  });

  it('refuses a disposed executable, and leaves its buffers alone', async () => {
    const [v, k] = [ints(1), gpu.param(2)];
    const graph = graphOf([appendDigit(v, k)]);
    const executable = await finalize(graph);
    executable.dispose();
    expectThrow('disposed', () => gpu.submit(executable));
    expectThrow('disposed', () => executable.set(k, 3));
    expectThrow('disposed', () => executable.update(graph));
    await expectContents([v, [1]]);
  });

  it('lets an executable run again once an update replaces its disposed buffer', async () => {
    const [old, fresh] = [ints(0), ints(0)];
    const executable = await compile([appendDigit(old, 1)]);
    old.dispose();
    executable.update(graphOf([appendDigit(fresh, 2)]));
    replay(executable);
    await expectContents([fresh, [2]]);
  });

  it('refuses a disposed runtime', async () => {
    const own = await ownRuntime();
    const x = own.buffer('i32', 1);
    own.dispose();
    expectThrow('disposed', () => own.buffer('i32', 1));
    await expectFailure('disposed', () => x.read());
  });
});

describe('memoryUsed, behind a host task', () => {
  const MIB = 2 ** 20;
  const FRAMES = {
    writes(own) {
      const [x, data] = [own.buffer('u8', MIB), new Uint8Array(MIB)];
      return () => x.write(data);
    },
    'uploads of host memory'(own) {
      const x = own.buffer(new Uint8Array(MIB), { memory: 'host' });
      return () => void x.slice(0, 1).read();
    },
    images(own) {
      const [x, canvas] = [own.buffer('u32', [512, 512]), new OffscreenCanvas(512, 512)];
      canvas.getContext('2d').fillRect(0, 0, 1, 1);
      return () => x.write(canvas);
    },
    'disposed buffers': (own) => () => own.buffer('u8', MIB).dispose(),
    'the temps of disposed executables'(own) {
      const graph = own.graph();
      graph.add(fill(graph.temp('u8', MIB), 1));
      return async () => {
        using executable = await graph.finalize({ optimize: false });
        for (let run = 0; run < 3; run++) own.submit(executable);
      };
    },
  };
  for (const [held, prepare] of Object.entries(FRAMES)) {
    it(`counts ${held} until their turn has come`, async () => {
      const [own, end] = [await ownRuntime(), Promise.withResolvers()];
      const frame = await prepare(own);
      const before = own.memoryUsed;
      own.submit(hostTask(() => end.promise));
      for (let count = 0; count < 4; count++) await frame();
      expect(own.memoryUsed - before).to.be.within(4 * MIB, 4.1 * MIB);
      end.resolve();
      await own.finish();
      expect(own.memoryUsed).to.equal(before);
    });
  }
});

if (globalThis.gc) {
  describe('a host task that nothing else refers to', () => {
    it('lives on in a queued run, a parent, a clone and an executable', async () => {
      const v = ints(0);
      const append = (k) => hostTask((array) => void (array[0] = 10 * array[0] + k), { writes: [v] });
      const graphWith = (command) => graphOf([command]);
      const [parent, clone] = [graphWith(graphWith(append(2))), graphWith(append(3)).clone()];
      const [child, updated] = [await compile([append(4)]), await compile([append(9)])];
      const outer = await compile([child]);
      child.update(graphWith(append(9)));
      updated.update(graphWith(append(5)));
      const collect = () => globalThis.gc({ type: 'major', execution: 'async' });
      gpu.submit(hostTask(collect));
      gpu.submit(append(1));
      await gpu.finish();
      await collect();
      for (const command of [parent, clone, outer, updated]) gpu.submit(command);
      await expectContents([v, [12345]]);
    });
  });
}
