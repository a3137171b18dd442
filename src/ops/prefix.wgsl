// What scans, compaction and sorting share. Before this stand `Partial`, `IDENTITY` and `join`.
// Each group takes one span of the input. A dispatch before sums the spans, so no group ever waits for another.

const GROUP = 256u;

// Where a group's span starts and ends. Spans are whole tiles.
fn span(length: u32, tile: u32, group: u32, groups: u32) -> vec2u {
  let each = ((length + tile - 1) / tile + groups - 1) / groups * tile;
  return min(vec2(group, group + 1) * each, vec2(length));
}

var<workgroup> sums: array<Partial, GROUP>;

// Leaves in `sums` the join of each item's value with those of the items before it, from `first` on.
fn scan_from(first: u32, item: u32, value: Partial) {
  var sum = value;
  workgroupBarrier();
  sums[item] = sum;
  for (var step = 1u; step < GROUP; step *= 4) {
    workgroupBarrier();
    for (var k = 1u; k < 4; k++) {
      if (item >= first + k * step) {
        sum = join(sums[item - k * step], sum);
      }
    }
    workgroupBarrier();
    sums[item] = sum;
  }
  workgroupBarrier();
}

fn scan_group(item: u32, value: Partial) {
  scan_from(0, item, value);
}

fn sum_before(item: u32) -> Partial {
  return select(IDENTITY, sums[max(item, 1) - 1], item > 0);
}

// The rest also needs `Input`, `enter`, `EACH` and `TILE`.

fn partial_at(source: array<Input>, i: u32, end: u32) -> Partial {
  return select(IDENTITY, enter(source[i]), i < end);
}

fn sum_stretch(source: array<Input>, item: u32, first: u32, end: u32) -> Partial {
  var total = IDENTITY;
  for (var start = first; start < end; start += TILE) {
    for (var k = 0u; k < EACH; k++) {
      total = join(total, partial_at(source, start + k * GROUP + item, end));
    }
  }
  scan_group(item, total);
  return sums[GROUP - 1];
}

fn sum_totals(totals: array<Partial>, item: u32, first: u32, end: u32) -> Partial {
  var total = IDENTITY;
  if (first < end) {
    for (var k = first + item; k < end; k += GROUP) {
      total = join(total, totals[k]);
    }
    scan_group(item, total);
    total = sums[GROUP - 1];
  }
  return total;
}
