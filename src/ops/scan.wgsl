// Before this stand prefix.wgsl, `enter`, `leave`, and the types `Input` and `Output`.

// The elements that each item scans in turn. An odd number spreads the items over the banks of workgroup memory.
override EACH = 15u;
override EXCLUSIVE = false;
const TILE = GROUP * EACH;

var<workgroup> tile: array<Partial, TILE>;

@kernel fn sum_spans(
  @builtin(local_invocation_index) item: u32, @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
  source: array<Input>, totals: array<Partial>,
) {
  let ends = span(arrayLength(&source), TILE, group.x, groups.x);
  let total = sum_stretch(source, item, ends.x, ends.y);
  if (item == 0) {
    totals[group.x] = total;
  }
}

// Leaves in `tile` the inclusive scan from `start` on. Neighbouring items load neighbouring elements.
fn scan_tile(source: array<Input>, item: u32, start: u32, end: u32, carry: Partial) {
  workgroupBarrier();
  for (var k = 0u; k < EACH; k++) {
    tile[k * GROUP + item] = partial_at(source, start + k * GROUP + item, end);
  }
  workgroupBarrier();
  var total = IDENTITY;
  for (var k = 0u; k < EACH; k++) {
    total = join(total, tile[item * EACH + k]);
  }
  scan_group(item, total);
  total = join(carry, sum_before(item));
  for (var k = 0u; k < EACH; k++) {
    total = join(total, tile[item * EACH + k]);
    tile[item * EACH + k] = total;
  }
  workgroupBarrier();
}

fn tile_before(at: u32, carry: Partial) -> Partial {
  return select(carry, tile[max(at, 1) - 1], at > 0);
}

@kernel fn scan(
  @builtin(local_invocation_index) item: u32, @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
  source: array<Input>, totals: array<Partial>, results: array<Output>,
) {
  let ends = span(arrayLength(&source), TILE, group.x, groups.x);
  var carry = sum_totals(totals, item, 0, group.x);
  for (var start = ends.x; start < ends.y; start += TILE) {
    scan_tile(source, item, start, ends.y, carry);
    for (var k = 0u; k < EACH; k++) {
      let at = k * GROUP + item;
      if (start + at < ends.y) {
        results[start + at] = leave(select(tile[at], tile_before(at, carry), EXCLUSIVE));
      }
    }
    carry = tile[TILE - 1];
  }
}

// The elements that an item loads before it stores any, so that the loads overlap. It divides `EACH`.
override AHEAD = 1u;

// Here `enter` gives one for a flag that is set.
@kernel fn compact<T>(
  @builtin(local_invocation_index) item: u32, @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
  flags: array<Input>, totals: array<Partial>, source: array<T>, kept: array<T>, count: array<u32>,
) {
  let ends = span(arrayLength(&flags), TILE, group.x, groups.x);
  var carry = sum_totals(totals, item, 0, group.x);
  for (var start = ends.x; start < ends.y; start += TILE) {
    scan_tile(flags, item, start, ends.y, carry);
    for (var first = 0u; first < EACH; first += AHEAD) {
      var elements: array<T, AHEAD>;
      for (var k = 0u; k < AHEAD; k++) {
        elements[k] = source[start + (first + k) * GROUP + item];
      }
      for (var k = 0u; k < AHEAD; k++) {
        let at = (first + k) * GROUP + item;
        let place = tile_before(at, carry);
        if (tile[at] != place) {
          kept[place] = elements[k];
        }
      }
    }
    carry = tile[TILE - 1];
  }
  if (group.x == groups.x - 1 && item == 0) {
    count[0] = carry;
  }
}
