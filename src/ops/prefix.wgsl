// What scans, compaction and sorting share. Before this stand `Partial`, `IDENTITY` and `join`.
// Each group takes one span of the input. A dispatch before sums the spans, so no group ever waits for another.

const GROUP = 256u;

// Where a group's span starts and ends. Spans are whole tiles.
fn span(length: u32, tile: u32, group: u32, groups: u32) -> vec2u {
  let each = ((length + tile - 1) / tile + groups - 1) / groups * tile;
  return min(vec2(group, group + 1) * each, vec2(length));
}

var<workgroup> sums: array<Partial, GROUP>;

// Leaves in `sums` the join of each item's value with those of the items before it.
fn scan_group(item: u32, value: Partial) {
  var sum = value;
  workgroupBarrier();
  sums[item] = sum;
  for (var step = 1u; step < GROUP; step *= 4) {
    workgroupBarrier();
    for (var k = 1u; k < 4; k++) {
      if (item >= k * step) {
        sum = join(sums[item - k * step], sum);
      }
    }
    workgroupBarrier();
    sums[item] = sum;
  }
  workgroupBarrier();
}

fn sum_before(item: u32) -> Partial {
  return select(IDENTITY, sums[max(item, 1) - 1], item > 0);
}
