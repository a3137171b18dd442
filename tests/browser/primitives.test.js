// What holds for every primitive alike.
import { expect } from 'chai';
import { when } from 'kernelgraph';
import { countCompiles } from './support/intercept.js';
import { compile, finalize, graphOf, itInEveryMode, replay, run } from './support/graphs.js';
import { LAYOUTS } from './support/layouts.js';
import {
  checkAll,
  combinations,
  EDGE_LENGTHS,
  expectSolved,
  PRIMITIVES,
  problem,
  TWO_LENGTHS,
} from './support/problems.js';
import { buffer, gpu } from './support/runtime.js';

const [SHORT, LONG] = TWO_LENGTHS;

for (const primitive of PRIMITIVES) {
  describe(`${primitive}, as any primitive`, () => {
    it('takes every length around a group or a tile', () =>
      expectSolved(primitive, combinations({ length: EDGE_LENGTHS })));

    it('takes a long input', () => expectSolved(primitive, [{ length: 270_001 }]));

    for (const layout of Object.keys(LAYOUTS).slice(1)) {
      it(`takes ${layout}, and touches nothing around them`, () =>
        expectSolved(primitive, combinations({ layout: [layout], length: [0, 1, ...TWO_LENGTHS] })));
    }

    itInEveryMode('runs beside others of its kind in a graph, again and again', async (optimize) => {
      const problems = [0, SHORT, LONG, LONG].map((length, seed) => problem(primitive, { length, seed }));
      await run(
        problems.map(({ command }) => command),
        optimize,
        2,
      );
      await checkAll(problems);
    });

    it('is recorded as one node of its own type, and runs only when replayed', async () => {
      const { command, args, check } = problem(primitive, { length: LONG });
      const contents = () => Promise.all(Object.values(args).map((part) => part.read()));
      const before = await contents();
      const graph = gpu.record(() => void gpu.submit(command));
      expect(graph.nodes.map(({ type }) => type)).to.deep.equal([primitive]);
      expect(await contents()).to.deep.equal(before);
      replay(await finalize(graph));
      await check();
    });

    it('takes other buffers and lengths through updateNode and update', async () => {
      const problems = [LONG, LONG, SHORT, LONG + 4000].map((length, seed) =>
        problem(primitive, { length, seed }),
      );
      const graph = graphOf([problems[0].command]);
      const executable = replay(await finalize(graph));
      for (const { args } of problems.slice(1, 3)) {
        executable.updateNode(graph.nodes[0], { args });
        replay(executable);
      }
      executable.update(graphOf([problems[3].command]));
      replay(executable);
      await checkAll(problems);
      expect(await countCompiles(() => gpu.submit(executable).done)).to.equal(0);
    });

    it('obeys a flag on the GPU', async () => {
      const { command, args, check } = problem(primitive, { length: LONG });
      const flag = buffer('u32', 1);
      const output = Object.values(args).at(-1);
      const before = await output.read();
      const executable = replay(await compile([when(flag, command)]));
      expect(await output.read()).to.deep.equal(before);
      flag.write([1]);
      replay(executable);
      await check();
    });
  });
}
