import { reduce, scan } from 'kernelgraph';
import { grouped, seededRandom, sumOf } from '../harness/data.js';
import { libraryRow } from '../shared/library.js';

// `skew` is the power to which even places are raised. A large one leaves a few segments with most of the elements.
const LAYOUTS = {
  short: { length: 2 ** 24, segments: 2 ** 20, skew: 1 },
  long: { length: 2 ** 24, segments: 2 ** 12, skew: 1 },
  skewed: { length: 2 ** 24, segments: 2 ** 15, skew: 500 },
};

function randomOffsets({ length, segments, skew }) {
  const random = seededRandom(2);
  const offsets = new Uint32Array(segments + 1).map(() => length * random() ** skew).sort();
  offsets[0] = 0;
  offsets[segments] = length;
  return offsets;
}

function segmentRowsOf([name, layout]) {
  const { length, segments } = layout;
  const inputs = {
    from: { type: 'u32', shape: [length], make: () => new Uint32Array(length).map((_, i) => i % 13) },
    offsets: { type: 'u32', shape: [segments + 1], make: () => randomOffsets(layout) },
  };
  const parts = `${grouped(segments)} ${name} segments of ${grouped(length)} u32`;
  const sumBetween = (from, start, end) => sumOf(end - start, (k) => from[start + k]);
  const startOf = (offsets, place) => offsets.findLast((offset) => offset <= place);
  const sums = libraryRow({
    name: `segments-sum-${name}`,
    work: `the sums of ${parts}`,
    inputs,
    output: { type: 'u32', shape: [segments] },
    valueAt:
      ({ from, offsets }) =>
      (segment) =>
        sumBetween(from, offsets[segment], offsets[segment + 1]),
    command: ({ from, to, offsets }) => reduce('add', from, to, { offsets }),
    luma: ({ GPUSegmentedReduction }, { from, to, offsets }) =>
      new GPUSegmentedReduction({ input: from, segmentOffsets: offsets, output: to, operation: 'sum' }),
    repeats: 4,
  });
  const scans = libraryRow({
    name: `segments-scan-${name}`,
    work: `the exclusive sums within ${parts}`,
    inputs,
    output: inputs.from,
    valueAt:
      ({ from, offsets }) =>
      (place) =>
        sumBetween(from, startOf(offsets, place), place),
    command: ({ from, to, offsets }) => scan('add', from, to, { offsets, exclusive: true }),
    luma: ({ GPUSegmentedScan }, { from, to, offsets }) =>
      new GPUSegmentedScan({ input: from, segmentOffsets: offsets, output: to, mode: 'exclusive' }),
  });
  return [sums, scans];
}

export const segmentRows = ({ smoke }) =>
  Object.entries(smoke ? { short: { length: 300, segments: 20, skew: 1 } } : LAYOUTS).flatMap(segmentRowsOf);
