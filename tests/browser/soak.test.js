// Long use leaves nothing behind. `--set soak=full` runs 100,000 replays and 10,000 rounds.

import { expect } from 'chai';
import { expectContents } from './support/expect.js';
import { collectGarbage, isolatedRuntime } from './support/isolated.js';
import { ADD_VALUE } from './support/kernels.js';

const IS_FULL = globalThis.testOptions?.soak === 'full';
const [REPLAYS, ROUNDS] = IS_FULL ? [100_000, 10_000] : [1500, 240];

const MAKERS = {
  pipelines: 'createComputePipeline',
  modules: 'createShaderModule',
  bindGroups: 'createBindGroup',
};

/** Follows what a frame's devices make. A buffer counts until it is destroyed, and the rest until it is collected. */
function follow({ GPUDevice, GPUBuffer }, live) {
  const after = (prototype, method, note) => {
    const original = prototype[method];
    prototype[method] = function (...args) {
      const result = original.apply(this, args);
      note(result ?? this);
      return result;
    };
  };
  const collected = (live.registry = new FinalizationRegistry((kind) => live.counts[kind]--));
  for (const [kind, method] of Object.entries(MAKERS)) {
    live.counts[kind] = 0;
    after(GPUDevice.prototype, method, (made) => (live.counts[kind]++, collected.register(made, kind)));
  }
  after(GPUDevice.prototype, 'createBuffer', (buffer) => live.buffers.add(buffer));
  after(GPUBuffer.prototype, 'destroy', (buffer) => live.buffers.delete(buffer));
}

async function soaking() {
  const live = { counts: {}, buffers: new Set() };
  const { api, gpu, wasmBytes } = await isolatedRuntime((window) => follow(window, live));
  const collect = () => gpu.finish().then(collectGarbage);
  async function measure() {
    await collect();
    const gpuBytes = [...live.buffers].reduce((total, { size }) => total + size, 0);
    const everywhere = { memoryUsed: gpu.memoryUsed, gpuBuffers: live.buffers.size, gpuBytes };
    const withCollector = globalThis.gc && {
      wasmBytes: wasmBytes(),
      heapBytes: performance.memory.usedJSHeapSize,
      ...live.counts,
    };
    return { ...everywhere, ...withCollector };
  }
  return { api, gpu, collect, measure, addValue: await gpu.kernel(ADD_VALUE) };
}

/** Allocators move in steps, and wasm memory is a peak, which depends on when the collector happens to run. */
const WIDE_SLACK = { wasmBytes: 2 ** 21, heapBytes: 2 ** 20 };
const SLACK = IS_FULL ? WIDE_SLACK : { wasmBytes: 2 ** 19, heapBytes: 2 ** 18 };
/** A cache fills and then drops its older half, so it is held to its size and not to an earlier count. */
const MOST_CACHED = { bindGroups: 4200, pipelines: 1100, modules: 1100 };

/** Takes `count` turns, and compares the end with a point near a third of the way. */
async function expectFlat({ collect, measure }, name, count, turn, slack = SLACK) {
  const [figures, period] = [[], count / (IS_FULL ? 50 : 6)];
  const warm = period * Math.floor(count / 3 / period);
  for (let number = 1; number <= count; number++) {
    await turn(number);
    if (number === warm || number === count) figures.push(await measure());
    else if (number % period === 0) await collect();
  }
  const [early, late] = figures;
  const report = Object.keys(early).map((kind) => `${kind} ${early[kind]} → ${late[kind]}`);
  if (IS_FULL) console.log(`${name}, from turn ${warm} to ${count}: ${report.join(', ')}`);
  for (const kind of Object.keys(early)) {
    const most = MOST_CACHED[kind] ?? early[kind] + (slack[kind] ?? 0);
    expect(late[kind], `${kind} in ${report.join(', ')}`).to.be.at.most(most);
  }
}

describe('memory and caches stay flat over', function () {
  if (IS_FULL) this.timeout(3_600_000);

  it('replays with updates', async () => {
    const soak = await soaking();
    const { api, gpu, addValue } = soak;
    const [a, total] = [gpu.param(0), gpu.buffer('i32', 1)];
    const graphOn = (y) =>
      gpu.record(() => {
        gpu.submit(api.fill(y, 0));
        gpu.submit(addValue({ a, y }, { range: y }));
        gpu.submit(api.reduce('add', y, total));
      });
    let y = gpu.buffer('i32', 100);
    const graph = graphOn(y);
    const [executable, [clearing]] = [await graph.finalize(), graph.nodes];
    await expectFlat(soak, 'replays', REPLAYS, async (number) => {
      const isChecked = number % 50 === 0;
      if (number % 10 === 0) {
        y.dispose();
        y = gpu.buffer('i32', 100 + (number % 1000));
        executable.update(graphOn(y));
      }
      if (number % 5 === 0) executable.updateNode(clearing, { args: { value: number % 7 } });
      executable.set(a, number % 11);
      gpu.submit(executable);
      if (isChecked) await expectContents([total, [y.length * ((number % 7) + (number % 11))]]);
    });
  });

  it('eager commands on more new buffers than any cache holds', async () => {
    const soak = await soaking();
    const batch = () => {
      for (let use = 0; use < 25; use++) {
        using x = soak.gpu.buffer('i32', 1);
        soak.gpu.submit(soak.api.fill(x, 1));
      }
    };
    await expectFlat(soak, 'batches of 25 eager commands', ROUNDS, batch, WIDE_SLACK);
  });

  it('graphs whose sizes each need a new plan', async () => {
    const soak = await soaking();
    const y = soak.gpu.buffer('i32', 64 + ROUNDS);
    await expectFlat(soak, 'new plans', ROUNDS, async (number) => {
      const graph = soak.gpu.graph();
      for (let step = 0; step < 40; step++) graph.add(soak.addValue({ a: 1, y }, { range: 64 + number }));
      (await graph.finalize()).dispose();
    });
  });

  /** Makes, finalizes and runs one of everything, and gives what can be disposed. */
  async function round({ api, gpu, addValue }, number, task = () => () => {}) {
    const graph = gpu.graph();
    const [y, total] = [gpu.buffer('i32', 64, { label: `round ${number}` }), gpu.buffer('i32', 1)];
    const made = { graph, y, total };
    const temp = graph.temp('i32', 64);
    graph.add(api.fill(temp, number));
    graph.add(api.hostTask(task(made), { reads: [temp] }));
    graph.add(api.copy(temp, y));
    graph.add(addValue({ a: gpu.param(1), y }, { range: y }));
    graph.add(api.reduce('add', y, total));
    made.executable = await graph.finalize();
    gpu.submit(made.executable);
    await expectContents([total, [64 * (number + 1)]]);
    return [y, total, made.executable];
  }

  const disposeAll = (resources) => resources.forEach((resource) => resource.dispose());
  const referring = (made) => () => made.graph.nodes;

  const KINDS = {
    'rounds that dispose': (soak, number) => round(soak, number).then(disposeAll),
    'rounds that are left to the collector': round,
    'rounds whose host task refers to its graph': (soak, number) =>
      round(soak, number, referring).then(disposeAll),
    'such rounds left to the collector': (soak, number) => round(soak, number, referring),
    async 'rounds with a new source each'(soak, number) {
      const addValue = await soak.gpu.kernel(ADD_VALUE.replace('+= a;', `+= a + ${number} - ${number};`));
      // Filling the cache of pipelines takes more compiles than a short soak has time for.
      if (IS_FULL) disposeAll(await round({ ...soak, addValue }, number));
    },
    async 'rounds that fail'({ api, gpu }, number) {
      const failure = new Error(`${number}`, { cause: Array(1000).fill(number) });
      const task = api.hostTask(() => Promise.reject(failure));
      await gpu.submit(task).done.catch(() => {});
    },
  };
  for (const [name, turn] of Object.entries(KINDS)) {
    if (name.includes('collector') && !globalThis.gc) continue;
    it(name, async () => {
      const soak = await soaking();
      await expectFlat(soak, name, ROUNDS, (number) => turn(soak, number));
    });
  }
});
