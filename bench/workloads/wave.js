// The 2-D wave equation by leapfrog steps, with three buffers that take turns and a fixed rim.
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { portedKernels } from '../contenders/port.js';
import { byHand } from '../contenders/webgpu.js';
import { grid, times } from '../harness/data.js';
import { fasterThan } from '../harness/targets.js';
import { kernelsOver } from '../shared/kernels.js';

const COURANT_SQUARED = 0.2;

const KERNELS = {
  advance: `
    const DAMPING = 0.9995;

    @kernel fn advance(
      @index p: vec2i, @range n: vec2i, c2: f32, previous: array<f32>, current: array<f32>, next: array<f32>,
    ) {
      if (p.x > 0 && p.y > 0 && p.x < n.x - 1 && p.y < n.y - 1) {
        let here = current[p];
        let around = current[vec2i(p.x - 1, p.y)] + current[vec2i(p.x + 1, p.y)]
          + current[vec2i(p.x, p.y - 1)] + current[vec2i(p.x, p.y + 1)];
        next[p] = DAMPING * (2.0 * here - previous[p] + c2 * (around - 4.0 * here));
      }
    }`,
};

/** A multiple of three steps leaves the latest field in `fields[1]`, where it began. */
const simulation = ({ advance }, steps, c2, fields) => [
  times(steps, (step) => {
    const [previous, current, next] = times(3, (age) => fields[(step + age) % 3]);
    return advance({ c2, previous, current, next });
  }),
  fields[1],
];

export function waveRows({ smoke }) {
  const [side, steps] = smoke ? [50, 12] : [512, 300];
  const shape = [side, side];
  const bump = () =>
    grid(Float32Array, shape, (x, y) => Math.exp(-400 * ((x / side - 0.4) ** 2 + (y / side - 0.55) ** 2)));
  const row = {
    name: 'wave',
    work: `${steps} steps of the wave equation on ${side}², with three rotating buffers`,
    tolerance: { relative: 5e-3 },
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, replay }) => {
        const fields = [buffer(bump(), { shape }), buffer(bump(), { shape }), buffer('f32', shape)];
        return replay(...simulation(await kernelsOver(gpu, shape, KERNELS), steps, COURANT_SQUARED, fields));
      }),
      careful: byHand(async (webgpu) => {
        const fields = [webgpu.buffer(bump()), webgpu.buffer(bump()), webgpu.buffer(side * side)];
        const [c2] = webgpu.uniforms([COURANT_SQUARED]).bindings;
        return webgpu.replay(...simulation(await portedKernels(webgpu, shape, KERNELS), steps, c2, fields));
      }),
    },
    targets: [fasterThan('careful', 2)],
  };
  return [row];
}
