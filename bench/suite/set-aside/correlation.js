// After PolyBench's correlation.
import { floats, sumOf, tabulate } from '../arrays.js';

const DESCRIBE = `
  @kernel fn describe(@index j: i32, data: array<f32>, mean: array<f32>, deviation: array<f32>) {
    let n = i32(shape(&data).y);
    var sum = 0.0;
    for (var i = 0; i < n; i++) {
      sum += data[vec2i(j, i)];
    }
    let average = sum / f32(n);
    var squares = 0.0;
    for (var i = 0; i < n; i++) {
      let gap = data[vec2i(j, i)] - average;
      squares += gap * gap;
    }
    let spread = sqrt(squares / f32(n));
    mean[j] = average;
    deviation[j] = select(spread, 1.0, spread <= 0.1);
  }`;

const STANDARDIZE = `
  @kernel fn standardize(@index p: vec2i, @range size: vec2i, data: array<f32>, mean: array<f32>,
                         deviation: array<f32>, scores: array<f32>) {
    scores[p] = (data[p] - mean[p.x]) / (sqrt(f32(size.y)) * deviation[p.x]);
  }`;

const CORRELATE = `
  @kernel fn correlate(@index p: vec2i, scores: array<f32>, corr: array<f32>) {
    if (p.x == p.y) {
      corr[p] = 1.0;
    } else {
      var sum = 0.0;
      for (var k = 0; k < i32(shape(&scores).y); k++) {
        sum += scores[vec2i(p.y, k)] * scores[vec2i(p.x, k)];
      }
      corr[p] = sum;
    }
  }`;

export const correlation = {
  name: 'correlation',
  sizes: { full: { n: 1319, m: 1093 }, smoke: { n: 43, m: 37 } },
  work: ({ n, m }) => `the correlations of ${m} variables over ${n} samples`,
  inputs: ({ n, m }) => ({ data: floats([m, n], 1, 0, 2) }),

  async build({ kernel, buffer, temp }, { n, m }, inputs) {
    const [describe, standardize, correlate] = await Promise.all(
      [DESCRIBE, STANDARDIZE, CORRELATE].map(kernel),
    );
    const data = buffer(inputs.data, { shape: [m, n] });
    const moments = { mean: temp('f32', m), deviation: temp('f32', m) };
    const scores = temp('f32', [m, n]);
    const corr = buffer('f32', [m, m]);
    const commands = [
      describe({ data, ...moments }, { range: m }),
      standardize({ data, ...moments, scores }, { range: data }),
      correlate({ scores, corr }, { range: corr }),
    ];
    return { commands, outputs: { corr } };
  },

  onCpu({ n, m }, { data }) {
    const mean = tabulate(m, (j) => sumOf(n, (k) => data[k * m + j]) / n);
    const comoment = (i, j) => sumOf(n, (k) => (data[k * m + i] - mean[i]) * (data[k * m + j] - mean[j]));
    return { corr: tabulate([m, m], (j, i) => comoment(i, j) / Math.sqrt(comoment(i, i) * comoment(j, j))) };
  },
};
