import { compact } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { withLuma } from '../contenders/luma.js';
import { grouped } from '../harness/data.js';
import { fasterThan } from '../harness/targets.js';
import { generate, generateByHand, hash } from '../shared/generated.js';
import { expectedSamples, readSamples, readSamplesByHand } from '../shared/samples.js';

function compactOnCpu(length) {
  const kept = new Uint32Array(length);
  let count = 0;
  for (let i = 0; i < length; i++) if (hash(i) >>> 31) kept[count++] = i;
  return [count, ...expectedSamples(count, (i) => kept[i])];
}

function compactRow(length) {
  const input = { length, types: { x: 'u32', flags: 'u32' }, body: 'x[i] = i; flags[i] = hash(i) >> 31u;' };
  return {
    name: 'compact',
    work: `keep a random half of ${grouped(length)} u32`,
    bytes: (4 + 4 + 2) * length,
    expected: () => compactOnCpu(length),
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, replay }) => {
        const [x, flags, kept, count] = [length, length, length, 1].map((size) => buffer('u32', size));
        gpu.submit(await generate(gpu, input, { x, flags }));
        return {
          ...(await replay([compact(x, flags, kept, count)], count)),
          async result() {
            const [found] = await count.read();
            return [found, ...(await readSamples(kept, found))];
          },
        };
      }),
    },
    peers: {
      'luma.gl': withLuma(async ({ primitives, webgpu, array, runnerOf }) => {
        const [x, flags, kept] = ['x', 'flags', 'kept'].map((name) => array(name, 'u32', length));
        const count = array('count', 'u32', 1);
        webgpu.submit([await generateByHand(webgpu, input, { x: x.handle, flags: flags.handle })]);
        const views = { input: x.view, flags: flags.view, output: kept.view, count: count.view };
        return {
          ...webgpu.reading(count.handle),
          run: await runnerOf(new primitives.GPUCompaction(views)),
          async result() {
            const [found] = await webgpu.read(count.handle, Uint32Array);
            return [found, ...(await readSamplesByHand(webgpu, kept.handle, found))];
          },
        };
      }),
    },
    targets: [fasterThan('luma.gl', 1)],
  };
}

export const compactRows = ({ smoke }) => [compactRow(2 ** (smoke ? 15 : 26))];
