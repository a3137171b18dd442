// After Rodinia's hybridsort: keys from zero to one go into buckets, and each bucket is sorted by merging.
import { grouped } from '../../harness/data.js';
import { pingPong } from '../../shared/kernels.js';
import { floats } from '../arrays.js';

const BUCKET_OF = `
  override BUCKETS: u32;

  fn bucket_of(key: f32) -> u32 { return min(u32(key * f32(BUCKETS)), BUCKETS - 1); }`;

const COUNT = `${BUCKET_OF}
  @kernel fn count_keys(@index i: u32, keys: array<f32>, counts: array<atomic<u32>>, slots: array<u32>) {
    slots[i] = atomicAdd(&counts[bucket_of(keys[i])], 1u);
  }`;

const SCATTER = `${BUCKET_OF}
  @kernel fn scatter(@index i: u32, keys: array<f32>, slots: array<u32>, ends: array<u32>, sorted: array<f32>) {
    sorted[ends[bucket_of(keys[i])] - 1 - slots[i]] = keys[i];
  }`;

// A key finds its rank in the run that its own is merged with. Of equal keys, those of the left run go first.
const MERGE = `${BUCKET_OF}
  @kernel fn merge(@index i: u32, width: u32, ends: array<u32>, runs: array<f32>, merged: array<f32>) {
    let key = runs[i];
    let bucket = bucket_of(key);
    var start = 0u;
    if (bucket > 0) { start = ends[bucket - 1]; }
    let left = i - (i - start) % (2 * width);
    let right = min(left + width, ends[bucket]);
    let is_left = i < right;
    var low = select(left, right, is_left);
    var high = select(right, min(right + width, ends[bucket]), is_left);
    while (low < high) {
      let middle = (low + high) / 2;
      if (runs[middle] < key || (!is_left && runs[middle] == key)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    merged[i + low - right] = key;
  }`;

export const hybridSort = {
  name: 'hybrid-sort',
  tolerance: 0,
  // The merges are an even number, and enough for a bucket of twice the mean size.
  sizes: {
    full: { count: 2_000_003, buckets: 1021, merges: 12 },
    smoke: { count: 211, buckets: 7, merges: 6 },
  },
  work: ({ count, buckets }) => `a sort of ${grouped(count)} floats, by merging within ${buckets} buckets`,
  inputs: ({ count }) => ({ keys: floats(count, 1, 0, 1) }),

  async build({ kernel, buffer, temp, fill, scan }, { count, buckets, merges }, inputs) {
    const [countKeys, scatter, merge] = await Promise.all([COUNT, SCATTER, MERGE].map(kernel));
    const keys = buffer(inputs.keys);
    const counts = temp('u32', buckets);
    const ends = temp('u32', buckets);
    const slots = temp('u32', count);
    const sorted = buffer('f32', count);
    const launch = { range: count, constants: { BUCKETS: buckets } };
    const directions = pingPong(merges, sorted, temp('f32', count), (runs, merged) => ({ runs, merged }));
    const commands = [
      fill(counts, 0),
      countKeys({ keys, counts, slots }, launch),
      scan('add', counts, ends),
      scatter({ keys, slots, ends, sorted }, launch),
      directions.map((direction, pass) => merge({ width: 2 ** pass, ends, ...direction }, launch)),
    ];
    return { commands, outputs: { sorted } };
  },

  onCpu: (_, { keys }) => ({ sorted: keys.toSorted() }),
};
