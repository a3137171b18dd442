// One pass of a stable radix sort, on eight bits. Before this stand prefix.wgsl for sums of u32, the type `Input`, and
// `enter`, which gives a key whose unsigned order is the input's.

override EACH = 8u;
override HAS_VALUES = true;
// The bits of a key that no other follows.
override LAST_KEY = 0xffffffffu;
const TILE = GROUP * EACH;
// So many groups' counts are also summed in one row, so that each group reads few rows.
const BAND = 32u;

fn digit_of(bits: u32, pass_number: u32) -> u32 {
  return (enter(bitcast<Input>(bits)) >> (8 * pass_number)) & 255;
}

var<workgroup> tally: array<atomic<u32>, 256>;

@kernel fn count_digits(
  @builtin(local_invocation_index) item: u32, @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
  pass_number: u32, keys: array<u32>, counts: array<u32>, bands: array<atomic<u32>>,
) {
  let ends = span(arrayLength(&keys), TILE, group.x, groups.x);
  for (var start = ends.x; start < ends.y; start += TILE) {
    var digits: array<u32, EACH>;
    for (var k = 0u; k < EACH; k++) {
      digits[k] = digit_of(keys[start + k * GROUP + item], pass_number);
    }
    for (var k = 0u; k < EACH; k++) {
      if (start + k * GROUP + item < ends.y) {
        atomicAdd(&tally[digits[k]], 1);
      }
    }
  }
  workgroupBarrier();
  let count = atomicLoad(&tally[item]);
  counts[group.x * 256 + item] = count;
  atomicAdd(&bands[group.x / BAND * 256 + item], count);
}

// A team is 32 items that rank their own stretch of the tile, through workgroup memory alone: it need be no subgroup.
const TEAMS = GROUP / 32;
// For each team and digit, the items that hold it now. Afterward, the tile's elements in their new order.
var<workgroup> holders: array<atomic<u32>, max(TEAMS * 256, TILE)>;
// For each pair of teams and digit, how many each has met, in 16 bits. Afterward, where theirs start in the tile.
var<workgroup> seen: array<atomic<u32>, TEAMS * 128>;

// Where the group's first key with the digit `item` goes.
fn first_place(counts: array<u32>, bands: array<u32>, item: u32, group: u32) -> u32 {
  var before = 0u;
  var total = 0u;
  for (var band = 0u; band < arrayLength(&bands) / 256; band++) {
    let count = bands[band * 256 + item];
    total += count;
    before += select(0, count, band < group / BAND);
  }
  for (var other = group / BAND * BAND; other < group; other++) {
    before += counts[other * 256 + item];
  }
  scan_group(item, total);
  return sum_before(item) + before;
}

@kernel fn scatter(
  @builtin(local_invocation_index) item: u32, @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
  pass_number: u32, keys: array<u32>, counts: array<u32>, bands: array<u32>, sorted_keys: array<u32>,
  values: array<u32>, sorted_values: array<u32>,
) {
  let ends = span(arrayLength(&keys), TILE, group.x, groups.x);
  let team = item / 32;
  let bit = 1u << (item % 32);
  let half = team % 2 * 16;
  let first = team * 32 * EACH + item % 32;
  var place = first_place(counts, bands, item, group.x);
  for (var start = ends.x; start < ends.y; start += TILE) {
    // The padding past the end sorts last.
    var held: array<u32, EACH>;
    for (var k = 0u; k < EACH; k++) {
      let i = start + first + k * 32;
      held[k] = select(LAST_KEY, keys[i], i < ends.y);
    }
    // Each key's rank among its team's keys with the same digit, and then in the tile.
    var ranks: array<u32, EACH>;
    for (var k = 0u; k < EACH; k++) {
      let digit = digit_of(held[k], pass_number);
      atomicOr(&holders[team * 256 + digit], bit);
      workgroupBarrier();
      let peers = atomicLoad(&holders[team * 256 + digit]);
      let earlier = (atomicLoad(&seen[team / 2 * 256 + digit]) >> half) & 0xffff;
      workgroupBarrier();
      if ((peers & (bit - 1)) == 0) {
        atomicAdd(&seen[team / 2 * 256 + digit], countOneBits(peers) << half);
      }
      atomicAnd(&holders[team * 256 + digit], ~bit);
      ranks[k] = earlier + countOneBits(peers & (bit - 1));
    }
    workgroupBarrier();

    var pairs: array<u32, TEAMS / 2>;
    var count = 0u;
    for (var pair = 0u; pair < TEAMS / 2; pair++) {
      let both = atomicLoad(&seen[pair * 256 + item]);
      pairs[pair] = count * 0x10001 + (both << 16);
      count += (both & 0xffff) + (both >> 16);
    }
    scan_group(item, count);
    let in_tile = sums[item] - count;
    for (var pair = 0u; pair < TEAMS / 2; pair++) {
      atomicStore(&seen[pair * 256 + item], pairs[pair] + in_tile * 0x10001);
    }
    sums[item] = place - in_tile;
    place += count;
    workgroupBarrier();

    // Ordering the tile first makes neighbouring items store to neighbouring places.
    for (var k = 0u; k < EACH; k++) {
      let digit = digit_of(held[k], pass_number);
      ranks[k] += (atomicLoad(&seen[team / 2 * 256 + digit]) >> half) & 0xffff;
      atomicStore(&holders[ranks[k]], held[k]);
    }
    if (HAS_VALUES) {
      for (var k = 0u; k < EACH; k++) {
        held[k] = values[start + first + k * 32];
      }
    }
    workgroupBarrier();
    var goals: array<u32, EACH>;
    for (var k = 0u; k < EACH; k++) {
      let at = k * GROUP + item;
      let key = atomicExchange(&holders[at], 0);
      goals[k] = select(0xffffffffu, sums[digit_of(key, pass_number)] + at, start + at < ends.y);
      sorted_keys[goals[k]] = key;
    }
    if (HAS_VALUES) {
      workgroupBarrier();
      for (var k = 0u; k < EACH; k++) {
        atomicStore(&holders[ranks[k]], held[k]);
      }
      workgroupBarrier();
      for (var k = 0u; k < EACH; k++) {
        sorted_values[goals[k]] = atomicExchange(&holders[k * GROUP + item], 0);
      }
    }
    for (var pair = 0u; pair < TEAMS / 2; pair++) {
      atomicStore(&seen[pair * 256 + item], 0);
    }
    workgroupBarrier();
  }
}

// Values that are not one word each stay put while their indices are sorted.

@kernel fn number(@index i: u32, indices: array<u32>) {
  indices[i] = i;
}

@kernel fn gather<T>(@index i: u32, indices: array<u32>, values: array<T>, sorted_values: array<T>) {
  sorted_values[i] = values[indices[i]];
}

// The same goes for keys of 64 bits, by one word and then by the other.
@kernel fn gather_word(@index i: u32, indices: array<u32>, word: u32, keys: array<vec2u>, words: array<u32>) {
  words[i] = keys[indices[i]][word];
}

// A narrow key is sorted as a word that has its rank in the low half, and the key itself in the high one.

// The bit of its sign, if it has one.
override SIGN = 0u;
override IS_FLOAT = false;
override DESCENDING = false;

@kernel fn widen<T>(@index i: u32, keys: array<T>, words: array<u32>) {
  let bits = keys[i];
  let ascending = bits ^ select(SIGN, 0xffff, IS_FLOAT && bits >= SIGN);
  let is_nan = IS_FLOAT && (bits & 0x7fff) > 0x7c00;
  words[i] = (bits << 16) | select(select(ascending, 0xffff - ascending, DESCENDING), 0xffff, is_nan);
}

@kernel fn narrow<T>(@index i: u32, words: array<u32>, keys: array<T>) {
  keys[i] = words[i] >> 16;
}
