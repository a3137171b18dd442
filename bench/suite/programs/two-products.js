// After PolyBench's 2mm.
import { floats, productOf } from '../arrays.js';

const [ALPHA, BETA] = [1.5, 1.2];

const FIRST = `
  @kernel fn first(@index p: vec2i, nj: i32, nk: i32, alpha: f32, a: array<f32>, b: array<f32>, ab: array<f32>) {
    var sum = 0.0;
    for (var k = 0; k < nk; k++) {
      sum += alpha * a[p.y * nk + k] * b[k * nj + p.x];
    }
    ab[p.y * nj + p.x] = sum;
  }`;

const SECOND = `
  @kernel fn second(@index p: vec2i, nj: i32, nl: i32, beta: f32,
                    ab: array<f32>, c: array<f32>, d: array<f32>, result: array<f32>) {
    let i = p.y;
    let l = p.x;
    var sum = beta * d[i * nl + l];
    for (var j = 0; j < nj; j += 1) {
      sum = sum + ab[i * nj + j] * c[j * nl + l];
    }
    result[i * nl + l] = sum;
  }`;

export const twoProducts = {
  name: '2mm',
  sizes: { full: { ni: 800, nj: 900, nk: 1100, nl: 1200 }, smoke: { ni: 18, nj: 35, nk: 41, nl: 23 } },
  work: ({ ni, nj, nk, nl }) => `αABC + βD, with sides of ${ni}, ${nk}, ${nj} and ${nl}`,
  inputs: ({ ni, nj, nk, nl }) => ({
    a: floats([nk, ni], 1),
    b: floats([nj, nk], 2),
    c: floats([nl, nj], 3),
    d: floats([nl, ni], 4),
  }),

  async build({ kernel, buffer, temp }, { ni, nj, nk, nl }, { a, b, c, d }) {
    const first = await kernel(FIRST);
    const second = await kernel(SECOND);
    const ab = temp('f32', ni * nj);
    const result = buffer('f32', ni * nl);
    const commands = [
      first({ nj, nk, alpha: ALPHA, a: buffer(a), b: buffer(b), ab }, { range: [nj, ni] }),
      second({ nj, nl, beta: BETA, ab, c: buffer(c), d: buffer(d), result }, { range: [nl, ni] }),
    ];
    return { commands, outputs: { result } };
  },

  onCpu({ ni, nj, nk, nl }, { a, b, c, d }) {
    const abc = productOf(productOf(a, b, [nj, ni], nk), c, [nl, ni], nj);
    return { result: abc.map((value, i) => ALPHA * value + BETA * d[i]) };
  },
};
