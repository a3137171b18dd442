// Bins are found in 64-bit integers, as float arithmetic would put values on an edge in the wrong one.
// Before this stand `join`, which multiplies two of those, and the type `Input`.

fn minus(a: vec2u, b: vec2u) -> vec2u {
  return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn is_less(a: vec2u, b: vec2u) -> bool {
  return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x));
}

fn roughly(a: vec2u) -> f32 {
  return f32(a.x) + f32(a.y) * 0x1p32;
}

fn tally(bins: array<u32>, value: vec2u, low: vec2u, high: vec2u) {
  let count = arrayLength(&bins);
  let distance = minus(value, low);
  let width = minus(high, low);
  let estimate = roughly(distance) * (f32(count) / max(roughly(width), 1));
  var bin = u32(estimate);
  if (abs(estimate - round(estimate)) <= estimate * 0x1p-20) {
    bin = u32(round(estimate));
    bin -= u32(is_less(join(distance, vec2(count, 0)), join(width, vec2(bin, 0))));
  }
  if (!is_less(width, distance) & (i32(width.y) >= 0)) {
    combine(bins[select(min(bin, count - 1), count - 1, all(distance == width))], 1u);
  }
}

@kernel fn of_integers(@index i: u32, source: array<Input>, low: vec2u, high: vec2u, @reduce(add) bins: array<u32>) {
  let value = vec2(u32(source[i]), select(0u, 0xffffffffu, source[i] < 0));
  let count = arrayLength(&bins);
  let distance = minus(value, low);
  let width = minus(high, low);
  // Mostly 32 bits will do.
  if ((width.y != 0) | (width.x == 0) | (join(width, vec2(count, 0)).y != 0)) {
    tally(bins, value, low, high);
  } else if ((distance.y == 0) & (distance.x <= width.x)) {
    var bin = distance.x;
    if (width.x != count) {
      bin = bin * count / width.x;
    }
    combine(bins[min(bin, count - 1)], 1u);
  }
}

fn exponent(value: f32) -> u32 {
  return max((bitcast<u32>(value) >> 23) & 255, 1);
}

// Rounded down to a fixed point that lies 38 bits below the largest exponent.
fn fixed(value: f32, largest: u32) -> vec2u {
  let bits = bitcast<u32>(value);
  let size = i32((bits & 0x7fffffff) - ((exponent(value) - 1) << 23));
  let digits = select(size, -size, bits >= 0x80000000);
  let below = largest - exponent(value);
  let whole = digits >> min(max(below, 14) - 14, 31);
  let up = 14 - min(below, 14);
  return vec2(u32(whole) << up, u32((whole >> 1) >> (31 - up)));
}

// In the order of the floats, which a comparison loses for subnormals.
fn rank(value: f32) -> i32 {
  let bits = bitcast<i32>(value);
  return select(bits, -(bits & 0x7fffffff), bits < 0);
}

@kernel fn of_floats(@index i: u32, source: array<Input>, low: f32, high: f32, @reduce(add) bins: array<u32>) {
  let value = f32(source[i]);
  let largest = min(max(exponent(low), exponent(high)), 254);
  let scale = f32(arrayLength(&bins)) / (high - low);
  let estimate = (value - low) * scale;
  let margin = max(abs(low), abs(high)) * scale * 0x1p-18;
  // Far from an edge floats will do, unless the limits are near enough to their ends to overflow or be flushed.
  let trusted = select(0, (largest + 1) << 23, (largest - 64 < 128) & (rank(low) < rank(high)));
  // The bits rule out NaN and infinity, which a comparison need not.
  if (((bitcast<u32>(value) & 0x7fffffff) < trusted) & (abs(fract(estimate) - 0.5) < 0.5 - margin)) {
    combine(bins[i32(floor(estimate))], 1u);
  } else if ((exponent(value) <= largest) & (rank(value) >= rank(low)) & (rank(value) <= rank(high))) {
    tally(bins, fixed(value, largest), fixed(low, largest), fixed(high, largest));
  }
}
