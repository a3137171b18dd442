// Lloyd's k-means on points in the plane. Every run starts again from the same centres.
import { copy } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { reductionPass } from '../contenders/reduction.js';
import { byHand } from '../contenders/webgpu.js';
import { grouped, seededRandom, times } from '../harness/data.js';
import { fasterThan } from '../harness/targets.js';

const CLUSTERS = 16;

const FIND_NEAREST = `
  let point = points[i];
  var nearest = 0u;
  var least = 1e30;
  for (var k = 0u; k < ${CLUSTERS}; k++) {
    let offset = point - centres[k];
    let squared = dot(offset, offset);
    if (squared < least) {
      least = squared;
      nearest = k;
    }
  }
  labels[i] = nearest;`;

const ASSIGN = `
  @kernel fn assign(@index i: u32, points: array<vec2f>, centres: array<vec2f>, labels: array<u32>) {
    ${FIND_NEAREST}
  }`;

const TALLY = `
  @kernel fn tally(
    @index i: u32, points: array<vec2f>, labels: array<u32>,
    @reduce(add) sums: array<vec2f>, @reduce(add) counts: array<u32>,
  ) {
    combine(sums[labels[i]], points[i]);
    combine(counts[labels[i]], 1u);
  }`;

const RECENTRE = `
  @kernel fn recentre(@index k: u32, sums: array<vec2f>, counts: array<u32>, centres: array<vec2f>) {
    if (counts[k] > 0u) {
      centres[k] = sums[k] / f32(counts[k]);
    }
  }`;

/** Blobs on a lattice, one point from each in turn. So the first points make good first centres. */
function blobs(count) {
  const random = seededRandom(10);
  const side = Math.sqrt(CLUSTERS);
  return new Float32Array(2 * count).map((_, index) => {
    const blob = (index >> 1) % CLUSTERS;
    return (index % 2 === 0 ? blob % side : Math.floor(blob / side)) + 0.6 * (random() - random());
  });
}

async function kernelgraphKmeans({ gpu, buffer, replay }, count, iterations) {
  const [assign, tally, recentre] = await Promise.all(
    [ASSIGN, TALLY, RECENTRE].map((source) => gpu.kernel(source)),
  );
  const [points, labels] = [buffer(blobs(count), { type: 'vec2f' }), buffer('u32', count)];
  const [centres, sums, counts] = ['vec2f', 'vec2f', 'u32'].map((type) => buffer(type, CLUSTERS));
  const iteration = () => [
    assign({ points, centres, labels }, { range: count }),
    tally({ points, labels, sums, counts }, { range: count }),
    recentre({ sums, counts, centres }, { range: CLUSTERS }),
  ];
  return replay([copy(points.slice(0, CLUSTERS), centres), ...times(iterations, iteration).flat()], centres);
}

// WebGPU has no float atomics, so each item keeps its own bins of (x, y, count) in workgroup memory.
function tallyInGroups(webgpu, count, groups, groupSize) {
  return webgpu.kernel({
    reads: { points: 'vec2f', labels: 'u32' },
    writes: { partials: 'vec3f' },
    range: [groups * groupSize],
    groupSize: [groupSize],
    declarations: `var<workgroup> bins: array<array<vec3f, ${groupSize}>, ${CLUSTERS}>;`,
    body: `
      for (var k = i; k < ${count}; k += ${groups * groupSize}) { bins[labels[k]][lane] += vec3f(points[k], 1.0); }
      workgroupBarrier();
      if (lane < ${CLUSTERS}) {
        var sum = vec3f(0.0);
        // Each item starts at its own place, to spread over the memory banks.
        for (var k = 0u; k < ${groupSize}; k++) { sum += bins[lane][(lane + k) % ${groupSize}]; }
        partials[lane * ${groups} + group.x] = sum;
      }`,
  });
}

async function carefulKmeans(webgpu, count, iterations) {
  const groupSize = 64;
  const groups = Math.min(1024, count / groupSize);
  const restart = await webgpu.kernel({
    reads: { points: 'vec2f' },
    writes: { centres: 'vec2f' },
    range: [CLUSTERS],
    body: 'centres[i] = points[i];',
  });
  const assign = await webgpu.kernel({
    reads: { points: 'vec2f', centres: 'vec2f' },
    writes: { labels: 'u32' },
    range: [count],
    body: FIND_NEAREST,
  });
  const tally = await tallyInGroups(webgpu, count, groups, groupSize);
  const joinGroups = await reductionPass(webgpu, {
    reads: { partials: 'vec3f' },
    term: `partials[group.y * ${groups} + k]`,
    type: 'vec3f',
    count: groups,
    groups: 1,
    rows: CLUSTERS,
  });
  const recentre = await webgpu.kernel({
    reads: { total: 'vec3f' },
    writes: { centres: 'vec2f' },
    range: [CLUSTERS],
    body: 'if (total[i].z > 0.0) { centres[i] = total[i].xy / total[i].z; }',
  });
  const buffers = {
    points: webgpu.buffer(blobs(count)),
    labels: webgpu.buffer(count),
    centres: webgpu.buffer(2 * CLUSTERS),
    partials: webgpu.buffer(4 * CLUSTERS * groups),
    total: webgpu.buffer(4 * CLUSTERS),
  };
  const iteration = [assign, tally, joinGroups, recentre].map((kernel) => kernel(buffers));
  return webgpu.replay([restart(buffers), times(iterations, () => iteration)], buffers.centres);
}

export function kmeansRows({ smoke }) {
  const [count, iterations] = smoke ? [2 ** 10, 3] : [2 ** 20, 20];
  const row = {
    name: 'kmeans',
    work: `${iterations} k-means iterations on ${grouped(count)} points, with ${CLUSTERS} clusters`,
    tolerance: { relative: 1e-3 },
    contenders: {
      kernelgraph: withKernelgraph((kit) => kernelgraphKmeans(kit, count, iterations)),
      careful: byHand((webgpu) => carefulKmeans(webgpu, count, iterations)),
    },
    targets: [fasterThan('careful', 2)],
  };
  return [row];
}
