import { expect } from 'chai';
import { choose, copy, fill, hostTask, loop, reduce, repeat, when } from 'kernelgraph';
import { WIDE, ramp, sumTo, tabulate } from './support/data.js';
import { expectContents, expectFailure, expectNodes, expectThrow } from './support/expect.js';
import {
  compile,
  finalize,
  graphOf,
  itEagerlyAndInGraphs,
  itInEveryMode,
  replay,
  run,
} from './support/graphs.js';
import { countCalls, countCompiles } from './support/intercept.js';
import { addInto, addValue, affine, appendDigit, reverse } from './support/kernels.js';
import { buffer, gpu, ints, kernel, ownRuntime, word } from './support/runtime.js';

describe('control flow', () => {
  let countDown;
  before(async () => {
    const down = await kernel('@kernel fn down(c: array<u32>) { c[0] -= 1u; }');
    countDown = (c) => down({ c });
  });
  const digits = (v, ...ks) => ks.map((k) => appendDigit(v, k));

  describe('repeat', () => {
    itEagerlyAndInGraphs('runs its body in order, that many times, and nests', async (perform) => {
      const v = ints(0);
      const [one, two, three, nine] = digits(v, 1, 2, 3, 9);
      await perform([repeat(2, [one, repeat(3, two)]), repeat(0, nine), repeat(5, []), repeat(1, three)]);
      await expectContents([v, [122212223]]);
    });

    itInEveryMode('makes every pass of a count too large to unroll', async (optimize) => {
      const [x, y] = [buffer(ramp(5)), buffer('i32', 5)];
      await run([repeat(1103, [addValue(x, 1), addInto(x, y)])], optimize);
      await expectContents([y, (i) => 1103 * i + sumTo(1104)]);
    });

    it('tiles sweeps like the unrolled graph, with a plan that does not grow with the count', async () => {
      const sweep = await kernel(
        '@kernel fn sweep(@index i: i32, a: array<i32>, b: array<i32>) { b[i] = a[i - 1] + a[i] + a[i + 1]; }',
      );
      // Just too wide for one workgroup, as tiles are slow on a software adapter.
      const range = 1100;
      const sweeps = () => {
        const [a, b] = [buffer(ramp(range)), buffer('i32', range)];
        return { a, pair: [sweep({ a, b }, { range }), sweep({ a: b, b: a }, { range })] };
      };
      const [rolled, flat] = [sweeps(), sweeps()];
      const looped = await compile([repeat(1000, rolled.pair)], 'always');
      const unrolled = await compile(tabulate(Array, 1000, () => flat.pair).flat(), 'always');
      const encoded = (executable) =>
        countCalls(
          GPUComputePassEncoder.prototype,
          ['dispatchWorkgroups'],
          () => gpu.submit(executable).done,
        );

      expect(looped.plan.passes).to.include('tile');
      expect(await encoded(looped)).to.be.at.most(1.05 * (await encoded(unrolled)));
      await expectContents([rolled.a, await flat.a.read()]);
      const { plan } = await compile([repeat(1000 + 2 ** 19, rolled.pair)], 'always');
      expect(plan.dispatches.length).to.equal(looped.plan.dispatches.length);
    });
  });

  for (const [kind, flagOf] of [
    ['buffer', word],
    ['param', (value) => gpu.param(value)],
  ]) {
    describe(`on a ${kind}`, () => {
      itEagerlyAndInGraphs('when takes one branch, for any flag that is not zero', async (perform) => {
        const v = ints(0);
        const branches = [0, 1, 2 ** 31].map((flag) => when(flagOf(flag), ...digits(v, 1, 2)));
        await perform([...branches, when(flagOf(0), digits(v, 9)), when(flagOf(7), digits(v, 3, 4))]);
        await expectContents([v, [21134]]);
      });

      itEagerlyAndInGraphs('choose runs the numbered body, or none', async (perform) => {
        const v = ints(0);
        const chosen = [2, 0, 3, 1, 2 ** 32 - 1].map((selector) =>
          choose(flagOf(selector), digits(v, 1, 2, 3)),
        );
        await perform([...chosen, choose(flagOf(0), [])]);
        await expectContents([v, [312]]);
      });

      itEagerlyAndInGraphs('loop tests first, stops at max, and counts its passes', async (perform) => {
        const [v, counts] = [ints(0), buffer(Uint32Array.of(9, 9, 9))];
        const looped = (k, flag, max) =>
          loop({ while: flagOf(flag), max, count: counts.slice(k, k + 1) }, appendDigit(v, k + 1));
        await perform([looped(0, 0, 4), looped(1, 5, 3), looped(2, 1, 0)]);
        await expectContents([v, [222]], [counts, [0, 3, 0]]);
      });

      itEagerlyAndInGraphs('a skipped body leaves every kind of target alone', async (perform) => {
        const [x, y, bytes, total] = [buffer(ramp(WIDE)), buffer('i32', WIDE), buffer('u8', 9), ints(-1)];
        const body = [
          reduce('add', x, total),
          fill(bytes, 3),
          copy(x.slice(1), x.slice(0, WIDE - 1)),
          fill(y, 8),
        ];
        await perform([fill(y, 2), when(flagOf(0), body), addInto(x, y)]);
        await expectContents([total, [-1]], [bytes, 0], [y, (i) => i + 2]);
      });
    });
  }

  itEagerlyAndInGraphs(
    'a loop ends when its body clears the flag, and finishes that pass',
    async (perform) => {
      const [left, count, y] = [word(3), word(0), buffer('i32', WIDE)];
      await perform([loop({ while: left, max: 9, count }, [countDown(left), addValue(y, 5)])]);
      await expectContents([y, 15], [count, [3]], [left, [0]]);
    },
  );

  itEagerlyAndInGraphs('a body that changes the flag starts no other branch', async (perform) => {
    const [v, flag, selector] = [ints(0), word(1), word(0)];
    await perform([
      when(flag, [fill(flag, 0), appendDigit(v, 1)], appendDigit(v, 9)),
      choose(selector, [[fill(selector, 1), appendDigit(v, 2)], appendDigit(v, 9)]),
    ]);
    await expectContents([v, [12]]);
  });

  itEagerlyAndInGraphs('nests, and an inner flag counts only where the outer is set', async (perform) => {
    const [v, outer, inner, count] = [ints(0), word(3), word(0), word(0)];
    const innerLoop = loop({ while: inner, max: 4, count }, [countDown(inner), appendDigit(v, 1)]);
    await perform([
      loop({ while: outer, max: 5 }, [
        countDown(outer),
        copy(outer, inner),
        innerLoop,
        choose(outer, digits(v, 7, 8, 9)),
      ]),
      fill(count, 6),
      when(outer, [when(inner, ...digits(v, 5, 5)), when(gpu.param(1), digits(v, 5)), innerLoop]),
    ]);
    await expectContents([v, [119187]], [count, [6]]);
  });

  itEagerlyAndInGraphs('kernels with barriers and reductions run under a flag', async (perform) => {
    const mirror = await kernel(`
      @kernel fn mirror(@index i: u32, @builtin(local_invocation_index) l: u32, @local tile: array<i32>, y: array<i32>) {
        tile[l] = y[i];
        workgroupBarrier();
        y[i] = tile[7u - l] + 1;
      }`);
    // The flag shares its allocation with what the kernel writes, so a plain load of it is not uniform.
    const [all, total] = [buffer(ramp(4098)), ints(0)];
    const [y, [off, on]] = [all.slice(2), [0, 1].map((k) => all.slice(k, k + 1).view('u32'))];
    const body = [mirror({ y }, { range: 4096, groupSize: 8, local: { tile: 8 } }), reduce('max', y, total)];
    await perform([when(off, body), when(on, body), loop({ while: off, max: 2 }, body)]);
    await expectContents([y, (i) => (i ^ 7) + 3], [total, [4098]]);
  });

  for (const [length, dispatches] of [
    [50, 1],
    [WIDE, 2],
  ]) {
    it(`a loop that ends in a test of a sum of ${length} spends no dispatch on its flag`, async () => {
      const isBelow = await kernel(
        '@kernel fn isBelow(total: i32, limit: i32, flag: array<u32>) { flag[0] = u32(total < limit); }',
      );
      const [x, total, flag, count] = [buffer('i32', length), ints(0), word(1), word(0)];
      const body = [addValue(x, 1), reduce('add', x, total), isBelow({ total, limit: 3 * length, flag })];
      const [short, long] = await Promise.all(
        [5, 6].map((max) => compile([loop({ while: flag, max, count }, body)], 'always')),
      );
      expect(long.plan.dispatches.length - short.plan.dispatches.length, long.explain()).to.equal(dispatches);
      replay(long);
      await expectContents([x, 3], [count, [3]], [flag, [0]]);
    });
  }

  itInEveryMode('a replay sees the flag as it is then, and compiles nothing', async (optimize) => {
    const [v, flag, selector] = [ints(0), word(0), gpu.param(0)];
    const executable = await compile(
      [when(flag, ...digits(v, 1, 2)), choose(selector, digits(v, 3, 4))],
      optimize,
    );
    const compiles = await countCompiles(() => {
      for (const value of [0, 1, 2, 0]) {
        flag.write([value]);
        executable.set(selector, value);
        replay(executable);
      }
      return expectContents([v, [2314123]]);
    });
    expect(compiles).to.equal(0);
  });

  itInEveryMode('a temp is zero at the start of a run, and lasts through its passes', async (optimize) => {
    const [y, z, on] = [buffer('i32', WIDE), buffer('i32', WIDE), word(1)];
    const commands = (graph) => {
      const [carried, between, skipped] = tabulate(Array, 3, () => graph.temp('i32', WIDE));
      const pass = [reverse(carried, between), addInto(between, y), addValue(carried, 1)];
      return [
        repeat(3, pass),
        loop({ while: on, max: 2 }, pass),
        when(on, [], fill(skipped, 9)),
        affine(skipped, z, 1, 4),
      ];
    };
    await run(commands, optimize, 2);
    await expectContents([y, 2 * sumTo(5)], [z, 4]);
  });

  itEagerlyAndInGraphs("a body's own temps are zero at the start of each pass", async (perform) => {
    const y = buffer('i32', WIDE);
    const body = graphOf((graph) => {
      const temp = graph.temp('i32', WIDE);
      return [addValue(temp, 1), addInto(temp, y)];
    });
    await perform([repeat(3, body), loop({ while: word(1), max: 2 }, body)]);
    await expectContents([y, 5]);
  });

  itInEveryMode("a body's own temps are zero at each pass, whatever named them earlier", async (optimize) => {
    const [y, body] = [ints(0), gpu.graph()];
    const temp = body.temp('i32', 1);
    const filling = fill(temp, 100);
    body.add([addValue(temp, 1), addInto(temp, y)]);
    const skipped = [filling, when(gpu.param(0), filling), when(word(0), filling), repeat(0, filling)];
    const graph = graphOf([...skipped, repeat(3, body), filling, body]);
    const executable = await finalize(graph, optimize);
    executable.updateNode(graph.nodes[0], { enabled: false });
    replay(executable);
    await expectContents([y, [4]]);
  });

  it('a temp that a body gains through updateNode is zero at each pass too', async () => {
    const [y, spare] = [ints(0), ints(0)];
    const body = graphOf([addValue(spare, 1), addInto(spare, y)]);
    const executable = await compile([repeat(3, body)]);
    const temp = body.temp('i32', 1);
    executable.updateNode(body.nodes[0], { args: { y: temp } });
    executable.updateNode(body.nodes[1], { args: { x: temp } });
    replay(executable);
    await expectContents([y, [3]]);
  });

  it('has the hazards of its flag, its count and its bodies, and comes before them in the schedule', async () => {
    const [flag, count, v] = [word(0), word(0), ints(0)];
    const body = graphOf(digits(v, 1, 2));
    const graph = graphOf([
      fill(flag, 1),
      fill(count, 1),
      fill(v, 1),
      fill(ints(0), 1),
      loop({ while: flag, max: 2, count }, body),
    ]);
    expectNodes(graph.nodes[4].predecessors, graph.nodes.slice(0, 3));
    expectNodes((await finalize(graph)).schedule, [...graph.nodes, ...body.nodes]);
    const others = graphOf([repeat(1, []), when(flag, []), choose(flag, [])]);
    expect([graph.nodes[4], ...others.nodes].map(({ type }) => type)).to.deep.equal([
      'loop',
      'repeat',
      'when',
      'choose',
    ]);
  });

  itInEveryMode('update adopts flags, counts and the arguments of bodies', async (optimize) => {
    const v = ints(0);
    const commands = (flag, passes, k) => [
      repeat(passes, digits(v, k)),
      loop({ while: flag, max: passes }, digits(v, k + 1)),
    ];
    const executable = await run(commands(word(0), 1, 1), optimize);
    executable.update(graphOf(commands(word(1), 2, 3)));
    replay(executable);
    await expectContents([v, [13344]]);
  });

  it('choose compiles few shaders for many like bodies', async () => {
    const y = ints(0);
    const executable = await compile([
      choose(
        word(57),
        Array.from({ length: 100 }, (_, k) => fill(y, k)),
      ),
    ]);
    expect(new Set(executable.plan.dispatches.map(({ wgsl }) => wgsl)).size).to.be.at.most(5);
    gpu.submit(executable);
    await expectContents([y, [57]]);
  });

  describe('refuses', () => {
    it('a flag or count that is not one u32', () => {
      expectThrow('type', () => gpu.submit(when(buffer('f32', 1), [])), 'flag', 'u32');
      expectThrow('range', () => gpu.submit(choose(buffer('u32', 2), [])), 2);
      expectThrow('argument', () => gpu.submit(when(1, [])), 'flag');
      expectThrow('argument', () => gpu.submit(when(gpu.param(0.5), [])), 'flag');
      expectThrow(
        'argument',
        () => gpu.submit(loop({ while: word(1), max: 1, count: gpu.param(0) }, [])),
        'count',
      );
    });

    it('a count, a max or a body that makes no sense', () => {
      for (const count of [-1, 1.5, '2']) expectThrow('argument', () => repeat(count, []), 'count');
      expectThrow('argument', () => loop({ while: word(1) }, []), 'max');
      expectThrow('argument', () => when(word(1), () => {}), 'command');
      expectThrow('argument', () => choose(word(1), repeat(1, [])), 'bodies');
    });

    it("another runtime's flag", async () => {
      const flag = (await ownRuntime()).buffer('u32', 1);
      expectThrow('foreign', () => gpu.submit(when(flag, fill(ints(0), 1))));
    });

    it('a host task under a flag that is a buffer, however deep', async () => {
      const command = when(
        word(1),
        repeat(
          2,
          when(
            gpu.param(1),
            hostTask(() => {}),
          ),
        ),
      );
      expectThrow('argument', () => gpu.submit(command), 'host task', 'param');
      await expectFailure('argument', () => compile([command]), 'host task');
    });

    it('more passes than a run may encode', async () => {
      const [x, y] = [buffer('i32', WIDE), buffer('i32', WIDE)];
      const body = [reverse(x, y), reverse(y, x)];
      expectThrow('limit', () => gpu.submit(loop({ while: word(0), max: 2 ** 32 - 1 }, body)), 2 ** 21);
      await expectFailure(
        'limit',
        () => compile([repeat(2 ** 31, repeat(2 ** 31, repeat(4, body)))]),
        2 ** 21,
      );
    });
  });
});
