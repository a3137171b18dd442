// After PolyBench's doitgen: a change of basis along one axis of a tensor.
import { floats, productOf } from '../arrays.js';

const TRANSFORM = `
  @kernel fn transform(@index p: vec3u, @range size: vec3u, a: array<f32>, c4: array<f32>, result: array<f32>) {
    var sum = 0.0;
    for (var s = 0u; s < size.x; s++) {
      sum += a[vec3u(s, p.y, p.z)] * c4[vec2u(p.x, s)];
    }
    result[p] = sum;
  }`;

export const doitgen = {
  name: 'doitgen',
  sizes: { full: { np: 251, nq: 139, nr: 149 }, smoke: { np: 37, nq: 7, nr: 5 } },
  work: ({ np, nq, nr }) => `a tensor of ${nr} × ${nq} × ${np} times a matrix along its last axis`,
  inputs: ({ np, nq, nr }) => ({ a: floats([np, nq, nr], 1), c4: floats([np, np], 2) }),

  async build({ kernel, buffer }, { np, nq, nr }, inputs) {
    const transform = await kernel(TRANSFORM);
    const a = buffer(inputs.a, { shape: [np, nq, nr] });
    const c4 = buffer(inputs.c4, { shape: [np, np] });
    const result = buffer('f32', [np, nq, nr]);
    return { commands: [transform({ a, c4, result }, { range: result })], outputs: { result } };
  },

  onCpu: ({ np, nq, nr }, { a, c4 }) => ({ result: productOf(a, c4, [np, nq * nr], np) }),
};
