// From the scalars of a buffer to places on a scale. It follows the declarations of scalars.ts for one type: `Stored`,
// `Wide`, `valueAt`, `floatBitsAt`, `isBelow` and `gap`. Scalar i lies at `first + i * stride`.

const INFINITY = 0x7f800000u;
const MAGNITUDE = 0x7fffffffu;
const LEAST_SPAN = 1e-30;

// The ends that the user has set, as gaps from `origin`.
struct Limits { origin: Wide, low: f32, high: f32, hasLow: u32, hasHigh: u32 }

// `counts` has the values that are finite, fractional, NaN and infinite. The ends are of the finite ones, if any.
struct Census { counts: vec4u, least: Wide, most: Wide }

fn joined(a: Census, b: Census) -> Census {
  var both = a;
  both.counts += b.counts;
  if (b.counts.x > 0) {
    if (a.counts.x == 0 || isBelow(b.least, a.least)) { both.least = b.least; }
    if (a.counts.x == 0 || isBelow(a.most, b.most)) { both.most = b.most; }
  }
  return both;
}

// Each item takes many of the `count` scalars, since a software adapter is slow to join what items have found.
@kernel fn survey(
  @index item: u32,
  @range items: u32,
  count: u32,
  first: u32,
  stride: u32,
  values: array<Stored>,
  @reduce(joined, Census()) census: Census,
) {
  var found = Census();
  for (var i = item; i < count; i += items) {
    let at = first + i * stride;
    let magnitude = floatBitsAt(values, at) & MAGNITUDE;
    let isFinite = magnitude < INFINITY;
    let isFractional = isFinite && fract(bitcast<f32>(magnitude)) != 0;
    let counts = vec4u(vec4(isFinite, isFractional, magnitude > INFINITY, magnitude == INFINITY));
    found = joined(found, Census(counts, valueAt(values, at), valueAt(values, at)));
  }
  combine(census, found);
}

// 0 at the low end and 1 at the high one, or `flatPlace` if those are one value.
@kernel fn place(
  @index i: u32,
  first: u32,
  stride: u32,
  values: array<Stored>,
  census: Census,
  limits: Limits,
  flatPlace: f32,
  places: array<f32>,
) {
  let hasLow = limits.hasLow != 0;
  let hasHigh = limits.hasHigh != 0;
  let origin = select(census.least, limits.origin, hasLow || hasHigh);
  var low = select(gap(census.least, origin), limits.low, hasLow);
  var high = select(gap(census.most, origin), limits.high, hasHigh);
  // One limit may lie beyond all the values, and the scale must not turn over for that.
  if (hasLow && !hasHigh && high <= low) { high = low + LEAST_SPAN + abs(low); }
  if (hasHigh && !hasLow && high <= low) { low = high - LEAST_SPAN - abs(high); }

  let at = first + i * stride;
  var along = NOT_FINITE;
  if ((floatBitsAt(values, at) & MAGNITUDE) < INFINITY) {
    let span = abs(high - low);
    // Far outside is as good as just outside, and cannot overflow.
    let distance = clamp(sign(high - low) * (gap(valueAt(values, at), origin) - low), -span, 2 * span);
    along = select(distance / span, flatPlace, span == 0);
  }
  places[i] = along;
}

// Of two magnitudes, as bits. Those sort as numbers do, with NaN above infinity.
fn hypotenuse(a: u32, b: u32) -> u32 {
  let larger = max(a, b);
  if (larger >= INFINITY || min(a, b) == 0) { return larger; }
  let size = bitcast<f32>(larger);
  let unit = select(select(1.0, 0x1p-70, size < 1e-15), 0x1p70, size > 1e15);
  return bitcast<u32>(unit * length(bitcast<vec2f>(vec2(a, b)) / unit));
}

// Takes the scalars at `offsets` from item i's into its length, which is the bits of an f32.
@kernel fn lengthen(
  @index i: u32,
  first: u32,
  stride: u32,
  values: array<Stored>,
  offsets: array<u32>,
  lengths: array<u32>,
) {
  var total = lengths[i];
  for (var lane = 0u; lane < arrayLength(&offsets); lane++) {
    total = hypotenuse(total, floatBitsAt(values, first + i * stride + offsets[lane]) & MAGNITUDE);
  }
  lengths[i] = total;
}
