import { expect } from 'chai';
import { copy, repeat } from 'kernelgraph';
import { WIDE, ramp, tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { finalize, graphOf, itInEveryMode, run, runWithPass } from './support/graphs.js';
import { addInto, addValue, affine, reverse } from './support/kernels.js';
import { buffer, kernel } from './support/runtime.js';

const BYTES = 4 * WIDE;
const mirrored = (i) => WIDE - 1 - i;

describe('placing temps', () => {
  it('makes those within one dispatch vanish', async () => {
    const [x, y] = [buffer(ramp(WIDE)), buffer('i32', WIDE)];
    const { plan } = await runWithPass(
      'temp',
      (graph) => {
        const [s, t] = [graph.temp('i32', WIDE), graph.temp('i32', WIDE)];
        return [affine(x, s, 2), addInto(s, t), addInto(t, y)];
      },
      2,
    );
    expect(plan.scratchBytes).to.be.below(BYTES);
    await expectContents([y, (i) => 4 * i]);
  });

  it('shares storage between those whose lives do not overlap', async () => {
    const [x, y] = [buffer(ramp(WIDE)), buffer('i32', WIDE)];
    const { plan } = await runWithPass('temp', (graph) => {
      const stages = [x, ...tabulate(Array, 8, () => graph.temp('i32', WIDE)), y];
      return stages.slice(1).map((to, k) => reverse(stages[k], to));
    });
    expect(plan.scratchBytes).to.be.below(4 * BYTES);
    await expectContents([y, mirrored]);
  });

  it('zeroes one that takes over the storage of another', async () => {
    const [x, y, spare] = [buffer(ramp(WIDE)), buffer('i32', WIDE), buffer('i32', WIDE)];
    await runWithPass(
      'temp',
      (graph) => {
        const [early, late] = [graph.temp('i32', WIDE), graph.temp('i32', WIDE)];
        return [
          reverse(x, early),
          reverse(early, y),
          ...[0, 1].flatMap(() => [reverse(y, spare), reverse(spare, y)]),
          reverse(y.slice(0, 2000), late.slice(0, 2000)),
          reverse(late, y),
        ];
      },
      2,
    );
    await expectContents([y, (i) => (mirrored(i) < 2000 ? 1999 - mirrored(i) : 0)]);
  });

  it('keeps apart those that are alive together', async () => {
    const [x, y] = [buffer(ramp(WIDE)), buffer('i32', WIDE)];
    await run((graph) => {
      const [kept, brief, later] = tabulate(Array, 3, () => graph.temp('i32', WIDE));
      return [
        reverse(x, kept),
        reverse(kept, brief),
        reverse(brief, later),
        reverse(later, y),
        addInto(kept, y),
      ];
    }, 'always');
    await expectContents([y, WIDE - 1]);
  });
});

describe('a temp that others than its own items write', () => {
  const [WIDTH, HEIGHT] = [70, 50];
  const CELLS = WIDTH * HEIGHT;
  const WRITERS = {
    'a transpose': { body: 'y[p.x * height + p.y] = 7;', planes: 1 },
    'planes on z': { body: 'y[vec3(p, 0)] = 7; y[vec3(p, 1)] = 7;', planes: 2 },
    'a row in a loop': {
      body: 'for (var k = 0u; k < 3; k++) { y[3 * (p.y * n.x + p.x) + k] = 7; }',
      planes: 3,
    },
  };

  /** Runs twice, with the temp left dirty in between. */
  async function runWriter({ body, planes }, shape, parts = 1) {
    const write = await kernel(
      `@kernel fn write(@index p: vec2u, @range n: vec2u, height: u32, y: array<i32>) { ${body} }`,
    );
    const length = shape[0] * shape[1] * shape[2];
    const [y, spare] = [buffer('i32', length), buffer('i32', length)];
    const commands = (graph) => {
      const temp = graph.temp('i32', shape);
      const partOf = (part) => temp.region([0, 0, part * planes], [WIDTH, HEIGHT, planes]);
      const writers = tabulate(Array, parts, (part) =>
        write({ height: HEIGHT, y: partOf(part) }, { range: [WIDTH, HEIGHT] }),
      );
      const line = temp.view('i32', length);
      return [...writers, reverse(line, y), reverse(y, line), addValue(line, 1), reverse(line, spare)];
    };
    const { plan } = await run(commands, 'always', 2);
    return { y, isZeroed: plan.dispatches.some(({ wgsl }) => /fn \w+_fill/.test(wgsl)) };
  }

  for (const [name, writer] of Object.entries(WRITERS)) {
    it(`is not zeroed if two commands write all of it, each as ${name}`, async () => {
      const { y, isZeroed } = await runWriter(writer, [WIDTH, HEIGHT, 2 * writer.planes], 2);
      expect(isZeroed).to.equal(false);
      await expectContents([y, 7]);
    });
  }

  it('is zeroed if they leave some of it out', async () => {
    const { y, isZeroed } = await runWriter(WRITERS['planes on z'], [WIDTH, HEIGHT, 3]);
    expect(isZeroed).to.equal(true);
    await expectContents([y, (i) => (i < CELLS ? 0 : 7)]);
  });
});

describe('a step into a temp and a copy back', () => {
  const stepping =
    (state, steps, ending = () => []) =>
    (graph) => {
      const next = graph.temp('i32', WIDE);
      const step = [reverse(state, next), addValue(next, 1), copy(next, state)];
      return [...tabulate(Array, steps, () => step).flat(), ...ending(next)];
    };

  for (const steps of [4, 5]) {
    it(`becomes a swap over ${steps} steps, with the result in the caller's buffer`, async () => {
      const state = buffer(ramp(WIDE));
      const { gpuBuffer } = state;
      const { plan } = await runWithPass('swap', stepping(state, steps), 3);
      expect(plan.dispatches.length).to.be.at.most(steps + 1);
      expect(state.gpuBuffer).to.equal(gpuBuffer);
      await expectContents([state, (i) => (steps % 2 ? mirrored(i) : i) + 3 * steps]);
    });
  }

  it('leaves the temp readable after the copy', async () => {
    const [state, y] = [buffer(ramp(WIDE)), buffer('i32', WIDE)];
    await run(
      stepping(state, 2, (next) => [addValue(state, 10), reverse(next, y)]),
      'always',
    );
    await expectContents([state, (i) => i + 12], [y, (i) => mirrored(i) + 2]);
  });

  it('copies back the zeros that a step leaves unwritten', async () => {
    const state = buffer(ramp(WIDE));
    await run((graph) => {
      const next = graph.temp('i32', WIDE);
      const step = [reverse(state.slice(0, WIDE - 1), next.slice(0, WIDE - 1)), copy(next, state)];
      return [...step, ...step];
    }, 'always');
    await expectContents([state, (i) => i % (WIDE - 1)]);
  });
});

describe("a subgraph's own temp", () => {
  itInEveryMode('starts at zero in each of its runs', async (optimize) => {
    const y = buffer('i32', WIDE);
    const child = graphOf((graph) => {
      const temp = graph.temp('i32', WIDE);
      return [addValue(temp, 1), addInto(temp, y)];
    });
    await run([child, await finalize(child, optimize), repeat(3, child)], optimize);
    await expectContents([y, 5]);
  });
});
