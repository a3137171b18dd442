import { expect } from 'chai';
import { hostTask, repeat, when } from 'kernelgraph';
import { WIDE, ramp } from './support/data.js';
import { expectContents, expectFailure, expectNodes } from './support/expect.js';
import { compile, itInEveryMode } from './support/graphs.js';
import { intercepting } from './support/intercept.js';
import { ADD_VALUE, addValue, reverse } from './support/kernels.js';
import { buffer, gpu, ints, ownRuntime } from './support/runtime.js';

function expectTimes({ dispatches, resolution }) {
  for (const time of [resolution, ...dispatches.map(({ milliseconds }) => milliseconds)]) {
    expect(Number.isFinite(time) && time >= 0, `${time}`).to.equal(true);
  }
}

function runtimeWith(hasTimestamps) {
  const withoutTimestamps = (request, [{ requiredFeatures = [], ...rest } = {}]) =>
    request({ ...rest, requiredFeatures: requiredFeatures.filter((name) => name !== 'timestamp-query') });
  return intercepting(
    GPUAdapter.prototype,
    hasTimestamps ? [] : ['requestDevice'],
    withoutTimestamps,
    ownRuntime,
  );
}

describe('profile', () => {
  itInEveryMode('runs once, and times each dispatch of the plan with its nodes', async (optimize) => {
    const [x, y] = [buffer(ramp(WIDE)), buffer('i32', WIDE)];
    const executable = await compile([addValue(x, 1), addValue(x, 1), reverse(x, y)], optimize);
    const profile = await executable.profile();
    expect(profile.dispatches.length).to.equal(executable.plan.dispatches.length);
    executable.plan.dispatches.forEach(({ nodes }, place) =>
      expectNodes(profile.dispatches[place].nodes, nodes),
    );
    expect(profile.timestamps).to.equal(gpu.device.features.has('timestamp-query'));
    expectTimes(profile);
    await expectContents([y, (i) => WIDE + 1 - i]);
  });

  for (const hasTimestamps of [true, false]) {
    it(`counts passes through loops and host tasks, ${hasTimestamps ? 'on any device' : 'with no timestamps'}`, async () => {
      const own = await runtimeWith(hasTimestamps);
      const [add, y, graph] = [await own.kernel(ADD_VALUE), own.buffer('i32', 1), own.graph()];
      const adding = (a) => add({ a, y }, { range: 1 });
      graph.add([
        repeat(3, [adding(1), adding(10), hostTask(() => {})]),
        when(own.param(0), adding(1000), adding(100)),
      ]);
      const profile = await (await graph.finalize({ optimize: false })).profile();
      expect(profile.dispatches.map(({ passes }) => passes)).to.deep.equal([3, 3, 0, 1]);
      expect(profile.dispatches[2].milliseconds).to.equal(0);
      expect(profile.timestamps).to.equal(hasTimestamps && gpu.device.features.has('timestamp-query'));
      expectTimes(profile);
      await expectContents([y, [133]]);
    });
  }

  for (const hasTimestamps of [true, false]) {
    it(`gives slow work a time above zero and within its run's, ${hasTimestamps ? 'on any device' : 'with no timestamps'}`, async () => {
      const own = await runtimeWith(hasTimestamps);
      const churn = await own.kernel(`
        @kernel fn churn(@index i: u32, rounds: u32, x: array<u32>) {
          for (var k = 0u; k < rounds; k++) { x[i] = (x[i] ^ (x[i] >> 7)) * 747796405u + k; }
        }`);
      const [x, skipped, graph] = [own.buffer('u32', 2 ** 16), own.param(0), own.graph()];
      const slow = churn({ rounds: own.info.software ? 200 : 20_000, x }, { range: x });
      graph.add([when(skipped, slow), slow, when(skipped, slow), slow]);
      const executable = await graph.finalize({ optimize: false });
      const start = performance.now();
      const { dispatches, resolution } = await executable.profile();
      const elapsed = performance.now() - start;
      const times = dispatches.map(({ milliseconds }) => milliseconds);
      expect(times.map(Math.sign), `${times}`).to.deep.equal([0, 1, 0, 1]);
      expect(resolution).to.be.above(0);
      // The clocks may each be rounded to a millisecond.
      expect(times[1] + times[3]).to.be.at.most(elapsed + 3);
    });
  }

  it('takes an empty graph', async () => {
    expect((await (await compile([])).profile()).dispatches).to.deep.equal([]);
  });

  it('rejects when the run fails, and for a disposed executable', async () => {
    const executable = await compile([addValue(ints(0), 1), hostTask(() => Promise.reject(new Error('no')))]);
    await expectFailure('host-task', () => executable.profile());
    executable.dispose();
    await expectFailure('disposed', () => executable.profile());
  });
});
