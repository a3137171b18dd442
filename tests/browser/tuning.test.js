import { expect } from 'chai';
import { copy, encode, fill, hostTask, init } from 'kernelgraph';
import { withDisguise } from '../../scripts/page/disguises.js';
import { appBuffer, appTexture } from './support/app.js';
import { tabulate } from './support/data.js';
import { expectFailure } from './support/expect.js';
import { countCompiles, intercepting } from './support/intercept.js';
import { forThisTest } from './support/runtime.js';

const LENGTH = 2000;
const SWEEPS = 8;

const sweepSource = (addend) => `
  @kernel fn sweep(@index i: i32, a: array<i32>, b: array<i32>) { b[i] = a[i - 1] + a[i + 1] + ${addend}; }`;

const start = () => tabulate(Int32Array, LENGTH, (i) => i % 7);

function sweepsOnCpu(addend) {
  let values = start();
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    values = values.map((_, i) => (values[i - 1] ?? 0) + (values[i + 1] ?? 0) + addend);
  }
  return values;
}

/** Its preset joins no sweeps, whatever the adapter is. */
const runtimeWith = async (tuning) => forThisTest(await withDisguise('software', () => init({ tuning })));

async function sweeps(gpu, addend = 1) {
  const sweep = await gpu.kernel(sweepSource(addend));
  const graph = gpu.graph();
  const both = [gpu.buffer(start()), graph.temp('i32', LENGTH)];
  for (let k = 0; k < SWEEPS; k++) {
    graph.add(sweep({ a: both[k % 2], b: both[1 - (k % 2)] }, { range: LENGTH }));
  }
  return { graph, values: both[0] };
}

/** Runs `action` on a clock that only dispatches move, so that the plan with the fewest is the fastest. */
function withDispatchClock(action) {
  let time = 0;
  const tick = (original, args) => (time++, original(...args));
  const counted = () => intercepting(GPUComputePassEncoder.prototype, ['dispatchWorkgroups'], tick, action);
  return intercepting(Performance.prototype, ['now'], () => time, counted);
}

async function dispatchesOf(tuning, addend = 1) {
  const gpu = await runtimeWith(tuning);
  const { graph, values } = await sweeps(gpu, addend);
  const executable = await graph.finalize();
  gpu.submit(executable);
  expect(await values.read()).to.deep.equal(sweepsOnCpu(addend));
  return executable.plan.dispatches.length;
}

describe('tuning', () => {
  let tuned;
  let tuning;

  before(async () => {
    using gpu = await withDisguise('software', init);
    const { graph, values } = await sweeps(gpu);
    const executable = await withDispatchClock(() => graph.finalize({ tune: 60 }));
    const before = await values.read();
    gpu.submit(executable);
    tuned = { before, after: await values.read(), plan: executable.plan, explanation: executable.explain() };
    tuning = gpu.tuning;
  });

  it('keeps the fastest plan, which gives the same result', () => {
    expect(tuned.plan.dispatches.length).to.be.below(SWEEPS);
    expect(tuned.plan.tuned).to.equal(true);
    expect(tuned.explanation).to.include('tuned on this device');
    expect(tuned.before).to.deep.equal(start());
    expect(tuned.after).to.deep.equal(sweepsOnCpu(1));
  });

  it('lets a later runtime make the same choices at once', async () => {
    const gpu = await runtimeWith(tuning);
    const { graph } = await sweeps(gpu);
    let executable;
    const compiles = await countCompiles(async () => (executable = await graph.finalize()));
    const shadersOf = ({ dispatches }) => dispatches.map(({ wgsl }) => wgsl);
    expect(shadersOf(executable.plan)).to.deep.equal(shadersOf(tuned.plan));
    expect(compiles).to.be.at.most(2 * new Set(shadersOf(tuned.plan)).size);
    expect(gpu.tuning).to.equal(tuning);
    expect((await graph.finalize({ optimize: false })).plan.tuned).to.equal(false);
  });

  it('keeps its choices through an update', async () => {
    const gpu = await runtimeWith(tuning);
    const [first, second] = [await sweeps(gpu), await sweeps(gpu)];
    const executable = await first.graph.finalize();
    executable.update(second.graph);
    gpu.submit(executable);
    expect(await second.values.read()).to.deep.equal(sweepsOnCpu(1));
    expect(executable.plan.passes).to.deep.equal(tuned.plan.passes);
  });

  it('skips what is of another kernel, device or release', async () => {
    expect(await dispatchesOf(tuning, 2)).to.equal(SWEEPS);
    for (const field of ['device', 'release']) {
      const foreign = JSON.stringify({ ...JSON.parse(tuning), [field]: 'another' });
      expect(await dispatchesOf(foreign), field).to.equal(SWEEPS);
    }
  });

  it('skips what is damaged', async () => {
    const stored = JSON.parse(tuning);
    const withGraphs = (graphs) => JSON.stringify({ ...stored, graphs });
    const nonsense = {
      preset: 7,
      without: 'tile',
      choices: [null, { step: -1, decision: 'tile', candidate: 1e99 }],
    };
    const damaged = [
      null,
      'undefined',
      tuning.slice(0, -9),
      withGraphs({ length: 1 }),
      withGraphs([null, 3, { ...stored.graphs[0], ...nonsense }]),
    ];
    for (const text of damaged) expect(await dispatchesOf(text), text).to.equal(SWEEPS);
  });

  it('hides its runs from host tasks, canvases and mapped arrays', async () => {
    const gpu = await runtimeWith();
    const pixels = gpu.buffer('u32', [2, 2]);
    const counter = gpu.buffer(Int32Array.of(5));
    const canvas = new OffscreenCanvas(2, 2);
    const add = await gpu.kernel('@kernel fn add(c: array<i32>) { c[0] += 1; }');
    let calls = 0;
    const graph = gpu.graph();
    graph.add(add({ c: counter }));
    graph.add(hostTask(() => void calls++, { reads: [counter] }));
    graph.add(fill(pixels, 0xff0000ff));
    graph.add(copy(pixels, canvas));
    const mapped = await counter.map();
    const used = gpu.memoryUsed;

    let frames = 0;
    const countFrame = (original) => (frames++, original());
    const tune = () => withDispatchClock(() => graph.finalize({ tune: 30 }));
    const executable = await intercepting(
      GPUCanvasContext.prototype,
      ['getCurrentTexture'],
      countFrame,
      tune,
    );
    expect({ calls, frames, mapped: [...mapped] }).to.deep.equal({ calls: 0, frames: 0, mapped: [5] });
    expect([...(await pixels.read())]).to.deep.equal([0, 0, 0, 0]);

    mapped[0] = 7;
    await gpu.submit(executable).done;
    expect({ calls, counter: (await counter.read())[0] }).to.deep.equal({ calls: 1, counter: 8 });
    executable.dispose();
    expect(gpu.memoryUsed).to.equal(used);
  });

  it('tunes an empty graph', async () => {
    const gpu = await runtimeWith();
    expect((await gpu.graph().finalize({ tune: 5 })).plan.dispatches).to.deep.equal([]);
  });

  it('refuses what it cannot use', async () => {
    const gpu = await runtimeWith();
    const { graph, values } = await sweeps(gpu);
    await expectFailure('argument', () => graph.finalize({ tune: 'yes' }), 'milliseconds');
    await expectFailure('range', () => graph.finalize({ tune: -1 }), 'tune');
    await expectFailure('argument', () => graph.finalize({ tune: true, optimize: false }), 'optimize');
    await expectFailure('argument', () => init({ tuning: 5 }), 'tuning');
    const tuningNow = graph.finalize({ tune: true });
    values.dispose();
    await expectFailure('disposed', () => tuningNow);
  });
});

describe('tuning inside an app', () => {
  it("leaves the app's buffers and textures alone, and calls no encode", async () => {
    const gpu = await runtimeWith();
    const { graph, values } = await sweeps(gpu);
    const theirs = gpu.buffer(appBuffer(Int32Array.of(5), undefined, gpu.device), { type: 'i32' });
    const picture = appTexture('r32sint', [1, 1], {}, gpu.device);
    const paint = await gpu.shader(`
      @group(0) @binding(0) var picture: texture_storage_2d<r32sint, write>;
      @compute @workgroup_size(1) fn main() { textureStore(picture, vec2u(), vec4i(9)); }`);
    const groups = gpu.buffer('u32', 3);
    let calls = 0;
    const counting = encode(() => void calls++, { reads: [picture], writes: [theirs] });
    graph.add([fill(groups, 1), paint({ picture }, { groups }), counting, copy(values.slice(0, 1), theirs)]);
    const executable = await withDispatchClock(() => graph.finalize({ tune: 60 }));
    const texel = gpu.buffer('i32', 1);
    async function state() {
      gpu.submit(copy(picture, texel));
      return [calls, ...(await texel.read()), ...(await theirs.read())];
    }
    expect(await state()).to.deep.equal([0, 0, 5]);
    gpu.submit(executable);
    expect(await state()).to.deep.equal([1, 9, sweepsOnCpu(1)[0]]);
  });
});
