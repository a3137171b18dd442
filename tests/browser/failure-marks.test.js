import { expect } from 'chai';
import { copy, fill, hostTask, reduce, repeat, when } from 'kernelgraph';
import { Random } from '../random/random.js';
import { expectContents, expectElements, expectFailure } from './support/expect.js';
import { compile, run } from './support/graphs.js';
import { withBrokenPipelines } from './support/intercept.js';
import { addInto, addValue, affine } from './support/kernels.js';
import { buffer, gpu, ints, kernel, ownRuntime, word } from './support/runtime.js';

// A constant that no other launch has used makes a kernel compile when it is submitted.
const STAMP = `
  override STAMP: i32;
  @kernel fn stamp(@index i: u32, x: array<i32>, y: array<i32>) { y[i] = x[i] + STAMP; }`;
let stamps = 0;

/** Submits a command from `x` to `y` that fails on the GPU, then calls `meanwhile` with no wait. */
async function failToWrite(y, { x = buffer('i32', y.length), meanwhile } = {}) {
  const command = (await kernel(STAMP))({ x, y }, { range: y.length, constants: { STAMP: ++stamps } });
  await withBrokenPipelines(async () => {
    const { done } = gpu.submit(command);
    await Promise.all([expectFailure(['gpu', 'compile'], () => done), meanwhile?.()]);
  });
}

const expectMarked = (...buffers) =>
  Promise.all(buffers.map((marked) => expectFailure('gpu', () => marked.read())));

describe('a failure on the GPU', () => {
  it('marks what should have been written, and not what was read', async () => {
    const [x, y] = [ints(1, 2), buffer('i32', 2, { label: 'spoiled' })];
    await failToWrite(y, { x });
    await expectFailure('gpu', () => y.read(), 'spoiled');
    await expectFailure('gpu', () => y.map());
    await expectContents([x, [1, 2]]);
  });

  it('rejects a read that was asked for before it was known', async () => {
    const y = ints(1, 2);
    await failToWrite(y, { meanwhile: () => expectMarked(y) });
  });

  it('never lets other work of the same batch give stale data', async () => {
    const [y, other] = [ints(1, 2), ints(0)];
    const executable = await compile([addValue(other, 5)]);
    await failToWrite(y, { meanwhile: () => Promise.allSettled([gpu.submit(executable).done]) });
    const [outcome] = await Promise.allSettled([other.read()]);
    if (outcome.status === 'fulfilled') expectElements(outcome.value, [5]);
    else expect(outcome.reason.code).to.equal('gpu');
  });

  it('follows the data through kernels, copies, values and executables', async () => {
    const [y, computed, copied, scaled, total] = [ints(0), ints(0), ints(0), ints(0), ints(0)];
    const executable = await compile([copy(computed, copied), reduce('add', copied, total)]);
    await failToWrite(y);
    const commands = [affine(y, computed, 2), executable, addValue(scaled, total)];
    await Promise.allSettled(commands.map((command) => gpu.submit(command).done));
    await expectMarked(computed, copied, total, scaled);
  });

  it('stays after a partial overwrite, and after a kernel that reads the old value', async () => {
    const y = ints(0, 0);
    await failToWrite(y);
    y.slice(0, 1).write(Int32Array.of(1));
    await Promise.allSettled([gpu.submit(addValue(y, 1)).done]);
    await expectMarked(y);
  });

  const OVERWRITES = {
    write: (y) => y.write(Int32Array.of(3, 3)),
    fill: (y) => gpu.submit(fill(y, 3)),
    copy: (y) => gpu.submit(copy(ints(3, 3), y)),
    kernel: (y) => gpu.submit(affine(ints(1, 1), y, 3)),
    graph: (y) => run([fill(y, 1), addValue(y, 2)]),
  };
  for (const [way, overwrite] of Object.entries(OVERWRITES)) {
    it(`is cleared when a ${way} overwrites the whole buffer`, async () => {
      const y = ints(0, 0);
      await failToWrite(y);
      await overwrite(y);
      await expectContents([y, 3]);
    });
  }

  it('is not needed when a GPUBuffer was destroyed, as the submit is refused', async () => {
    const own = await ownRuntime();
    const [x, y] = [own.buffer('i32', 2 ** 20), own.buffer('i32', 2 ** 20)];
    x.gpuBuffer.destroy();
    await expectFailure('disposed', () => own.submit(copy(x, y)), 'destroyed');
    await expectContents([y, 0]);
  });
});

describe('a mark', () => {
  const failOn = (x) =>
    expectFailure('host-task', () => gpu.submit(hostTask(() => Promise.reject(), { writes: [x] })).done);
  const HALVES = {
    slices: (x) => [x.slice(0, 5), x.slice(5)],
    regions: (x) => [x.region([0, 0], [1, 3]), x.region([1, 0], [3, 3])],
  };
  const WRITES = {
    write: (part) => part.write(new Uint8Array(part.length).fill(3)),
    fill: (part) => gpu.submit(fill(part, 3)),
  };
  for (const [parts, halvesOf] of Object.entries(HALVES)) {
    for (const [way, overwrite] of Object.entries(WRITES)) {
      it(`goes when a ${way} covers it in two ${parts}`, async () => {
        for (const memory of ['device', 'host']) {
          const x = buffer(new Uint8Array(12), { shape: [4, 3], memory });
          const [first, second] = halvesOf(x);
          await failOn(x);
          overwrite(first);
          await expectContents([first, 3]);
          for (const marked of [second, x]) await expectFailure('host-task', () => marked.read());
          overwrite(second);
          await expectContents([x, 3]);
          await gpu.finish();
        }
      });
    }
  }

  it('lies on just the elements that failed last, through any mix of parts', async () => {
    const [random, x, isMarked] = [new Random(1), buffer('i32', [4, 3]), new Array(12).fill(false)];
    for (let turn = 0; turn < 30; turn++) {
      const origin = [random.between(0, 3), random.between(0, 2)];
      const size = [random.between(1, 4 - origin[0]), random.between(1, 3 - origin[1])];
      const fails = random.chance(0.4);
      await (fails ? failOn(x.region(origin, size)) : gpu.submit(fill(x.region(origin, size), 1)));
      for (let row = origin[1]; row < origin[1] + size[1]; row++) {
        isMarked.fill(fails, 4 * row + origin[0], 4 * row + origin[0] + size[0]);
      }
      const reads = await Promise.allSettled(isMarked.map((_, place) => x.slice(place, place + 1).read()));
      expect(reads.map(({ status }) => status === 'rejected')).to.deep.equal(isMarked);
    }
  });

  it('on a column of millions of rows goes when the column is filled', async () => {
    const column = buffer('u8', [2, 2 ** 20 + 1]).region([0, 0], [1, 2 ** 20 + 1]);
    await failOn(column);
    await expectFailure('host-task', () => column.read());
    gpu.submit(fill(column, 1));
    await expectContents([column, 1]);
  });
});

describe('work whose host task failed and now succeeds', () => {
  /** Fills its array with 3, but throws at the calls that `failing` numbers. */
  function flaky(...failing) {
    let calls = 0;
    return (array) => {
      if (failing.includes(++calls)) throw new Error('not this time');
      array.fill(3);
    };
  }
  const expectRejected = (command) => expectFailure('host-task', () => gpu.submit(command).done);

  const FORMS = {
    'an executable': compile,
    'an executable in a command': async (commands) => repeat(1, await compile(commands)),
    'a list': (commands) => commands,
  };
  for (const [form, make] of Object.entries(FORMS)) {
    it(`works again, whatever follows the task: ${form}`, async () => {
      const scatter = await kernel(
        '@kernel fn scatter(@index i: u32, x: array<i32>, y: array<i32>) { y[i ^ 1] = x[i]; }',
      );
      const [x, loaded, scattered, gated, derived] = [
        ints(0, 0),
        ints(0, 0),
        ints(0, 0),
        ints(0, 0),
        ints(0, 0),
      ];
      const work = await make([
        hostTask(flaky(), { writes: [loaded] }),
        hostTask(flaky(1, 2), { writes: [x] }),
        addValue(x, 1),
        addInto(x, loaded),
        scatter({ x, y: scattered }, { range: 2 }),
        when(word(1), copy(x, gated)),
        hostTask((from, to) => to.set(from), { reads: [x], writes: [derived] }),
      ]);
      for (let run = 0; run < 2; run++) {
        await expectRejected(work);
        for (const marked of [x, loaded, scattered, gated, derived])
          await expectFailure('host-task', () => marked.read());
      }
      await gpu.submit(work).done;
      await expectContents([x, 4], [loaded, 7], [scattered, 4], [gated, 4], [derived, 4]);
    });
  }

  it('works again as a new command with the same function', async () => {
    const [x, load] = [ints(0), flaky(1)];
    await expectRejected(hostTask(load, { writes: [x] }));
    await gpu.submit(hostTask(load, { writes: [x] })).done;
    await expectContents([x, [3]]);
  });

  it('recovers where the task loads what the next run works on', async () => {
    const x = ints(0);
    const executable = await compile([addValue(x, 1), hostTask(flaky(1), { writes: [x] })]);
    for (let run = 0; run < 2; run++) await expectRejected(executable);
    await gpu.submit(executable).done;
    await expectContents([x, [3]]);
  });

  it('keeps the marks of a failure in the same run, of other work, and on a sum that missed a term', async () => {
    const [x, total, other] = [ints(0), ints(0), ints(0)];
    const increment = (target) => hostTask((array) => array[0]++, { writes: [target] });
    const executable = await compile([
      hostTask(flaky(1, 2), { writes: [x] }),
      increment(x),
      addInto(x, total),
      increment(other),
    ]);
    await failToWrite(other);
    for (let run = 0; run < 2; run++) {
      await expectRejected(executable);
      await expectFailure('host-task', () => x.read());
    }
    await expectRejected(executable);
    await expectContents([x, [4]]);
    await expectFailure('host-task', () => total.read());
    await expectMarked(other);
  });
});

describe('failures long past', () => {
  it('still reject their events, and spare the events between', async () => {
    const [y, events] = [ints(0), []];
    for (let k = 0; k < 50; k++) {
      events.push([
        gpu.submit(hostTask(() => Promise.reject(new Error(`cause ${k}`)))),
        gpu.submit(addValue(y, 1)),
      ]);
    }
    await expectFailure('host-task', () => gpu.finish(), 'cause 0');
    for (const [failed, passed] of events) {
      await expectFailure('host-task', () => failed.done);
      await passed.done;
    }
  });
});
