// After Rodinia's nn: the records of storms that lie nearest to each of some places.
import { grouped, joined, times } from '../../harness/data.js';
import { integers } from '../arrays.js';

const MEASURE = `
  @kernel fn measure(@index p: vec2i, records: array<vec2f>, places: array<vec2f>, distances: array<f32>) {
    let gap = records[p.x] - places[p.y];
    distances[p] = dot(gap, gap);
  }`;

const TAKE_NEAREST = `
  const FAR = 1e30f;

  @kernel fn take_nearest(@index place: i32, rank: i32, count: i32, distances: array<f32>, nearest: array<i32>) {
    var best = 0;
    var least = FAR;
    for (var record = 0; record < count; record++) {
      let candidate = distances[vec2i(record, place)];
      if (candidate < least) {
        least = candidate;
        best = record;
      }
    }
    nearest[vec2i(rank, place)] = best;
    distances[vec2i(best, place)] = FAR;
  }`;

export const nearestNeighbours = {
  name: 'nearest-neighbours',
  tolerance: 0,
  sizes: { full: { count: 8009, queries: 307, k: 5 }, smoke: { count: 139, queries: 7, k: 3 } },
  work: ({ count, queries, k }) =>
    `the ${k} nearest of ${grouped(count)} records to each of ${queries} places`,

  // Places are in whole tenths of a degree, so their squared distances are exact and ties have one right answer.
  inputs: ({ count, queries }) => ({
    records: Float32Array.from(integers([2, count], 1, 900)),
    places: Float32Array.from(integers([2, queries], 2, 900)),
  }),

  async build({ kernel, buffer, temp }, { count, queries, k }, inputs) {
    const [measure, takeNearest] = await Promise.all([MEASURE, TAKE_NEAREST].map(kernel));
    const records = buffer(inputs.records, { type: 'vec2f' });
    const places = buffer(inputs.places, { type: 'vec2f' });
    const distances = temp('f32', [count, queries]);
    const nearest = buffer('i32', [k, queries]);
    const commands = [
      measure({ records, places, distances }, { range: [count, queries] }),
      times(k, (rank) => takeNearest({ rank, count, distances, nearest }, { range: queries })),
    ];
    return { commands, outputs: { nearest } };
  },

  onCpu({ count, queries, k }, { records, places }) {
    function nearestTo(place) {
      const gap = (record, axis) => records[2 * record + axis] - places[2 * place + axis];
      const distance = (record) => gap(record, 0) ** 2 + gap(record, 1) ** 2;
      const byDistance = times(count, (record) => record).sort((a, b) => distance(a) - distance(b));
      return byDistance.slice(0, k);
    }
    return { nearest: joined(times(queries, nearestTo)) };
  },
};
