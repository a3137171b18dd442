import { withKernelgraph } from '../contenders/kernelgraph.js';
import { byHand } from '../contenders/webgpu.js';
import { grouped, joined, randomFloats } from '../harness/data.js';
import { fasterThan } from '../harness/targets.js';
import { pingPong } from '../shared/kernels.js';

const SWEEP = `
  @kernel fn sweep(@index p: vec2i, @range n: vec2i, u: array<f32>, next: array<f32>) {
    if (p.x == 0 || p.y == 0 || p.x == n.x - 1 || p.y == n.y - 1) {
      next[p] = u[p];
      return;
    }
    next[p] = 0.25 * (u[p - vec2i(1, 0)] + u[p + vec2i(1, 0)] + u[p - vec2i(0, 1)] + u[p + vec2i(0, 1)]);
  }`;

// A pipeline is gpu.js's fastest way. Each call uploads its input and reads its output.
async function gpuJsJacobi(start, side, sweeps, defer) {
  const { GPU, input } = (await import('gpu.js')).default;
  const gpu = new GPU({ mode: 'webgpu' });
  defer(() => gpu.destroy());
  const sweep = gpu.createKernel(
    function (u) {
      const x = this.thread.x;
      const y = this.thread.y;
      if (x === 0 || y === 0 || x === this.constants.last || y === this.constants.last) return u[y][x];
      return 0.25 * (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x]);
    },
    { constants: { last: side - 1 }, output: [side, side] },
  );
  const solve = gpu.createPipeline((u) => {
    for (let count = 0; count < sweeps; count++) u = sweep(u);
    return u;
  });
  let rows;
  return {
    async run() {
      rows = await solve(input(start, [side, side]));
      if (solve.fallbackReason) throw new Error(`gpu.js left its fast path: ${solve.fallbackReason}`);
    },
    finish() {},
    result: () => joined(rows),
  };
}

function jacobiRow(name, side, sweeps, withPeer) {
  const shape = [side, side];
  const start = () => randomFloats(side * side, 6);
  return {
    name,
    work: `${grouped(sweeps)} five-point sweeps between two buffers of ${side}²`,
    tolerance: { relative: 1e-5 },
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, replay }) => {
        const sweep = await gpu.kernel(SWEEP);
        const field = buffer(start(), { shape });
        const step = (u, next) => sweep({ u, next }, { range: shape });
        return replay(pingPong(sweeps, field, buffer('f32', shape), step), field);
      }),
      careful: byHand(async (webgpu) => {
        const sweep = await webgpu.kernel({
          reads: { u: 'f32' },
          writes: { next: 'f32' },
          range: shape,
          body: `
            if (p.x == 0 || p.y == 0 || p.x == ${side - 1} || p.y == ${side - 1}) {
              next[i] = u[i];
              return;
            }
            next[i] = 0.25 * (u[i - 1] + u[i + 1] + u[i - ${side}] + u[i + ${side}]);`,
        });
        const field = webgpu.buffer(start());
        const step = (u, next) => sweep({ u, next });
        return webgpu.replay(pingPong(sweeps, field, webgpu.buffer(side * side), step), field);
      }),
    },
    peers: withPeer && { 'gpu.js': (defer) => gpuJsJacobi(start(), side, sweeps, defer) },
    targets: [fasterThan('careful', 2), fasterThan('gpu.js', 6)],
  };
}

export function jacobiRows({ smoke }) {
  const [small, large, sweeps] = smoke ? [32, 70, 10] : [256, 2048, 1000];
  return [jacobiRow('jacobi-256', small, sweeps, true), jacobiRow('jacobi-2048', large, sweeps, false)];
}
