// The limits that docs/errors.md states for every device.

import { expect } from 'chai';
import { tabulate } from './support/data.js';
import { errorOf, expectContents } from './support/expect.js';
import { collectGarbage, isolatedRuntime } from './support/isolated.js';
import { ADD_VALUE } from './support/kernels.js';

const MIB = 2 ** 20;
/** With `--set faults=full`, kernels that a software adapter is slow to compile are as large as they may be. */
const IS_FULL = testOptions.faults === 'full';

const times = (count, make) => tabulate(Array, count, make);
const lines = (count, make) => times(count, make).join('\n');
const wrapped = (levels, wrap, core) => times(levels, () => 0).reduce((inner) => wrap(inner), core);
const setting = (body, before = '') => `${before} @kernel fn set(y: array<i32>) { ${body} }`;

/** The tools of a case. A case must leave 1 in `y`. */
async function bench() {
  const { api, gpu, wasmBytes } = await isolatedRuntime();
  const y = gpu.buffer('i32', 1);
  const graphOf = (...commands) => {
    const graph = gpu.graph();
    for (const command of commands) graph.add(command);
    return graph;
  };
  const run = async (command) => gpu.submit(await graphOf(command).finalize()).done;
  const launch = async (source, args, options) => run((await gpu.kernel(source))({ y, ...args }, options));
  const flag = gpu.buffer(Uint32Array.of(1));
  return { ...api, gpu, wasmBytes, y, flag, one: api.fill(y, 1), graphOf, run, launch };
}

/** `run` adds a level of its own. */
const nesting = (wrap) => ({
  code: 'limit',
  within: 63,
  past: [65, 100_000],
  make: (tools, levels) => tools.run(wrapped(levels, (inner) => wrap(tools, inner), tools.one)),
});

/** Each level uses the one below twice. */
const doubling = (wrap, within = 10) => ({ ...nesting(wrap), within, past: [60] });

const inSource = (code, within, past, source) => ({
  code,
  within,
  past,
  make: ({ launch }, size) => launch(source(size)),
});

/** Browsers allow less nesting than we do, and differ. */
const sourceNesting = (source) => ({
  ...inSource('compile', 20, [257, 50_000], source),
  doubtful: [125, 250],
});

const LIMITS = {
  'items in a range': {
    code: 'limit',
    within: 2 ** 31,
    past: [2 ** 31 + 1, [2 ** 16, 2 ** 16], [2 ** 31, 2 ** 31]],
    async make({ gpu, y, when, one, run }, range) {
      const source = `@kernel fn far(@index i: ${range.length ? 'vec2u' : 'u32'}, y: array<i32>) { y[0] = 2; }`;
      await run(when(gpu.param(0), (await gpu.kernel(source))({ y }, { range }), one));
    },
  },
  'nodes in a graph, counting each use of a subgraph': {
    code: 'limit',
    within: 998,
    past: [1000],
    make({ graphOf, empty, one, run }, uses) {
      const thousand = graphOf(...times(1000, () => empty()));
      return run(graphOf(...times(uses, () => thousand), one));
    },
  },
  'nested subgraphs': nesting(({ graphOf }, inner) => graphOf(inner)),
  'nested executables': {
    ...nesting(),
    past: [65],
    async make({ graphOf, one, run }, levels) {
      await run(await wrapped(levels, async (inner) => graphOf(await inner).finalize(), one));
    },
  },
  'nested arrays': nesting((_, inner) => [inner]),
  'nested repeats': nesting(({ repeat }, inner) => repeat(1, inner)),
  'nested branches on the GPU': nesting(({ when, flag }, inner) => when(flag, inner)),
  'nested branches on a param': nesting(({ when, gpu }, inner) => when(gpu.param(1), inner)),
  'nested loops': nesting(({ loop, flag }, inner) => loop({ while: flag, max: 1 }, inner)),
  'a subgraph used twice at each level': doubling(({ graphOf }, inner) => graphOf(inner, inner)),
  'such a subgraph whose edges are asked for': {
    ...doubling(({ graphOf }, inner) => graphOf(inner, inner)),
    past: [22],
    make({ graphOf, one, run }, levels) {
      const graph = wrapped(levels, (inner) => graphOf(inner, inner), one);
      expect(graph.roots).to.have.length(1);
      return run(graph);
    },
  },
  'an array used twice at each level': doubling((_, inner) => [inner, inner]),
  'both branches alike at each level': doubling(({ when, flag }, inner) => when(flag, inner, inner), 5),
  'a loop of two at each level': doubling(({ loop, flag }, inner) => loop({ while: flag, max: 2 }, inner), 5),
  'dispatches in one run': {
    code: 'limit',
    within: 2 ** 21 - 1,
    past: [2 ** 21 + 1, 2 ** 32 - 1],
    async make({ gpu, graphOf, repeat, when, one }, count) {
      const graph = graphOf(when(gpu.param(0), repeat(count, one)), one);
      gpu.submit(await graph.finalize({ optimize: false }));
    },
  },
  'host tasks in one run': {
    code: 'limit',
    within: 1,
    past: [2 ** 32 - 1],
    async make({ gpu, graphOf, repeat, hostTask, y }, count) {
      const task = hostTask((array) => array.fill(1), { writes: [y] });
      const executable = await graphOf(repeat(count, task)).finalize();
      if (count === 1) gpu.submit(executable);
    },
  },
  'bins of a histogram': {
    code: 'limit',
    within: 2 ** 20,
    past: [2 ** 20 + 1],
    make({ gpu, histogram, copy, flag, y, run }, count) {
      const bins = gpu.buffer('u32', count);
      return run([histogram(flag, bins, { min: 0, max: 1 }), copy(bins.slice(count - 1).view('i32'), y)]);
    },
  },
  'bytes of a source': inSource('limit', MIB, [MIB + 1, 8 * MIB], (size) =>
    setting('y[0] = 1;').padEnd(size),
  ),
  'lines of a source': inSource(
    'limit',
    65_000,
    [65_002],
    (count) => '\n'.repeat(count - 1) + setting('y[0] = 1;'),
  ),
  'parameters of a kernel': {
    code: 'limit',
    within: 128,
    past: [129, 20_000],
    make({ launch }, count) {
      const names = times(count - 1, (k) => `a${k}`);
      const source = `@kernel fn many(${names.join(': i32, ')}: i32, y: array<i32>) { y[0] = ${names.at(-1)}; }`;
      return launch(source, Object.fromEntries(names.map((name) => [name, 1])));
    },
  },
  'KiB of values of a kernel': {
    code: 'limit',
    within: 62,
    past: [64],
    async make({ gpu, graphOf, y, one, run }, count) {
      const names = times(count, (k) => `a${k}`);
      const source = `@kernel fn heavy(${names.map((name) => `${name}: array<vec4i, 64>`)}, y: array<i32>) {
        y[0] = ${names.at(-1)}[63].w;
      }`;
      const values = Object.fromEntries(names.map((name) => [name, times(64, () => [0, 0, 0, 1])]));
      const graph = graphOf((await gpu.kernel(source))({ y, ...values }));
      await run(count >= 64 || IS_FULL ? graph : one);
    },
  },
  'functions that a kernel uses': inSource('limit', IS_FULL ? 4095 : 500, [4097], (count) =>
    setting(
      `${lines(count, (k) => `f${k}();`)} y[0] = 1;`,
      lines(count, (k) => `fn f${k}() {}`),
    ),
  ),
  'ways in which a kernel touches its buffers': {
    code: 'limit',
    within: IS_FULL ? 4000 : 100,
    past: [4097],
    async make({ gpu, y, run }, count) {
      const kernel = await gpu.kernel(`
        struct Row { ${lines(50, (k) => `m${k}: i32,`)} }
        struct Wide { ${lines(Math.ceil(count / 50), (k) => `r${k}: Row,`)} }
        @kernel fn touch(x: array<Wide>, y: array<i32>) {
          ${lines(count, (k) => `x[0].r${Math.floor(k / 50)}.m${k % 50} = 2;`)}
          y[0] = 1;
        }`);
      await run(kernel({ x: gpu.buffer(kernel.types.Wide, 1), y }));
    },
  },
  'nested brackets': sourceNesting((n) => setting(`y[0] = ${'('.repeat(n)}1${')'.repeat(n)};`)),
  'nested operators': sourceNesting((n) => setting(`y[0] = ${'- '.repeat(2 * n)}1;`)),
  'a chain of operators': sourceNesting((n) => setting(`y[0] = 1${' + y[0]'.repeat(n)};`)),
  'nested indices': sourceNesting((n) => setting(`y[0] = 1 + ${'y['.repeat(n)}0${']'.repeat(n)};`)),
  'nested blocks': sourceNesting((n) => setting(`${'{'.repeat(n)} y[0] = 1; ${'}'.repeat(n)}`)),
  'a chain of else if': sourceNesting((n) => setting(`${'if y[0] > 0 {} else '.repeat(n)} { y[0] = 1; }`)),
  'a chain of calls': inSource('compile', 20, [4000], (n) =>
    setting(
      `y[0] = f${n}();`,
      `fn f0() -> i32 { return 1; } ${lines(n, (k) => `fn f${k + 1}() -> i32 { return f${k}(); }`)}`,
    ),
  ),
  'a chain of constants': inSource('compile', 200, [20_000], (n) =>
    setting(`y[0] = c${n};`, `const c0 = 1; ${lines(n, (k) => `const c${k + 1} = c${k};`)}`),
  ),
  'bytes of a value that is loaded whole': {
    code: 'compile',
    within: 16 * 1024,
    past: [16 * 1024 + 16, 2 ** 24],
    async make({ gpu, y, run, when, one }, bytes) {
      const type = `array<vec4i, ${bytes / 16}>`;
      const kernel = await gpu.kernel(
        `@kernel fn whole(x: array<${type}>, y: array<i32>) { let all = x[0]; y[0] = all[1].x; }`,
      );
      // Some drivers take minutes over so large a value, so it is only checked.
      gpu.graph().add(when(gpu.param(0), kernel({ x: gpu.buffer(type, 1), y })));
      await run(one);
    },
  },
  'items of a list in a value': {
    code: 'argument',
    within: 16_384,
    past: [16_385, 2 ** 24],
    make: ({ gpu, one, run }, length) => (gpu.param(new Int32Array(length)), run(one)),
  },
  'items of all the lists of a command': {
    code: 'argument',
    within: 120,
    past: [140, 16_384],
    mebibytes: 160,
    make: ({ gpu, one, run }, count) => (gpu.param(Array(count).fill(new Int32Array(16_384))), run(one)),
  },
  'nesting of a value': {
    code: 'argument',
    within: 32,
    past: [34, 100_000],
    make: ({ gpu, one, run }, levels) => (gpu.param(wrapped(levels, (inner) => [inner], 1)), run(one)),
  },
};

describe('the limit on', () => {
  for (const [what, { code, within, past, doubtful = [], make, mebibytes = 64 }] of Object.entries(LIMITS)) {
    it(`${what} allows ${within} and refuses more, within ${mebibytes} MiB`, async () => {
      const tools = await bench();
      for (const size of past) {
        const error = await errorOf(() => make(tools, size));
        expect([error?.name, error?.code], `${size}: ${error}`).to.deep.equal(['KernelGraphError', code]);
        expect(error.message.length, 'length of the message').to.be.below(2000);
      }
      for (const size of doubtful) {
        const error = await errorOf(() => make(tools, size));
        if (error) expect(error.code, `${size}: ${error}`).to.equal(code);
        tools.y.write([0]);
      }
      await make(tools, within);
      await expectContents([tools.y, [1]]);
      expect(tools.wasmBytes() / MIB, 'MiB of wasm memory').to.be.below(mebibytes);
    });
  }
});

describe('a chain of 100,000 nodes', () => {
  const LENGTH = 100_000;

  async function useChain({ gpu, wasmBytes }) {
    const addValue = await gpu.kernel(ADD_VALUE);
    const [graph, y, other, a] = [gpu.graph(), gpu.buffer('i32', 1), gpu.buffer('i32', 1), gpu.param(1)];
    const command = addValue({ a, y }, { range: 1 });
    let after = [];
    for (let k = 0; k < LENGTH; k++) after = [graph.add(command, { after })];
    const [[first], [last]] = [graph.roots, graph.leaves];
    expect(last).to.equal(after[0]);
    expect((await errorOf(() => graph.addEdge(last, first))).code).to.equal('cycle');
    expect(graph.toDot().match(/->/g)).to.have.length(LENGTH - 1);

    const executable = await graph.finalize();
    expect(executable.schedule).to.have.length(LENGTH);
    expect(executable.explain()).to.include('addValue');
    gpu.submit(executable);
    await expectContents([y, [LENGTH]]);

    executable.update(graph.clone());
    executable.set(a, 2);
    executable.updateNode(last, { args: { y: other } });
    gpu.submit(executable);
    executable.dispose();
    await expectContents([y, [3 * LENGTH - 2]], [other, [2]]);
    expect(wasmBytes() / MIB, 'MiB of wasm memory').to.be.below(512);
  }

  it('is built, described, finalized, run, updated and dropped, within 512 MiB', async () => {
    const tools = await bench();
    const before = tools.gpu.memoryUsed;
    await useChain(tools);
    await collectGarbage();
    if (globalThis.gc) expect(tools.gpu.memoryUsed).to.equal(before);
  });
});
