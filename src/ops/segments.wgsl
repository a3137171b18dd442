// Before this stand prefix.wgsl, and what `Combination` declares.
//
// The groups share out the elements and not the segments, so it is no matter how long those are. A *boundary* is where
// a segment starts, or the last ends. The spans run from the first boundary to one place past the last.

override EACH = 13u;
const TILE = GROUP * EACH;
// Without offsets, each row is a segment.
override HAS_OFFSETS = true;

fn boundaries(source: array<Input>, offsets: array<u32>) -> u32 {
  return select(shape(&source).y * shape(&source).z + 1, arrayLength(&offsets), HAS_OFFSETS);
}

fn boundary(source: array<Input>, offsets: array<u32>, j: u32) -> u32 {
  return select(j * shape(&source).x, min(offsets[j], arrayLength(&source)), HAS_OFFSETS);
}

var<workgroup> found: u32;

// At each step of the search every item tries one stretch, and the one that has the answer says so.
fn boundaries_before(source: array<Input>, offsets: array<u32>, item: u32, place: u32) -> u32 {
  var low = 0u;
  var high = boundaries(source, offsets);
  if (!HAS_OFFSETS) {
    return min((place + shape(&source).x - 1) / shape(&source).x, high);
  }
  while (low < high) {
    let step = (high - low) / GROUP + 1;
    let first = low + item * step;
    let last = first + step - 1;
    let is_late_enough = (item == 0) | (boundary(source, offsets, first - 1) < place);
    let is_early_enough = (last >= high) | (boundary(source, offsets, last) >= place);
    if (is_late_enough & is_early_enough & (first <= high)) {
      found = first;
    }
    low = workgroupUniformLoad(&found);
    high = min(high, low + step - 1);
  }
  return low;
}

// The last of so many boundaries.
fn last_of(source: array<Input>, offsets: array<u32>, count: u32) -> u32 {
  return boundary(source, offsets, max(count, 1) - 1);
}

fn own_span(source: array<Input>, offsets: array<u32>, group: u32, groups: u32) -> vec2u {
  let first = boundary(source, offsets, 0);
  let last = max(first, last_of(source, offsets, boundaries(source, offsets)));
  return first + span(last - first + 1, TILE, group, groups);
}

// What a span has after its last boundary is all that later ones need of it.
@kernel fn sum_tails(
  @builtin(local_invocation_index) item: u32, @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
  source: array<Input>, offsets: array<u32>, totals: array<Partial>,
) {
  let ends = own_span(source, offsets, group.x, groups.x);
  let tail = max(ends.x, last_of(source, offsets, boundaries_before(source, offsets, item, ends.y)));
  let total = sum_stretch(source, item, tail, ends.y);
  if (item == 0) {
    totals[group.x] = total;
  }
}

// What the spans before this one have of the segment that follows so many boundaries.
fn first_carry(
  source: array<Input>, offsets: array<u32>, totals: array<Partial>, passed: u32, item: u32, group: u32, groups: u32,
) -> Partial {
  let first_span = own_span(source, offsets, 0, groups);
  let first_group = (last_of(source, offsets, passed) - first_span.x) / (first_span.y - first_span.x);
  return sum_totals(totals, item, first_group, group);
}

var<workgroup> tile: array<Partial, TILE>;
// For each item, a bit for each of its elements that is at a boundary.
var<workgroup> heads: array<atomic<u32>, GROUP>;
// A bit for each item that has any.
var<workgroup> holders: array<atomic<u32>, GROUP / 32>;

// Marks every `GROUP`th boundary from `first` on, up to the end of the tile, and gives the next.
fn mark_heads(source: array<Input>, offsets: array<u32>, first: u32, start: u32) -> u32 {
  var j = first;
  for (; j < boundaries(source, offsets); j += GROUP) {
    let at = boundary(source, offsets, j) - start;
    if (at >= TILE) {
      break;
    }
    atomicOr(&heads[at / EACH], 1u << (at % EACH));
  }
  return j;
}

// The last item up to this one that has a boundary, or else the first.
fn last_holder(item: u32) -> u32 {
  var last = 0u;
  for (var word = 0u; word < GROUP / 32; word++) {
    let bits = extractBits(atomicLoad(&holders[word]), 0, max(item + 1, 32 * word) - 32 * word);
    last = select(last, 32 * word + firstLeadingBit(bits), bits != 0);
  }
  return last;
}

override EXCLUSIVE = false;

alias Values = array<Partial, EACH>;

// These loads are under way while the boundaries are marked.
fn load_tile(source: array<Input>, item: u32, start: u32, end: u32) -> Values {
  var values: Values;
  for (var k = 0u; k < EACH; k++) {
    values[k] = partial_at(source, start + k * GROUP + item, end);
  }
  return values;
}

// Leaves in `tile` each segment's scan, or with `wants_totals` at each boundary the total of the segment before it.
// It gives the next tile's carry.
fn scan_tile(values: Values, item: u32, carry: Partial, wants_totals: bool) -> Partial {
  workgroupBarrier();
  for (var k = 0u; k < EACH; k++) {
    tile[k * GROUP + item] = values[k];
  }
  let own_heads = atomicExchange(&heads[item], 0);
  if (own_heads != 0) {
    atomicOr(&holders[item / 32], 1u << (item % 32));
  }
  workgroupBarrier();
  var total = select(IDENTITY, carry, item == 0);
  for (var k = 0u; k < EACH; k++) {
    total = join(select(total, IDENTITY, (own_heads & (1u << k)) != 0), tile[item * EACH + k]);
  }
  scan_from(last_holder(item), item, total);
  if (item < GROUP / 32) {
    atomicStore(&holders[item], 0);
  }
  total = select(carry, sum_before(item), item > 0);
  for (var k = 0u; k < EACH; k++) {
    let ended = total;
    let before = select(total, IDENTITY, (own_heads & (1u << k)) != 0);
    total = join(before, tile[item * EACH + k]);
    tile[item * EACH + k] = select(select(total, before, EXCLUSIVE), ended, wants_totals);
  }
  workgroupBarrier();
  return sums[GROUP - 1];
}

@kernel fn scan_segments(
  @builtin(local_invocation_index) item: u32, @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
  source: array<Input>, offsets: array<u32>, totals: array<Partial>, results: array<Output>,
) {
  let ends = own_span(source, offsets, group.x, groups.x);
  let end = min(ends.y, last_of(source, offsets, boundaries(source, offsets)));
  let passed = boundaries_before(source, offsets, item, ends.x);
  var carry = first_carry(source, offsets, totals, passed, item, group.x, groups.x);
  var next = passed + item;
  for (var start = ends.x; start < end; start += TILE) {
    let values = load_tile(source, item, start, end);
    next = mark_heads(source, offsets, next, start);
    carry = scan_tile(values, item, carry, false);
    for (var k = 0u; k < EACH; k++) {
      let at = k * GROUP + item;
      if (start + at < end) {
        results[start + at] = leave(tile[at]);
      }
    }
  }
}

override ACCUMULATES = false;

// A segment's total is stored by the group that has its end.
@kernel fn reduce_segments(
  @builtin(local_invocation_index) item: u32, @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
  source: array<Input>, offsets: array<u32>, totals: array<Partial>, results: array<Output>,
) {
  let ends = own_span(source, offsets, group.x, groups.x);
  let passed = boundaries_before(source, offsets, item, ends.x);
  let tail = last_of(source, offsets, boundaries_before(source, offsets, item, ends.y));
  var carry = first_carry(source, offsets, totals, passed, item, group.x, groups.x);
  var j = passed + item;
  for (var start = ends.x; start <= tail; start += TILE) {
    let values = load_tile(source, item, start, tail);
    let next = mark_heads(source, offsets, j, start);
    carry = scan_tile(values, item, carry, true);
    for (; j < next; j += GROUP) {
      let end = boundary(source, offsets, j);
      var total = select(IDENTITY, tile[end - start], boundary(source, offsets, j - 1) < end);
      if (ACCUMULATES) {
        total = join(enter_again(results[j - 1]), total);
      }
      // The first boundary ends no segment, and its store falls outside.
      results[j - 1] = leave(total);
    }
  }
}
