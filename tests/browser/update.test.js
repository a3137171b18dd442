import { expect } from 'chai';
import { copy, empty, fill, memset, reduce } from 'kernelgraph';
import { WIDE, ramp } from './support/data.js';
import { expectContents, expectFailure, expectThrow } from './support/expect.js';
import { STYLES, compile, expectDispatches, graphOf, itInEveryMode, replay, run } from './support/graphs.js';
import { countCompiles, withBrokenPipelines } from './support/intercept.js';
import { addInto, addValue, affine, appendDigit, reverse } from './support/kernels.js';
import { buffer, gpu, ints, kernel } from './support/runtime.js';

describe('update', () => {
  const wide = () => buffer('i32', WIDE);

  itInEveryMode('adopts the arguments of every type of node, in subgraphs too', async (optimize) => {
    const version = (length, value) => {
      const [x, y, bytes, total] = [
        buffer('i32', length),
        buffer('i32', length),
        buffer('u8', length),
        ints(0),
      ];
      const child = graphOf([copy(x, y), empty(), addValue(y, value)]);
      return {
        commands: [fill(x, value), memset(bytes, value), child, reduce('add', y, total)],
        checks: [
          [x, value],
          [y, 2 * value],
          [bytes, value],
          [total, [2 * value * length]],
        ],
      };
    };
    const versions = [version(WIDE, 1), version(7, 2), version(70_001, 3)];
    const executable = await run(versions[0].commands, optimize);
    for (const { commands } of versions.slice(1)) {
      executable.update(graphOf(commands));
      replay(executable);
    }
    await expectContents(...versions.flatMap(({ checks }) => checks));
  });

  it('compiles nothing for new values, or for swapped buffers', async () => {
    const [x, y] = [buffer(ramp(WIDE)), wide()];
    const step = (from, to, a) => [affine(from, to, a), addValue(to, a + 1)];
    const executable = await run(step(x, y, 2));
    await gpu.finish();
    const compiles = await countCompiles(() => {
      executable.update(graphOf(step(y, x, 10)));
      return gpu.submit(executable).done;
    });
    expect(compiles).to.equal(0);
    await expectContents([y, (i) => 2 * i + 3], [x, (i) => 20 * i + 41]);
  });

  itInEveryMode('works out hazards afresh when buffers come to alias', async (optimize) => {
    const [x, t, y] = [buffer(ramp(WIDE)), wide(), wide()];
    const reading = (source) => [affine(x, t, 2), reverse(source, y)];
    const executable = await compile(reading(wide()), optimize);
    executable.update(graphOf(reading(t)));
    replay(executable);
    await expectContents([y, (i) => 2 * (WIDE - 1 - i)]);
  });

  itInEveryMode('splits fused commands whose slices come to be shifted', async (optimize) => {
    const [t, y] = [buffer('i32', WIDE + 1), wide()];
    const x = buffer(ramp(WIDE));
    const from = (start) => [affine(x, t.slice(0, WIDE), 1), affine(t.slice(start, start + WIDE), y, 1)];
    const executable = await compile(from(0), optimize);
    executable.update(graphOf(from(1)));
    replay(executable);
    await expectContents([y, (i) => (i + 1) % WIDE]);
  });

  itInEveryMode('brings back a store that is no longer overwritten', async (optimize) => {
    const y = wide();
    const upTo = (end) => [fill(y, 1), fill(y.slice(0, end), 2)];
    const executable = await compile(upTo(WIDE), optimize);
    executable.update(graphOf(upTo(10)));
    replay(executable);
    await expectContents([y, (i) => (i < 10 ? 2 : 1)]);
  });

  itInEveryMode('turns a copy into a memmove when it comes to overlap', async (optimize) => {
    const x = buffer(ramp(WIDE + 1));
    const executable = await compile([copy(x.slice(0, WIDE), wide())], optimize);
    executable.update(graphOf([copy(x.slice(0, WIDE), x.slice(1, WIDE + 1))]));
    replay(executable);
    await expectContents([x, (i) => Math.max(i - 1, 0)]);
  });

  it('shows the new plan', async () => {
    const [x, y] = [wide(), wide()];
    const shifted = (start) => [
      addValue(x.slice(0, 4000), 1),
      addInto(x.slice(start, start + 4000), y.slice(0, 4000)),
    ];
    const executable = await compile(shifted(0), 'always');
    expectDispatches(executable, 1);
    executable.update(graphOf(shifted(1)));
    await gpu.submit(executable).done;
    expect(executable.plan.passes).not.to.include('fuse');
  });

  describe('from a graph of another shape', () => {
    const OTHER_SHAPES = {
      'fewer nodes': (v) => graphOf([appendDigit(v, 8)]),
      'more nodes': (v) => graphOf([appendDigit(v, 8), [appendDigit(v, 9)], empty()]),
      'another type of node': (v) => graphOf([appendDigit(v, 8), fill(v, 9)]),
      'another kernel in a subgraph': (v) => graphOf([appendDigit(v, 8), [addValue(v, 9)]]),
      'a longer subgraph': (v) => graphOf([appendDigit(v, 8), [appendDigit(v, 9), empty()]]),
      'another stated edge': (v) => STYLES.explicit([appendDigit(v, 8), [appendDigit(v, 9)]]).graph,
    };
    for (const [difference, graphOn] of Object.entries(OTHER_SHAPES)) {
      it(`refuses ${difference}, and adopts nothing`, async () => {
        const v = ints(0);
        const executable = await compile([appendDigit(v, 1), [appendDigit(v, 2)]]);
        expectThrow('update', () => executable.update(graphOn(v)));
        replay(executable);
        await expectContents([v, [12]]);
      });
    }

    it('names the node that differs', async () => {
      const v = ints(0);
      const executable = await compile([appendDigit(v, 1, 'culprit')]);
      expectThrow('update', () => executable.update(graphOf([affine(v, v, 1, 0, 'culprit')])), 'culprit');
    });
  });

  it('goes back to what it was if the change fails to compile', async () => {
    const mark = await kernel(
      '@kernel fn mark(@index i: u32, @group_size size: u32, y: array<u32>) { y[i] = size; }',
    );
    const [kept, abandoned] = [buffer('u32', 6), buffer('u32', 6)];
    const executable = await compile([mark({ y: kept }, { range: 6, groupSize: 2 })]);
    await withBrokenPipelines(() => {
      executable.update(graphOf([mark({ y: abandoned }, { range: 6, groupSize: 3 })]));
      return expectFailure(['compile', 'gpu'], () => gpu.submit(executable).done);
    });
    await gpu.submit(executable).done;
    await expectContents([kept, 2]);
  });
});
