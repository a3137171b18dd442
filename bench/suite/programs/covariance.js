// After PolyBench's covariance.
import { floats, sumOf, tabulate } from '../arrays.js';

const MEAN = `
  @kernel fn find_mean(@index j: u32, n: u32, m: u32, data: array<f32>, mean: array<f32>) {
    var sum = 0.0;
    for (var i = 0u; i < n; i++) {
      sum += data[i * m + j];
    }
    mean[j] = sum / f32(n);
  }`;

const CENTRE = `
  @kernel fn centre(@index p: vec2u, m: u32, data: array<f32>, mean: array<f32>, centred: array<f32>) {
    centred[p.y * m + p.x] = data[p.y * m + p.x] - mean[p.x];
  }`;

const COVARY = `
  @kernel fn covary(@index p: vec2u, n: u32, m: u32, centred: array<f32>, cov: array<f32>) {
    let i = p.y;
    let j = p.x;
    if (j < i) { return; }
    var sum = 0.0;
    for (var k = 0u; k < n; k++) {
      sum += centred[k * m + i] * centred[k * m + j];
    }
    cov[i * m + j] = sum / f32(n - 1);
    cov[j * m + i] = sum / f32(n - 1);
  }`;

export const covariance = {
  name: 'covariance',
  sizes: { full: { n: 1400, m: 1200 }, smoke: { n: 45, m: 35 } },
  work: ({ n, m }) => `the covariance of ${m} variables over ${n} samples`,
  inputs: ({ n, m }) => ({ data: floats([m, n], 1, 0, 1) }),

  async build({ kernel, buffer, temp }, { n, m }, inputs) {
    const [findMean, centre, covary] = await Promise.all([MEAN, CENTRE, COVARY].map(kernel));
    const data = buffer(inputs.data);
    const mean = temp('f32', m);
    const centred = temp('f32', n * m);
    const cov = buffer('f32', m * m);
    const commands = [
      findMean({ n, m, data, mean }, { range: m }),
      centre({ m, data, mean, centred }, { range: [m, n] }),
      covary({ n, m, centred, cov }, { range: [m, m] }),
    ];
    return { commands, outputs: { cov } };
  },

  onCpu({ n, m }, { data }) {
    const mean = tabulate(m, (j) => sumOf(n, (k) => data[k * m + j]) / n);
    const deviation = (k, j) => data[k * m + j] - mean[j];
    return { cov: tabulate([m, m], (j, i) => sumOf(n, (k) => deviation(k, i) * deviation(k, j)) / (n - 1)) };
  },
};
