import { when } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { byHand } from '../contenders/webgpu.js';
import { grouped, randomFloats } from '../harness/data.js';
import { withinTimeOf } from '../harness/targets.js';
import { pingPong } from '../shared/kernels.js';

const GATHER = `
  @kernel fn gather(@index i: u32, indices: array<u32>, source: array<f32>, next: array<f32>) {
    next[i] = source[indices[i]];
  }`;

function randomPermutation(length) {
  const keys = randomFloats(length, 4);
  return Uint32Array.from(keys.keys()).sort((a, b) => keys[a] - keys[b]);
}

/** `enclose(steps, buffer)` gives the commands to run. */
const ourGathers = (count, length, enclose) =>
  withKernelgraph(async ({ gpu, buffer, replay }) => {
    const gather = await gpu.kernel(GATHER);
    const indices = buffer(randomPermutation(length));
    const values = buffer(randomFloats(length, 5));
    const step = (source, next) => gather({ indices, source, next }, { range: length });
    return replay(enclose(pingPong(count, values, buffer('f32', length), step), buffer), values);
  });

const carefulGathers = (count, length, body, flags = {}) =>
  byHand(async (webgpu) => {
    const gather = await webgpu.kernel({
      reads: { indices: 'u32', source: 'f32', ...flags },
      writes: { next: 'f32' },
      range: [length],
      body,
    });
    const indices = webgpu.buffer(randomPermutation(length));
    const values = webgpu.buffer(randomFloats(length, 5));
    const flag = webgpu.buffer(1);
    const step = (source, next) => gather({ indices, source, next, flag });
    return webgpu.replay(pingPong(count, values, webgpu.buffer(length), step), values);
  });

export function unfusableRows({ smoke }) {
  const [count, length] = smoke ? [10, 512] : [1000, 65536];
  const work = `${grouped(count)} dependent gathers through an index buffer, on ${grouped(length)} f32`;
  const targets = [withinTimeOf('careful', 1.1)];
  return [
    {
      name: 'unfusable',
      work,
      contenders: {
        kernelgraph: ourGathers(count, length, (steps) => steps),
        careful: carefulGathers(count, length, 'next[i] = source[indices[i]];'),
      },
      targets,
    },
    {
      name: 'skipped',
      work: `${work}, all skipped by a flag; by hand, empty kernels with the same grid and bindings`,
      contenders: {
        kernelgraph: ourGathers(count, length, (steps, buffer) => [when(buffer('u32', 1), steps)]),
        careful: carefulGathers(count, length, '_ = &indices; _ = &source; _ = &next;'),
        'careful, with a flag': carefulGathers(
          count,
          length,
          'if (flag[0] != 0) { next[i] = source[indices[i]]; }',
          { flag: 'u32' },
        ),
      },
      targets,
    },
  ];
}
