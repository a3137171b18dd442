import { withKernelgraph } from '../contenders/kernelgraph.js';
import { grouped, joined, unseenConstant } from '../harness/data.js';
import { memoryInUse } from '../harness/probes.js';
import { ourFigure, withinTimeOf } from '../harness/targets.js';
import * as pointwise from '../shared/pointwise.js';

const START = pointwise.startValues(256);

const megabytes = ({ figures }) => figures['wasm MB'] + figures['JS MB'];

/** A contender whose run builds and finalizes a graph. It also measures the memory of the first. */
function finalizer(steps, independent) {
  return withKernelgraph(async ({ gpu, buffer, disposedLater, graphOf }) => {
    const shared = buffer(START);
    const buffers = steps.map(() => (independent ? buffer(START) : shared));
    const command = await pointwise.commandMaker(gpu, steps);
    const build = (count) =>
      graphOf(steps.slice(0, count).map((step, index) => command(step, buffers[index])));

    // What is made once for any graph should not count.
    disposedLater(await build(2).finalize());
    const before = await memoryInUse();
    const graph = build(steps.length);
    const exec = disposedLater(await graph.finalize());
    const after = await memoryInUse();

    // One more node, whose range differs from that of recent graphs, so that each is planned afresh.
    const spare = buffer(START);
    let runs = 0;
    return {
      async run() {
        const fresh = build(steps.length);
        fresh.add(command(steps[0], spare.slice(0, 100 + (runs++ % 100))));
        (await fresh.finalize()).dispose();
      },
      finish: () => gpu.finish(),
      // The two sizes have different results, so each gives its own as a ratio to the right one.
      async result() {
        gpu.submit(exec);
        const [first, last] = independent ? [[steps[0]], [steps.at(-1)]] : [steps, steps];
        const expected = joined([first, last].map((some) => pointwise.runOnCpu(START, some)));
        const actual = joined([await buffers[0].read(), await buffers.at(-1).read()]);
        return actual.map((value, index) => value / expected[index]);
      },
      figures: () => ({
        nodes: graph.nodes.length,
        dispatches: exec.plan.dispatches.length,
        'wasm MB': (after.wasm - before.wasm) / 1e6,
        'JS MB': (after.js - before.js) / 1e6,
      }),
      explain: () => exec.explain(),
    };
  });
}

function scalingRow(layout, smallCount) {
  const counts = [smallCount, 10 * smallCount];
  const [small, large] = counts.map((count) => `${grouped(count)} nodes`);
  const [smallGraph, largeGraph] = counts.map((count) =>
    finalizer(pointwise.randomSteps(count), layout === 'independent'),
  );
  return {
    name: `finalize-${layout}`,
    work: `build and finalize ${layout} nodes`,
    // Wasm memory never shrinks, so its growth shows only in a new instance.
    freshPage: true,
    expected: () => Array(2 * START.length).fill(1),
    tolerance: pointwise.TOLERANCE,
    contenders: { [small]: smallGraph, [large]: largeGraph },
    targets: [
      withinTimeOf(small, 12, large),
      {
        label: `memory against ${small}`,
        unit: '×',
        atMost: 12,
        contenders: [large, small],
        measure: (a, b) => megabytes(a) / megabytes(b),
      },
    ],
  };
}

function firstResultRow(settings) {
  const { start, steps, work } = pointwise.chainOf(settings);
  return {
    name: 'finalize-first-result',
    work: `from a new kernel's source to the result of ${work}`,
    expected: () => pointwise.runOnCpu(start, steps),
    tolerance: pointwise.TOLERANCE,
    contenders: {
      kernelgraph: withKernelgraph(({ gpu, buffer, replay }) => {
        const values = buffer(start);
        let latest;
        return {
          unbatched: true,
          async run() {
            // Each run of each contender draws its own, so none finds its shaders in a cache.
            const expression = `${pointwise.OPERATIONS.damp.wgsl} + ${unseenConstant()}`;
            const damp = await gpu.kernel(pointwise.kernelSource('damp', expression));
            const commands = steps.map(({ a }) => damp({ a, values }, { range: values.length }));
            latest = await replay(commands, values);
            latest.run();
          },
          finish: () => values.read(),
          result: () => values.read(),
          figures: () => latest.figures(),
          explain: () => latest.explain(),
        };
      }),
    },
    targets: [ourFigure('first result in', ({ milliseconds }) => milliseconds, { atMost: 150, unit: ' ms' })],
  };
}

export const finalizeRows = (settings) => [
  firstResultRow(settings),
  ...['chained', 'independent'].map((layout) => scalingRow(layout, settings.smoke ? 10 : 1000)),
];
