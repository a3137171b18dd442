// Gradient descent on a classifier with one hidden layer. A layer's weights have a row for each of its inputs.
import { mapValues, times } from '../../harness/data.js';
import { floats, integers, iterate, productOf, sumOf, tabulate } from '../arrays.js';

const RATE = 0.5;

const layer = (activation) => `
  @kernel fn layer(@index p: vec2u, x: array<f32>, w: array<f32>, bias: array<f32>, y: array<f32>) {
    var sum = bias[p.x];
    for (var k = 0u; k < shape(&x).x; k++) {
      sum += x[vec2u(k, p.y)] * w[vec2u(p.x, k)];
    }
    y[p] = ${activation};
  }`;

// The cross-entropy of each sample's softmax, and its gradient.
const JUDGE = `
  @kernel fn judge(@index row: u32, @range batch: u32, scores: array<f32>, labels: array<u32>,
                   losses: array<f32>, dy: array<f32>) {
    let classes = shape(&scores).x;
    var largest = scores[vec2u(0, row)];
    for (var c = 1u; c < classes; c++) {
      largest = max(largest, scores[vec2u(c, row)]);
    }
    var total = 0.0;
    for (var c = 0u; c < classes; c++) {
      total += exp(scores[vec2u(c, row)] - largest);
    }
    for (var c = 0u; c < classes; c++) {
      dy[vec2u(c, row)] = (exp(scores[vec2u(c, row)] - largest) / total - f32(c == labels[row])) / f32(batch);
    }
    losses[row] = (log(total) + largest - scores[vec2u(labels[row], row)]) / f32(batch);
  }`;

const BACKWARD = `
  @kernel fn backward(@index p: vec2u, dy: array<f32>, w: array<f32>, x: array<f32>, dx: array<f32>) {
    var sum = 0.0;
    for (var k = 0u; k < shape(&dy).x; k++) {
      sum += dy[vec2u(k, p.y)] * w[vec2u(k, p.x)];
    }
    dx[p] = sum * (1 - x[p] * x[p]);
  }`;

const STEP_WEIGHTS = `
  @kernel fn step_weights(@index p: vec2u, batch: u32, rate: f32, x: array<f32>, dy: array<f32>, w: array<f32>) {
    var gradient = 0.0;
    for (var row = 0u; row < batch; row++) {
      gradient += x[vec2u(p.y, row)] * dy[vec2u(p.x, row)];
    }
    w[p] -= rate * gradient;
  }`;

const STEP_BIAS = `
  @kernel fn step_bias(@index j: u32, batch: u32, rate: f32, dy: array<f32>, bias: array<f32>) {
    var gradient = 0.0;
    for (var row = 0u; row < batch; row++) {
      gradient += dy[vec2u(j, row)];
    }
    bias[j] -= rate * gradient;
  }`;

const transposed = (a, [width, height]) => tabulate([height, width], (y, x) => a[y * width + x]);

export const training = {
  name: 'training',
  // WGSL promises little of `tanh`.
  tolerance: 1e-3,
  sizes: {
    full: { batch: 500, features: 784, hidden: 200, classes: 10, steps: 10 },
    smoke: { batch: 21, features: 19, hidden: 13, classes: 3, steps: 2 },
  },
  work: ({ batch, features, hidden, classes, steps }) =>
    `${steps} steps of training a ${features}-${hidden}-${classes} network on ${batch} samples`,
  inputs: ({ batch, features, hidden, classes }) => ({
    x: floats([features, batch], 1),
    labels: integers(batch, 2, classes),
    w1: floats([hidden, features], 3, -0.05, 0.05),
    w2: floats([classes, hidden], 4, -0.1, 0.1),
  }),

  async build({ kernel, buffer, temp, reduce }, { batch, features, hidden, classes, steps }, inputs) {
    const sources = [layer('tanh(sum)'), layer('sum'), JUDGE, BACKWARD, STEP_WEIGHTS, STEP_BIAS];
    const [hiddenLayer, lastLayer, judge, backward, stepWeights, stepBias] = await Promise.all(
      sources.map(kernel),
    );
    const x = buffer(inputs.x, { shape: [features, batch] });
    const labels = buffer(inputs.labels);
    const w1 = buffer(inputs.w1, { shape: [hidden, features] });
    const w2 = buffer(inputs.w2, { shape: [classes, hidden] });
    const b1 = buffer('f32', hidden);
    const b2 = buffer('f32', classes);
    const loss = buffer('f32', 1);
    const [h, dh] = times(2, () => temp('f32', [hidden, batch]));
    const [scores, dy] = times(2, () => temp('f32', [classes, batch]));
    const losses = temp('f32', batch);
    const descent = { batch, rate: RATE };
    const step = [
      hiddenLayer({ x, w: w1, bias: b1, y: h }, { range: h }),
      lastLayer({ x: h, w: w2, bias: b2, y: scores }, { range: scores }),
      judge({ scores, labels, losses, dy }, { range: batch }),
      reduce('add', losses, loss),
      backward({ dy, w: w2, x: h, dx: dh }, { range: dh }),
      stepWeights({ ...descent, x: h, dy, w: w2 }, { range: w2 }),
      stepBias({ ...descent, dy, bias: b2 }, { range: b2 }),
      stepWeights({ ...descent, x, dy: dh, w: w1 }, { range: w1 }),
      stepBias({ ...descent, dy: dh, bias: b1 }, { range: b1 }),
    ];
    return { commands: times(steps, () => step), outputs: { w1, b1, w2, b2, loss } };
  },

  onCpu({ batch, features, hidden, classes, steps }, { x, labels, w1, w2 }) {
    const dense = (input, w, bias) =>
      productOf(input, w, [bias.length, batch], w.length / bias.length).map(
        (sum, i) => sum + bias[i % bias.length],
      );
    const columnSums = (dy, width) => tabulate(width, (j) => sumOf(batch, (row) => dy[row * width + j]));
    function step(net) {
      const h = dense(x, net.w1, net.b1).map(Math.tanh);
      const odds = dense(h, net.w2, net.b2).map(Math.exp);
      const chance = (c, row) => odds[row * classes + c] / sumOf(classes, (k) => odds[row * classes + k]);
      const dy = tabulate([classes, batch], (c, row) => (chance(c, row) - Number(c === labels[row])) / batch);
      const pulledBack = productOf(dy, transposed(net.w2, [classes, hidden]), [hidden, batch], classes);
      const dh = pulledBack.map((sum, i) => sum * (1 - h[i] ** 2));
      const gradients = {
        w1: productOf(transposed(x, [features, batch]), dh, [hidden, features], batch),
        b1: columnSums(dh, hidden),
        w2: productOf(transposed(h, [hidden, batch]), dy, [classes, hidden], batch),
        b2: columnSums(dy, classes),
      };
      const descended = mapValues(gradients, (gradient, name) =>
        gradient.map((slope, i) => net[name][i] - RATE * slope),
      );
      return { ...descended, loss: [sumOf(batch, (row) => -Math.log(chance(labels[row], row))) / batch] };
    }
    return iterate(steps, { w1, w2, b1: new Float64Array(hidden), b2: new Float64Array(classes) }, step);
  },
};
