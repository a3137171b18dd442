import { reduce } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { twoPassReduction } from '../contenders/reduction.js';
import { byHand, WebGpu } from '../contenders/webgpu.js';
import { grouped } from '../harness/data.js';
import { fasterThan, withinTimeOf } from '../harness/targets.js';

// The input is made on the GPU: a sawtooth of 0 to 255, with one high and one low spike in place of zeros.
const [PERIOD, HIGH, LOW] = [256, 1000, -2000];
const inputStatement = (length) => `
  x[i] = select(select(f32(i % ${PERIOD}), ${HIGH}, i == ${length - PERIOD}), ${LOW}, i == ${length / 2});`;

const FARTHER = 'select(a, b, abs(b) > abs(a))';

const PEAK = `
  fn farther(a: f32, b: f32) -> f32 { return ${FARTHER}; }

  @kernel fn peak(@index i: u32, x: array<f32>, @reduce(farther, 0.0) total: f32) {
    combine(total, x[i]);
  }`;

const CASES = [
  {
    name: 'add',
    command: (gpu, x, total) => reduce('add', x, total),
    operator: { identity: '0.0', join: 'a + b' },
    lumaOperation: 'sum',
    expected: (length) => (length * (PERIOD - 1)) / 2 + HIGH + LOW,
  },
  {
    name: 'max',
    command: (gpu, x, total) => reduce('max', x, total),
    operator: { identity: '-3.4028234e38', join: 'max(a, b)' },
    lumaOperation: 'max',
    expected: () => HIGH,
  },
  {
    name: 'user',
    words: "a user's operator",
    command: async (gpu, x, total) => (await gpu.kernel(PEAK))({ x, total }, { range: x.length }),
    operator: { identity: '0.0', join: FARTHER },
    expected: () => LOW,
  },
];

async function writeInputByHand(webgpu, x) {
  const length = x.size / 4;
  const width = Math.min(length, 2 ** 16);
  const kernel = await webgpu.kernel({
    writes: { x: 'f32' },
    range: [width, length / width],
    groupSize: [256, 1],
    body: inputStatement(length),
  });
  webgpu.submit([kernel({ x })]);
}

async function lumaReduction(operation, length, defer) {
  const { Buffer, luma } = await import('@luma.gl/core');
  const { webgpuAdapter } = await import('@luma.gl/core/webgpu');
  const { GPUCommandGraph } = await import('@luma.gl/graph/api');
  const { GPUReduction } = await import('@luma.gl/graph/gpu-primitives');
  const device = await luma.createDevice({
    type: 'webgpu',
    adapters: [webgpuAdapter],
    featureLevel: 'core-max',
  });
  defer(() => device.destroy());

  const graph = new GPUCommandGraph(device);
  const imported = (id, length) => {
    const layout = { id, byteLength: 4 * length, usage: Buffer.STORAGE | Buffer.COPY_SRC };
    const buffer = device.createBuffer(layout);
    const view = graph.createDataView(graph.importBuffer(layout, buffer), { format: 'float32', length });
    return { handle: buffer.handle, view };
  };
  const [x, total] = [imported('x', length), imported('total', 1)];
  graph.add(new GPUReduction({ input: x.view, output: total.view, operation }));
  const compiled = await graph.compileAsync();

  const webgpu = new WebGpu(device.handle, defer);
  await writeInputByHand(webgpu, x.handle);
  return {
    ...webgpu.reading(total.handle),
    run() {
      const encoder = device.createCommandEncoder();
      compiled.encode(encoder, { parameters: undefined });
      device.submit(encoder.finish());
    },
  };
}

function sumRow({ name, words = name, command, operator, lumaOperation, expected }, length) {
  return {
    name: `sum-${name}`,
    work: `${words} over ${grouped(length)} f32`,
    bytes: 4 * length,
    expected: () => [expected(length)],
    tolerance: { relative: 1e-5 },
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, replay }) => {
        const [x, total] = [buffer('f32', length), buffer('f32', 1)];
        const sawtooth = await gpu.kernel(`
          @kernel fn sawtooth(@index i: u32, x: array<f32>) { ${inputStatement(length)} }`);
        gpu.submit(sawtooth({ x }, { range: length }));
        return replay([await command(gpu, x, total)], total);
      }),
      'tuned two passes': byHand(async (webgpu) => {
        const [x, total] = [webgpu.buffer(length), webgpu.buffer(1)];
        await writeInputByHand(webgpu, x);
        const reduction = await twoPassReduction(webgpu, {
          reads: { x: 'vec4f' },
          helpers: 'fn joinAll(v: vec4f) -> f32 { return join(join(v.x, v.y), join(v.z, v.w)); }',
          term: 'joinAll(x[k])',
          count: length / 4,
          operator,
        });
        return webgpu.replay(reduction({ x, total }), total);
      }),
    },
    peers: lumaOperation && { 'luma.gl': (defer) => lumaReduction(lumaOperation, length, defer) },
    targets: [withinTimeOf('tuned two passes', 1.05), fasterThan('luma.gl', 4)],
  };
}

export const sumRows = ({ smoke }) => CASES.map((sum) => sumRow(sum, 2 ** (smoke ? 14 : 26)));
