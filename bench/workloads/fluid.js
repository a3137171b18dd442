// One frame of stable fluids, with the edges clamped.
import { fill } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { portedKernels } from '../contenders/port.js';
import { byHand } from '../contenders/webgpu.js';
import { randomFloats } from '../harness/data.js';
import { fasterThan } from '../harness/targets.js';
import { kernelsOver, pingPong } from '../shared/kernels.js';

const STRENGTH = 2;
const SWEEPS = 40;

const PRESSURE_AROUND = `
  let left = pressure[clamp(p - vec2i(1, 0), vec2i(0), n - 1)];
  let right = pressure[clamp(p + vec2i(1, 0), vec2i(0), n - 1)];
  let up = pressure[clamp(p - vec2i(0, 1), vec2i(0), n - 1)];
  let down = pressure[clamp(p + vec2i(0, 1), vec2i(0), n - 1)];`;

const KERNELS = {
  force: `
    @kernel fn force(@index p: vec2i, @range n: vec2i, strength: f32, velocity: array<vec2f>) {
      let offset = vec2f(p) / vec2f(n) - 0.5;
      velocity[p] += strength * exp(-100.0 * dot(offset, offset)) * vec2f(1.0, 0.5);
    }`,
  advect: `
    @kernel fn advect(@index p: vec2i, @range n: vec2i, velocity: array<vec2f>, moved: array<vec2f>) {
      let origin = clamp(vec2f(p) - velocity[p], vec2f(0.0), vec2f(n - 1));
      let low = vec2i(origin);
      let high = min(low + 1, n - 1);
      let t = fract(origin);
      let above = mix(velocity[low], velocity[vec2i(high.x, low.y)], t.x);
      let below = mix(velocity[vec2i(low.x, high.y)], velocity[high], t.x);
      moved[p] = 0.99 * mix(above, below, t.y);
    }`,
  diverge: `
    @kernel fn diverge(@index p: vec2i, @range n: vec2i, moved: array<vec2f>, divergence: array<f32>) {
      let left = moved[vec2i(max(p.x - 1, 0), p.y)];
      let right = moved[vec2i(min(p.x + 1, n.x - 1), p.y)];
      let up = moved[vec2i(p.x, max(p.y - 1, 0))];
      let down = moved[vec2i(p.x, min(p.y + 1, n.y - 1))];
      divergence[p] = 0.5 * (right.x - left.x + down.y - up.y);
    }`,
  relax: `
    @kernel fn relax(
      @index p: vec2i, @range n: vec2i, divergence: array<f32>, pressure: array<f32>, next: array<f32>,
    ) {
      ${PRESSURE_AROUND}
      next[p] = 0.25 * (left + right + up + down - divergence[p]);
    }`,
  project: `
    @kernel fn project(
      @index p: vec2i, @range n: vec2i, moved: array<vec2f>, pressure: array<f32>, velocity: array<vec2f>,
    ) {
      ${PRESSURE_AROUND}
      velocity[p] = moved[p] - 0.5 * vec2f(right - left, down - up);
    }`,
};

const frame = (kernels, { strength, velocity, moved, divergence, pressure, spare }) => [
  kernels.force({ strength, velocity }),
  kernels.advect({ velocity, moved }),
  kernels.diverge({ moved, divergence }),
  kernels.clear(pressure),
  ...pingPong(SWEEPS, pressure, spare, (pressure, next) => kernels.relax({ divergence, pressure, next })),
  kernels.project({ moved, pressure, velocity }),
];

export function fluidRows({ smoke }) {
  const side = smoke ? 40 : 512;
  const [shape, cells] = [[side, side], side * side];
  const start = () => randomFloats(2 * cells, 8).map((value) => value - 0.5);
  const row = {
    name: 'fluid',
    work: `a frame of ${side}² stable fluids: force, advect, divergence, ${SWEEPS} sweeps, project`,
    tolerance: { relative: 1e-3 },
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, replay }) => {
        const kernels = { ...(await kernelsOver(gpu, shape, KERNELS)), clear: (field) => fill(field, 0) };
        const state = {
          strength: gpu.param(STRENGTH),
          velocity: buffer(start(), { type: 'vec2f', shape }),
          moved: buffer('vec2f', shape),
          divergence: buffer('f32', shape),
          pressure: buffer('f32', shape),
          spare: buffer('f32', shape),
        };
        return replay(frame(kernels, state), state.velocity);
      }),
      careful: byHand(async (webgpu) => {
        // A kernel, because `clearBuffer` would split the pass.
        const clear = await webgpu.kernel({
          writes: { field: 'f32' },
          range: [cells],
          body: 'field[i] = 0.0;',
        });
        const kernels = {
          ...(await portedKernels(webgpu, shape, KERNELS)),
          clear: (field) => clear({ field }),
        };
        const state = {
          strength: webgpu.uniforms([STRENGTH]).bindings[0],
          velocity: webgpu.buffer(start()),
          moved: webgpu.buffer(2 * cells),
          divergence: webgpu.buffer(cells),
          pressure: webgpu.buffer(cells),
          spare: webgpu.buffer(cells),
        };
        return webgpu.replay(frame(kernels, state), state.velocity);
      }),
    },
    targets: [fasterThan('careful', 2)],
  };
  return [row];
}
