import { histogram } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { withLuma } from '../contenders/luma.js';
import { grouped } from '../harness/data.js';
import { fasterThan } from '../harness/targets.js';
import { generate, generateByHand, hash } from '../shared/generated.js';

// The most that luma.gl counts in workgroup memory.
const BINS = 256;

// Each value is 24 bits over 2²⁴, so its bin is its top 8 bits in anyone's arithmetic.
const CASES = [
  { name: 'uniform', words: 'spread evenly', bits: 'hash(i) >> 8u', binOf: (i) => hash(i) >>> 24 },
  { name: 'one-bin', words: 'all in one', bits: '(77u << 16u) | (hash(i) >> 16u)', binOf: () => 77 },
];

function histogramRow({ name, words, bits, binOf }, length) {
  const input = { length, types: { x: 'f32' }, body: `x[i] = f32(${bits}) * 0x1p-24;` };
  return {
    name: `histogram-${name}`,
    work: `${grouped(length)} f32 into ${BINS} bins, ${words}`,
    bytes: 4 * length,
    expected() {
      const bins = new Uint32Array(BINS);
      for (let i = 0; i < length; i++) bins[binOf(i)] += 1;
      return bins;
    },
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, replay }) => {
        const [x, bins] = [buffer('f32', length), buffer('u32', BINS)];
        gpu.submit(await generate(gpu, input, { x }));
        return replay([histogram(x, bins, { min: 0, max: 1 })], bins);
      }),
    },
    peers: {
      'luma.gl': withLuma(async ({ primitives, webgpu, array, runnerOf }) => {
        const [x, bins] = [array('x', 'f32', length), array('bins', 'u32', BINS)];
        webgpu.submit([await generateByHand(webgpu, input, { x: x.handle })]);
        return {
          ...webgpu.reading(bins.handle, Uint32Array),
          run: await runnerOf(
            new primitives.GPUHistogram({ input: x.view, output: bins.view, domain: [0, 1] }),
          ),
        };
      }),
    },
    targets: [fasterThan('luma.gl', 1)],
  };
}

export const histogramRows = ({ smoke }) => CASES.map((data) => histogramRow(data, 2 ** (smoke ? 15 : 26)));
