// After Rodinia's backprop: one sample trains a wide network with one output. A layer's last row of weights is its bias.
import { grouped, mapValues } from '../../harness/data.js';
import { floats, productOf, tabulate } from '../arrays.js';

const [RATE, MOMENTUM, WANTED] = [0.3, 0.3, 0.1];

const FORWARD = `
  fn squash(x: f32) -> f32 { return 1.0 / (1.0 + exp(-x)); }

  @kernel fn forward(@index j: u32, below: array<f32>, weights: array<f32>, above: array<f32>) {
    let count = arrayLength(&below);
    var sum = weights[vec2u(j, count)];
    for (var k = 0u; k < count; k++) {
      sum += weights[vec2u(j, k)] * below[k];
    }
    above[j] = squash(sum);
  }`;

const OUTPUT_ERROR = `
  @kernel fn output_error(@index j: u32, wanted: f32, output: array<f32>, errors: array<f32>) {
    errors[j] = output[j] * (1.0 - output[j]) * (wanted - output[j]);
  }`;

const HIDDEN_ERROR = `
  @kernel fn hidden_error(@index j: u32, hidden: array<f32>, weights: array<f32>, later: array<f32>, errors: array<f32>) {
    var sum = 0.0;
    for (var k = 0u; k < arrayLength(&later); k++) {
      sum += later[k] * weights[vec2u(k, j)];
    }
    errors[j] = hidden[j] * (1.0 - hidden[j]) * sum;
  }`;

const ADJUST = `
  @kernel fn adjust(@index p: vec2u, rate: f32, momentum: f32, below: array<f32>, errors: array<f32>,
                    changes: array<f32>, weights: array<f32>) {
    var signal = 1.0;
    if (p.y < arrayLength(&below)) { signal = below[p.y]; }
    let change = rate * errors[p.x] * signal + momentum * changes[p];
    weights[p] += change;
    changes[p] = change;
  }`;

export const backprop = {
  name: 'backprop',
  sizes: { full: { width: 20_011, units: 17 }, smoke: { width: 131, units: 5 } },
  work: ({ width, units }) =>
    `a step of back-propagation through ${grouped(width)} inputs and ${units} hidden units`,

  // Small weights keep the hidden units from saturating.
  inputs: ({ width, units }) => ({
    sample: floats(width, 1, 0, 1),
    first: floats([units, width + 1], 2, -(width ** -0.5), width ** -0.5),
    second: floats(units + 1, 3),
  }),

  async build({ kernel, buffer, temp }, { width, units }, inputs) {
    const sources = [FORWARD, OUTPUT_ERROR, HIDDEN_ERROR, ADJUST];
    const [forward, outputError, hiddenError, adjust] = await Promise.all(sources.map(kernel));
    const layerOf = (weights, below, shape) => ({
      below,
      weights: buffer(weights, { shape }),
      changes: buffer('f32', shape),
      errors: temp('f32', shape[0]),
    });
    const hidden = temp('f32', units);
    const output = temp('f32', 1);
    const first = layerOf(inputs.first, buffer(inputs.sample), [units, width + 1]);
    const second = layerOf(inputs.second, hidden, [1, units + 1]);
    const commands = [
      forward({ below: first.below, weights: first.weights, above: hidden }, { range: units }),
      forward({ below: hidden, weights: second.weights, above: output }, { range: 1 }),
      outputError({ wanted: WANTED, output, errors: second.errors }, { range: 1 }),
      hiddenError(
        { hidden, weights: second.weights, later: second.errors, errors: first.errors },
        { range: units },
      ),
      [second, first].map((layer) =>
        adjust({ rate: RATE, momentum: MOMENTUM, ...layer }, { range: layer.weights }),
      ),
    ];
    return { commands, outputs: mapValues({ first, second }, ({ weights }) => weights) };
  },

  onCpu({ width, units }, { sample, first, second }) {
    const squash = (x) => 1 / (1 + Math.exp(-x));
    const below = [...sample, 1];
    const hidden = [...productOf(below, first, [units, 1], width + 1).map(squash), 1];
    const [output] = productOf(hidden, second, [1, 1], units + 1).map(squash);
    const error = output * (1 - output) * (WANTED - output);
    const hiddenError = (j) => hidden[j] * (1 - hidden[j]) * second[j] * error;
    return {
      first: tabulate([units, width + 1], (j, k) => first[k * units + j] + RATE * hiddenError(j) * below[k]),
      second: tabulate(units + 1, (k) => second[k] + RATE * error * hidden[k]),
    };
  },
};
