// After the assignment step of Rodinia's kmeans.
import { grouped } from '../../harness/data.js';
import { integers, sumOf, tabulate } from '../arrays.js';

const ASSIGN = `
  override FEATURES: i32;

  fn squared_distance(points: array<f32>, point: i32, centres: array<f32>, centre: i32) -> f32 {
    var sum = 0.0;
    for (var f = 0; f < FEATURES; f++) {
      let gap = points[point * FEATURES + f] - centres[centre * FEATURES + f];
      sum += gap * gap;
    }
    return sum;
  }

  @kernel fn assign(@index point: i32, clusters: i32, points: array<f32>, centres: array<f32>, membership: array<i32>) {
    var nearest = -1;
    var least = 1e30f;
    for (var centre = 0; centre < clusters; centre++) {
      let candidate = squared_distance(points, point, centres, centre);
      if (candidate < least) {
        least = candidate;
        nearest = centre;
      }
    }
    membership[point] = nearest;
  }`;

export const nearestCentre = {
  name: 'nearest-centre',
  tolerance: 0,
  sizes: {
    full: { count: 204_800, features: 34, clusters: 50 },
    smoke: { count: 131, features: 7, clusters: 9 },
  },
  work: ({ count, features, clusters }) =>
    `the nearest of ${clusters} centres to each of ${grouped(count)} points with ${features} features`,

  // Sums of small whole numbers are exact in any order, so near ties have one right answer.
  inputs: ({ count, features, clusters }) => ({
    points: Float32Array.from(integers([features, count], 1, 100)),
    centres: Float32Array.from(integers([features, clusters], 2, 100)),
  }),

  async build({ kernel, buffer }, { count, features, clusters }, { points, centres }) {
    const assign = await kernel(ASSIGN);
    const membership = buffer('i32', count);
    const args = { clusters, points: buffer(points), centres: buffer(centres), membership };
    return {
      commands: [assign(args, { range: count, constants: { FEATURES: features } })],
      outputs: { membership },
    };
  },

  onCpu({ count, features, clusters }, { points, centres }) {
    function nearest(point) {
      const distances = tabulate(clusters, (centre) =>
        sumOf(features, (f) => (points[point * features + f] - centres[centre * features + f]) ** 2),
      );
      return distances.indexOf(Math.min(...distances));
    }
    return { membership: tabulate(count, nearest) };
  },
};
