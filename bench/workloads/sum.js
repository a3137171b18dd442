import { reduce } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { withLuma } from '../contenders/luma.js';
import { twoPassReduction } from '../contenders/reduction.js';
import { byHand } from '../contenders/webgpu.js';
import { grouped } from '../harness/data.js';
import { fasterThan, withinTimeOf } from '../harness/targets.js';
import { generate, generateByHand } from '../shared/generated.js';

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

// A submit can cost the browser as much as a sum costs the GPU. This row spreads that over several sums.
const BATCHED = { ...CASES[0], name: 'batched', words: 'eight sums to a submit, each', repeats: 8 };

const lumaReduction = (operation, input, repeats) =>
  withLuma(async ({ primitives, webgpu, array, runnerOf }) => {
    const [x, total] = [array('x', 'f32', input.length), array('total', 'f32', 1)];
    webgpu.submit([await generateByHand(webgpu, input, { x: x.handle })]);
    const reduction = new primitives.GPUReduction({ input: x.view, output: total.view, operation });
    const run = await runnerOf(reduction, [], repeats);
    return { ...webgpu.reading(total.handle), run };
  });

function sumRow({ name, words = name, command, operator, lumaOperation, expected, repeats = 1 }, length) {
  const input = { length, types: { x: 'f32' }, body: inputStatement(length) };
  return {
    name: `sum-${name}`,
    work: `${words} over ${grouped(length)} f32`,
    bytes: 4 * length * repeats,
    expected: () => [expected(length)],
    tolerance: { relative: 1e-5 },
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, replay }) => {
        const [x, total] = [buffer('f32', length), buffer('f32', 1)];
        gpu.submit(await generate(gpu, input, { x }));
        return replay([await command(gpu, x, total)], total, gpu.graph(), repeats);
      }),
      'tuned two passes': byHand(async (webgpu) => {
        const [x, total] = [webgpu.buffer(length), webgpu.buffer(1)];
        webgpu.submit([await generateByHand(webgpu, input, { x })]);
        const reduction = await twoPassReduction(webgpu, {
          reads: { x: 'vec4f' },
          helpers: 'fn joinAll(v: vec4f) -> f32 { return join(join(v.x, v.y), join(v.z, v.w)); }',
          term: 'joinAll(x[k])',
          count: length / 4,
          operator,
        });
        return webgpu.replay(Array(repeats).fill(reduction({ x, total })), total);
      }),
    },
    peers: lumaOperation && { 'luma.gl': lumaReduction(lumaOperation, input, repeats) },
    targets: [withinTimeOf('tuned two passes', 1.05), fasterThan('luma.gl', 4)],
  };
}

export const sumRows = ({ smoke }) => [...CASES, BATCHED].map((sum) => sumRow(sum, 2 ** (smoke ? 14 : 26)));
