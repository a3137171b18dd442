// A hand-written reduction in two passes: a few groups stride over the input, then one joins their results.

export const GROUP_SIZE = 256;

// About what a large GPU keeps resident at once.
const MOST_GROUPS = 1024;

export const groupsFor = (count) => Math.min(MOST_GROUPS, Math.ceil(count / GROUP_SIZE));

const ADD = { identity: '0', join: 'a + b' };

/**
 * One pass, over `count` terms of `type`. `term` is an expression in the index `k`, and each group writes one
 * element of `total`. `end` may stop it sooner. The groups of a row share the terms; `group.y` tells the `rows` apart.
 */
export function reductionPass(
  webgpu,
  { reads, term, count, end = count, groups, rows = 1, type = 'f32', operator = ADD, helpers = '' },
) {
  return webgpu.kernel({
    reads,
    writes: { total: type },
    range: [groups * GROUP_SIZE, rows],
    groupSize: [GROUP_SIZE, 1],
    declarations: `
      var<workgroup> lanes: array<${type}, ${GROUP_SIZE}>;
      fn join(a: ${type}, b: ${type}) -> ${type} { return ${operator.join}; }
      ${helpers}`,
    body: `
      var own = ${type}(${operator.identity});
      for (var k = id.x; k < ${end}; k += ${groups * GROUP_SIZE}) { own = join(own, ${term}); }
      lanes[lane] = own;
      for (var width = ${GROUP_SIZE / 2}u; width > 0; width /= 2) {
        workgroupBarrier();
        if (lane < width) { lanes[lane] = join(lanes[lane], lanes[lane + width]); }
      }
      if (lane == 0) { total[group.y * ${groups} + group.x] = lanes[0]; }`,
  });
}

/** Gives a function from the buffers named in `reads`, and `total`, to the two dispatches of a reduction. */
export async function twoPassReduction(webgpu, { type = 'f32', operator, count, ...terms }) {
  const groups = groupsFor(count);
  const partials = webgpu.buffer(4 * groups);
  const first = await reductionPass(webgpu, { ...terms, count, groups, type, operator });
  const second = await reductionPass(webgpu, {
    reads: { partials: type },
    term: 'partials[k]',
    count: groups,
    groups: 1,
    type,
    operator,
  });
  return (args) => [first({ ...args, total: partials }), second({ partials, total: args.total })];
}
