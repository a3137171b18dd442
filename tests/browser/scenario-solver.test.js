import { expect } from 'chai';
import { copy, fill, loop } from 'kernelgraph';
import { sum, tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { compile, itInEveryMode } from './support/graphs.js';
import { countCalls } from './support/intercept.js';
import { buffer, gpu, kernel, word } from './support/runtime.js';

// A Poisson problem with a shifted diagonal, so that it converges in a few iterations.
const [SIDE, DIAGONAL, SQUARED_TOLERANCE, MAX] = [40, 6, 1e-6, 24];

const SOURCES = [
  `@kernel fn apply(@index p: vec2i, d: array<f32>, q: array<f32>) {
    q[p] = ${DIAGONAL} * d[p] - d[p - vec2i(1, 0)] - d[p + vec2i(1, 0)] - d[p - vec2i(0, 1)] - d[p + vec2i(0, 1)];
  }`,
  `@kernel fn product(@index p: vec2i, u: array<f32>, v: array<f32>, @reduce(add) total: f32) {
    combine(total, u[p] * v[p]);
  }`,
  `@kernel fn advance(@index p: vec2i, rr: f32, dq: f32, d: array<f32>, q: array<f32>, x: array<f32>, r: array<f32>) {
    x[p] += rr / dq * d[p];
    r[p] -= rr / dq * q[p];
  }`,
  `@kernel fn turn(@index p: vec2i, latest: f32, rr: f32, r: array<f32>, d: array<f32>) {
    d[p] = r[p] + latest / rr * d[p];
  }`,
  `@kernel fn judge(rr: f32, going: array<u32>) { going[0] = u32(rr > ${SQUARED_TOLERANCE}); }`,
];

function solveOnCpu(b) {
  const dot = (u, v) => sum(u.map((value, i) => value * v[i]));
  const plus = (u, scale, v) => u.map((value, i) => value + scale * v[i]);
  const beside = (d, i) => (i % SIDE > 0 ? d[i - 1] : 0) + ((i + 1) % SIDE > 0 ? d[i + 1] : 0);
  let [x, r, d, iterations] = [b.map(() => 0), b, b, 0];
  for (; dot(r, r) > SQUARED_TOLERANCE; iterations++) {
    const q = d.map((value, i) => DIAGONAL * value - beside(d, i) - (d[i - SIDE] ?? 0) - (d[i + SIDE] ?? 0));
    const rr = dot(r, r);
    const alpha = rr / dot(d, q);
    [x, r] = [plus(x, alpha, d), plus(r, -alpha, q)];
    d = plus(r, dot(r, r) / rr, d);
  }
  return { x, iterations };
}

describe('conjugate gradients', () => {
  itInEveryMode('stop at a tolerance inside one submit, as a CPU solver does', async (optimize) => {
    const [apply, product, advance, turn, judge] = await Promise.all(SOURCES.map(kernel));
    const rightSide = tabulate(Array, SIDE * SIDE, (i) => Math.sin(i * i));
    const grid = { range: [SIDE, SIDE] };
    const [b, x, count] = [
      buffer(Float32Array.from(rightSide), { shape: grid.range }),
      buffer('f32', grid.range),
      word(0),
    ];
    const executable = await compile((graph) => {
      const [r, d, q] = tabulate(Array, 3, () => graph.temp('f32', grid.range));
      const [rr, latest, dq] = tabulate(Array, 3, () => graph.temp('f32', 1));
      const going = graph.temp('u32', 1);
      const iteration = [
        apply({ d, q }, grid),
        product({ u: d, v: q, total: dq }, grid),
        advance({ rr, dq, d, q, x, r }, grid),
        product({ u: r, v: r, total: latest }, grid),
        turn({ latest, rr, r, d }, grid),
        copy(latest, rr),
        judge({ rr, going }),
      ];
      const start = [
        fill(x, 0),
        copy(b, r),
        copy(b, d),
        product({ u: r, v: r, total: rr }, grid),
        judge({ rr, going }),
      ];
      return [...start, loop({ while: going, max: MAX, count }, iteration)];
    }, optimize);

    const submits = await countCalls(GPUQueue.prototype, ['submit'], () => {
      gpu.submit(executable);
      gpu.flush();
    });

    const expected = solveOnCpu(rightSide);
    expect(expected.iterations).to.be.within(5, MAX - 5);
    expect(submits).to.equal(1);
    await expectContents([count, [expected.iterations]], [x, expected.x, 1e-5]);
  });
});
