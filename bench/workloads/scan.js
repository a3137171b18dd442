import { scan } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { withLuma } from '../contenders/luma.js';
import { grouped } from '../harness/data.js';
import { generate, generateByHand, hash } from '../shared/generated.js';
import { expectedSamples, readSamples, readSamplesByHand } from '../shared/samples.js';
import { threeSizes } from '../shared/sizes.js';

function scanOnCpu(length) {
  const sums = new Uint32Array(length);
  for (let i = 1; i < length; i++) sums[i] = sums[i - 1] + (hash(i - 1) >>> 28);
  return expectedSamples(length, (i) => sums[i]);
}

function scanRow({ name, power, targets }) {
  const length = 2 ** power;
  const input = { length, types: { x: 'u32' }, body: 'x[i] = hash(i) >> 28u;' };
  return {
    name: `scan-${name}`,
    work: `the exclusive sums of ${grouped(length)} u32`,
    bytes: 8 * length,
    expected: () => scanOnCpu(length),
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, replay }) => {
        const [x, sums] = [buffer('u32', length), buffer('u32', length)];
        gpu.submit(await generate(gpu, input, { x }));
        const contender = await replay([scan('add', x, sums, { exclusive: true })], sums);
        return { ...contender, result: () => readSamples(sums) };
      }),
    },
    peers: {
      'luma.gl': withLuma(async ({ primitives, webgpu, array, runnerOf }) => {
        const [x, sums] = [array('x', 'u32', length), array('sums', 'u32', length)];
        webgpu.submit([await generateByHand(webgpu, input, { x: x.handle })]);
        return {
          ...webgpu.reading(sums.handle),
          run: await runnerOf(new primitives.GPUScan({ input: x.view, output: sums.view })),
          result: () => readSamplesByHand(webgpu, sums.handle),
        };
      }),
    },
    targets,
  };
}

export const scanRows = (settings) => threeSizes(26, settings).map(scanRow);
