// A sort in place leaves sorted data behind, so each timed run starts with a kernel that writes the pairs afresh.
// luma.gl sorts into other buffers and can do without that, so it is timed both ways.
import { sort } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { sortOfPairs, withLuma } from '../contenders/luma.js';
import { grouped, readAll } from '../harness/data.js';
import { generate, generateByHand, hash } from '../shared/generated.js';
import { expectedSamples, readSamples, readSamplesByHand } from '../shared/samples.js';
import { threeSizes } from '../shared/sizes.js';

// Each value is its pair's rank, and each key is that rank above random bits: the check needs no sort of its own.
// Every step of the shuffle can be undone, so each rank occurs once.
const shuffledPairs = (power) => ({
  length: 2 ** power,
  types: { keys: 'u32', values: 'u32' },
  body: `
    var rank = i;
    for (var step = 0u; step < 3u; step++) {
      rank = (rank * 0x9e3779b1u + 1u) & ${2 ** power - 1}u;
      rank ^= rank >> ${power >> 1}u;
    }
    keys[i] = (rank << ${32 - power}u) | (hash(rank) >> ${power}u);
    values[i] = rank;`,
});

const lumaSort = (input, { refills }) =>
  withLuma(async ({ webgpu, runnerOf, ...luma }) => {
    const { primitive, keys, values, outputKeys, outputValues } = sortOfPairs(luma, input.length);
    const refill = await generateByHand(webgpu, input, { keys, values });
    webgpu.submit([refill]);
    return {
      ...webgpu.reading(outputKeys),
      run: await runnerOf(primitive, refills ? [refill] : []),
      result: () => readAll([outputKeys, outputValues], (output) => readSamplesByHand(webgpu, output)),
    };
  });

function sortRow({ name, power, targets }) {
  const input = shuffledPairs(power);
  const { length } = input;
  const keyOf = (rank) => rank * 2 ** (32 - power) + (hash(rank) >>> power);
  return {
    name: `sort-${name}`,
    work: `write ${grouped(length)} shuffled pairs of u32, and sort them`,
    expected: () => [keyOf, (rank) => rank].flatMap((valueAt) => expectedSamples(length, valueAt)),
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, replay }) => {
        const [keys, values] = [buffer('u32', length), buffer('u32', length)];
        const contender = await replay(
          [await generate(gpu, input, { keys, values }), sort(keys, values)],
          keys,
        );
        return {
          ...contender,
          result: () => readAll([keys, values], (buffer) => readSamples(buffer)),
        };
      }),
    },
    peers: {
      'luma.gl': lumaSort(input, { refills: true }),
      'luma.gl, sort only': lumaSort(input, { refills: false }),
    },
    targets,
  };
}

export const sortRows = (settings) => threeSizes(24, settings).map(sortRow);
