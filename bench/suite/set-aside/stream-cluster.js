// After Rodinia's streamcluster: what a clustering would gain by opening a new centre at each of some candidates.
// The first points are the centres, and the next ones the candidates.
import { grouped, times } from '../../harness/data.js';
import { floats, integers, sumOf, tabulate } from '../arrays.js';

const PRICE = `
  fn squared_distance(coordinates: array<f32>, a: u32, b: u32) -> f32 {
    var sum = 0.0;
    for (var d = 0u; d < shape(&coordinates).y; d++) {
      let gap = coordinates[vec2u(a, d)] - coordinates[vec2u(b, d)];
      sum += gap * gap;
    }
    return sum;
  }

  @kernel fn price(@index i: u32, candidate: u32, coordinates: array<f32>, weights: array<f32>, owners: array<u32>,
                   savings: array<f32>) {
    let now = squared_distance(coordinates, i, owners[i]);
    savings[i] = weights[i] * (now - squared_distance(coordinates, i, candidate));
  }`;

// Points that save by moving do so. A centre closes if its upkeep is more than it costs to move the others too.
const TALLY = `
  @kernel fn tally(@index centre: u32, upkeep: f32, owners: array<u32>, savings: array<f32>, shares: array<f32>) {
    var moving = 0.0;
    var closing = upkeep;
    for (var i = 0u; i < arrayLength(&owners); i++) {
      if (owners[i] != centre) { continue; }
      if (savings[i] > 0.0) {
        moving += savings[i];
      } else {
        closing += savings[i];
      }
    }
    shares[centre] = moving + max(closing, 0.0);
  }`;

const TOTAL = `
  @kernel fn total(trial: u32, upkeep: f32, shares: array<f32>, gains: array<f32>) {
    gains[trial] = -upkeep;
    for (var centre = 0u; centre < arrayLength(&shares); centre++) {
      gains[trial] += shares[centre];
    }
  }`;

// About what it costs to empty a centre, so that some close and some do not.
const upkeepOf = ({ count, dimensions, centres }) => (0.15 * Math.sqrt(dimensions) * count) / centres;

export const streamCluster = {
  name: 'stream-cluster',
  sizes: {
    full: { count: 8191, dimensions: 251, centres: 19, trials: 3 },
    smoke: { count: 149, dimensions: 11, centres: 5, trials: 3 },
  },
  work: ({ count, dimensions, trials }) =>
    `the gains of ${trials} new centres among ${grouped(count)} points in ${dimensions} dimensions`,
  inputs: ({ count, dimensions, centres }) => ({
    coordinates: floats([count, dimensions], 1, 0, 1),
    weights: floats(count, 2, 1, 2),
    owners: integers(count, 3, centres).map((owner, point) => (point < centres ? point : owner)),
  }),

  async build({ kernel, buffer, temp }, sizes, inputs) {
    const { count, dimensions, centres, trials } = sizes;
    const [price, tally, total] = await Promise.all([PRICE, TALLY, TOTAL].map(kernel));
    const upkeep = upkeepOf(sizes);
    const coordinates = buffer(inputs.coordinates, { shape: [count, dimensions] });
    const weights = buffer(inputs.weights);
    const owners = buffer(inputs.owners);
    const savings = temp('f32', count);
    const shares = temp('f32', centres);
    const gains = buffer('f32', trials);
    const commands = times(trials, (trial) => [
      price({ candidate: centres + trial, coordinates, weights, owners, savings }, { range: count }),
      tally({ upkeep, owners, savings, shares }, { range: centres }),
      total({ trial, upkeep, shares, gains }),
    ]);
    return { commands, outputs: { gains } };
  },

  onCpu(sizes, { coordinates, weights, owners }) {
    const { count, dimensions, centres, trials } = sizes;
    const upkeep = upkeepOf(sizes);
    const cost = (i, centre) =>
      weights[i] *
      sumOf(dimensions, (d) => (coordinates[d * count + i] - coordinates[d * count + centre]) ** 2);
    function share(centre, candidate) {
      const savings = tabulate(count, (i) =>
        owners[i] === centre ? cost(i, centre) - cost(i, candidate) : 0,
      );
      const ifKept = sumOf(count, (i) => Math.max(savings[i], 0));
      const ifClosed = upkeep + sumOf(count, (i) => savings[i]);
      return Math.max(ifKept, ifClosed);
    }
    return {
      gains: tabulate(trials, (trial) => sumOf(centres, (centre) => share(centre, centres + trial)) - upkeep),
    };
  },
};
