// What a checked kernel calls. The log has the words used so far, a count for each place, and then the records.

var<private> item: vec3u;
var<private> groups: vec3u;
// The number of the item's group, and its own within that. A kernel that does not cooperate has groups of one item.
var<private> group: u32;
var<private> member: u32;
var<private> first_place: u32;
var<private> first_record: u32;
// The words of shadow for one group's workgroup memory, and how many groups have that.
var<private> local_shadow: vec2u;
var<private> barriers: u32;

fn start(at: vec3u, size: vec3u, group_size: vec3u, places: vec2u, local: vec2u) {
  item = at;
  groups = size / group_size;
  group = number_of(at / group_size, groups);
  member = number_of(at % group_size, group_size);
  first_place = places.x;
  first_record = places.y;
  local_shadow = local;
  barriers = 0;
}

fn put(log: array<atomic<u32>>, at: u32, word: u32) {
  atomicStore(&log[at], word);
}

// Counts a case, and records it with up to eight words unless the place has had enough. It gives where the case's own
// words start, or else zero. Every check has a copy of this once the driver has inlined it, so it has just one store.
fn record(log: array<atomic<u32>>, site: vec3u, first: vec4u, second: vec4u) -> u32 {
  let place = first_place + site.x;
  var at = 0u;
  if (atomicAdd(&log[1 + place], 1) < site.y) {
    at = first_record + atomicAdd(&log[0], 4 + site.z) + 4;
    var words = array(vec4(place, item), first, second);
    for (var k = 0u; k < 4 + min(site.z, 8); k++) { put(log, at - 4 + k, words[k / 4][k % 4]); }
  }
  return at;
}

fn open_record(log: array<atomic<u32>>, site: vec3u) -> u32 {
  return record(log, site, vec4u(), vec4u());
}

fn checked_point(log: array<atomic<u32>>, site: vec3u, index: vec3u, size: vec3u) -> vec3u {
  if (any(index >= size)) { record(log, site, vec4(index, 0), vec4(size, 0)); }
  return index;
}

// `more` elements after the first are touched too.
fn checked_index(log: array<atomic<u32>>, site: vec3u, index: u32, size: vec3u, more: u32) -> u32 {
  let count = count_of(size);
  if (index >= count || more >= count - index) {
    record(log, site, vec4(max(index, count), 0, 0, 0), vec4(size, 0));
  }
  return index;
}

// By its bits, as a GPU may take every float for finite in a comparison.
fn larger_magnitude(so_far: u32, number: f32) -> u32 {
  return max(so_far, bitcast<u32>(number) & 0x7fffffff);
}

fn check_finite(log: array<atomic<u32>>, site: vec3u, index: vec3u, magnitude: u32) {
  if (magnitude >= 0x7f800000) { record(log, site, vec4(index, magnitude), vec4u()); }
}

fn count_of(size: vec3u) -> u32 {
  return size.x * size.y * size.z;
}

fn number_of(point: vec3u, size: vec3u) -> u32 {
  return point.x + size.x * (point.y + size.y * point.z);
}

fn point_of(number: u32, size: vec3u) -> vec3u {
  return vec3(number % size.x, number / size.x % size.y, number / size.x / size.y);
}

// A stamp has a period in its high bits, and who touched the cell in the rest. Groups never wait for each other, so
// they have one period. The items of a group start a new one at each barrier.
const ITEM_BITS = 11u;
const LAST_PERIOD = (1u << (32 - ITEM_BITS)) - 1;

fn pass_barrier() {
  barriers = min(barriers + 1, LAST_PERIOD);
}

fn are_rivals(ours: u32, theirs: u32, who: u32) -> bool {
  return ours != theirs && (ours ^ theirs) <= who;
}

// A cell has three words: the largest stamp of a store, and the largest and the least of the last period's loads.
// This adds ours, and gives a rival's stamp with whether that stored, or zeros.
fn meet(shadow: array<atomic<u32>>, at: u32, stamp: u32, who: u32, stores: bool) -> vec2u {
  var found = vec2u();
  if (stores) {
    let storer = atomicMax(&shadow[at], stamp);
    let largest = atomicLoad(&shadow[at + 1]);
    let least = atomicLoad(&shadow[at + 2]) ^ who;
    found = select(found, vec2(least, 0), are_rivals(stamp, least, who));
    found = select(found, vec2(largest, 0), are_rivals(stamp, largest, who));
    found = select(found, vec2(storer, 1), are_rivals(stamp, storer, who));
  } else {
    atomicMax(&shadow[at + 1], stamp);
    atomicMax(&shadow[at + 2], stamp ^ who);
    let storer = atomicLoad(&shadow[at]);
    found = select(found, vec2(storer, 1), are_rivals(stamp, storer, who));
  }
  return found;
}

// `bytes` has the stride of the elements, and the offset and the size of what is touched within one. A cell size of
// zero means that the area has no shadow.
fn watch(log: array<atomic<u32>>, shadow: array<atomic<u32>>, site: vec3u, index: vec3u, area: vec4u, point: vec3u,
         bytes: vec3u, stores: bool, is_local: bool, cooperates: bool) {
  let stamp = ((barriers + 1) << ITEM_BITS) | member;
  let is_watched = area.y != 0 && (!is_local || group < local_shadow.y) && barriers < LAST_PERIOD;
  let cell = (dot(point, vec3(1, area.zw)) * bytes.x + bytes.y) / area.y;
  var at = area.x + 3 * (u32(!is_local) + u32(cooperates)) * cell + select(0, group * local_shadow.x, is_local);
  var other_group = vec2u();
  var other_item = vec2u();
  for (var done = select(bytes.z, 0, is_watched); done < bytes.z; done += area.y) {
    if (!is_local) {
      let found = meet(shadow, at, 0x80000000 | group, 0x7fffffff, stores);
      other_group = select(other_group, found, found.x != 0);
      at += 3;
    }
    if (cooperates) {
      let found = meet(shadow, at, stamp, (1u << ITEM_BITS) - 1, stores);
      other_item = select(other_item, found, found.x != 0);
      at += 3;
    }
  }
  if (other_group.x != 0 || other_item.x != 0) {
    let is_group = other_group.x != 0;
    let other = select(vec3(other_item.y, group, other_item.x % (1u << ITEM_BITS)),
                       vec3(other_group.y, other_group.x & 0x7fffffff, 0xffffffff), is_group);
    record(log, site, vec4(index, other.x), vec4(other.yz, groups.xy));
  }
}

// It never runs. Its parameters are those that a checked kernel gains, and its calls have each function lowered.
@kernel fn library(@index at: vec3u, @range size: vec3u, group_size: vec3u, places: vec2u, local: vec2u,
                   log: array<atomic<u32>>, shadow: array<atomic<u32>>) {
  start(at, size, group_size, places, local);
  open_record(log, point_of(0, at));
  pass_barrier();
  check_finite(log, at, checked_point(log, at, at, at), larger_magnitude(checked_index(log, at, 0, at, 0), 0));
  watch(log, shadow, at, at, vec4u(), at, at, false, false, false);
}
