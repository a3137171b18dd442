// Hand-written running sums in two passes: each group sums its own stretch, then scans it from the sums before it.
import { GROUP_SIZE, groupsFor } from './reduction.js';

const PER_LANE = 4;
const TILE = GROUP_SIZE * PER_LANE;

const sumsOfLanes = (type) => `
  var<workgroup> lanes: array<${type}, ${GROUP_SIZE}>;
  fn scan_lanes(lane: u32, own: ${type}) {
    var sum = own;
    for (var gap = 1u; gap <= ${GROUP_SIZE}; gap *= 2) {
      workgroupBarrier();
      lanes[lane] = sum;
      workgroupBarrier();
      if (lane >= gap) { sum += lanes[lane - gap]; }
    }
  }`;

/**
 * Gives a function from buffers to the two dispatches. `term` is an expression in the index `k` and the buffers of
 * `reads`. `store` is a statement that also sees the `sum` up to and including `k`, `alsoReads` and `writes`.
 */
export async function twoPassScan(webgpu, { type, count, reads, term, alsoReads, writes, store }) {
  const groups = groupsFor(count / PER_LANE);
  const stretch = TILE * Math.ceil(count / groups / TILE);
  const common = { range: [groups * GROUP_SIZE], declarations: sumsOfLanes(type) };
  const bounds = `let start = group.x * ${stretch}; let end = min(start + ${stretch}, ${count}); var own = ${type}();`;
  const first = await webgpu.kernel({
    ...common,
    reads,
    writes: { partials: type },
    body: `${bounds}
      for (var k = start + lane; k < end; k += ${GROUP_SIZE}) { own += ${term}; }
      scan_lanes(lane, own);
      if (lane == ${GROUP_SIZE - 1}) { partials[group.x] = lanes[lane]; }`,
  });
  const second = await webgpu.kernel({
    ...common,
    reads: { ...reads, ...alsoReads, partials: type },
    writes,
    body: `${bounds}
      for (var k = lane; k < group.x; k += ${GROUP_SIZE}) { own += partials[k]; }
      scan_lanes(lane, own);
      var before = lanes[${GROUP_SIZE - 1}];
      for (var tile = start; tile < end; tile += ${TILE}) {
        let mine = tile + ${PER_LANE} * lane;
        own = ${type}();
        for (var k = mine; k < min(mine + ${PER_LANE}, end); k++) { own += ${term}; }
        scan_lanes(lane, own);
        var sum = before + lanes[lane] - own;
        for (var k = mine; k < min(mine + ${PER_LANE}, end); k++) { sum += ${term}; ${store} }
        before += lanes[${GROUP_SIZE - 1}];
      }`,
  });
  const partials = webgpu.buffer(4 * groups);
  return (args) => [first, second].map((pass) => pass({ ...args, partials }));
}
