// Before this stand `AXIS` and `moved`. BUTTERFLY is replaced by the function that transforms `RADIX` points.

override RADIX = 2u;
override INVERSE = false;
const SIGN = select(-1.0, 1.0, INVERSE);
alias Points = array<vec2f, RADIX>;

fn times(a: vec2f, b: vec2f) -> vec2f {
  return a.x * b + a.y * vec2(-b.y, b.x);
}

fn conjugate(a: vec2f) -> vec2f {
  return vec2(a.x, -a.y);
}

// By a quarter of a turn, in the transform's direction.
fn turned(a: vec2f) -> vec2f {
  return SIGN * vec2(-a.y, a.x);
}

// The point at k / n of a turn. WGSL promises only eleven bits of `sin` and `cos`, so this has series of its own, for
// the angle from the nearest quarter.
fn root(k: u32, n: u32) -> vec2f {
  let step = 1 / f32(n);
  let quarters = u32(4 * f32(k) * step + 0.5);
  let angle = f32(i32(4 * k - quarters * n)) * step * (SIGN * 1.5707963268);
  let square = angle * angle;
  let tail = vec2(1.0 / 24, 1.0 / 120) - square * (vec2(1.0 / 720, 1.0 / 5040) - square * vec2(1.0 / 40320, 1.0 / 362880));
  let near = vec2(1, angle) * (1 - square * (vec2(1.0 / 2, 1.0 / 6) - square * tail));
  let within_half = select(near, turned(near), (quarters & 1) != 0);
  return select(within_half, -within_half, (quarters & 2) != 0);
}

fn four(a: vec2f, b: vec2f, c: vec2f, d: vec2f) -> mat4x2f {
  let odd = turned(b - d);
  return mat4x2f((a + c) + (b + d), (a - c) + odd, (a + c) - (b + d), (a - c) - odd);
}

const EIGHTH = vec2f(0.7071067812, SIGN * 0.7071067812);
const SIXTEENTH = vec2f(0.9238795325, SIGN * 0.3826834324);
const THREE_SIXTEENTHS = vec2f(0.3826834324, SIGN * 0.9238795325);

fn of_two(v: Points) -> Points {
  return Points(v[0] + v[1], v[0] - v[1]);
}

fn of_four(v: Points) -> Points {
  let x = four(v[0], v[1], v[2], v[3]);
  return Points(x[0], x[1], x[2], x[3]);
}

fn of_eight(v: Points) -> Points {
  let even = four(v[0], v[2], v[4], v[6]);
  let odd = four(v[1], v[3], v[5], v[7]);
  let twisted = mat4x2f(odd[0], times(odd[1], EIGHTH), turned(odd[2]), turned(times(odd[3], EIGHTH)));
  let low = even + twisted;
  let high = even - twisted;
  return Points(low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]);
}

fn of_sixteen(v: Points) -> Points {
  let a = four(v[0], v[4], v[8], v[12]);
  let b = four(v[1], v[5], v[9], v[13]);
  let c = four(v[2], v[6], v[10], v[14]);
  let d = four(v[3], v[7], v[11], v[15]);
  let w = four(a[0], b[0], c[0], d[0]);
  let x = four(a[1], times(b[1], SIXTEENTH), times(c[1], EIGHTH), times(d[1], THREE_SIXTEENTHS));
  let y = four(a[2], times(b[2], EIGHTH), turned(c[2]), turned(times(d[2], EIGHTH)));
  let z = four(a[3], times(b[3], THREE_SIXTEENTHS), turned(times(c[3], EIGHTH)), -times(d[3], SIXTEENTH));
  return Points(w[0], x[0], y[0], z[0], w[1], x[1], y[1], z[1], w[2], x[2], y[2], z[2], w[3], x[3], y[3], z[3]);
}

// By the definition. Opposite points have conjugate roots, and so do opposite results.
fn of_odd(v: Points) -> Points {
  var roots: Points;
  var x: Points;
  x[0] = v[0];
  for (var q = 1u; q <= RADIX / 2; q++) {
    roots[q] = root(q, RADIX);
    roots[RADIX - q] = conjugate(roots[q]);
    x[0] += v[q] + v[RADIX - q];
  }
  for (var k = 1u; k <= RADIX / 2; k++) {
    var even = v[0];
    var odd = vec2f();
    for (var q = 1u; q <= RADIX / 2; q++) {
      let w = roots[q * k % RADIX];
      even += w.x * (v[q] + v[RADIX - q]);
      odd += w.y * (v[q] - v[RADIX - q]);
    }
    x[k] = even + vec2(-odd.y, odd.x);
    x[RADIX - k] = even - vec2(-odd.y, odd.x);
  }
  return x;
}

// A stage of Stockham's FFT. It joins transforms of length `span`, `RADIX` at a time, with an item for each butterfly.
@kernel fn stage(@index p: vec3u, @range size: vec3u, span: u32, source: array<vec2f>, results: array<vec2f>) {
  let k = p[AXIS] % span;
  let step = root(k, span * RADIX);
  var twiddle = vec2f(select(1, 1 / f32(RADIX), INVERSE), 0);
  var points: Points;
  for (var q = 0u; q < RADIX; q++) {
    points[q] = times(source[moved(p, p[AXIS] + q * size[AXIS])], twiddle);
    twiddle = times(twiddle, step);
  }
  let joined = BUTTERFLY(points);
  for (var q = 0u; q < RADIX; q++) {
    results[moved(p, (p[AXIS] - k) * RADIX + k + q * span)] = joined[q];
  }
}

// The rest is Bluestein's way for any other length: a convolution with a chirp, which longer transforms work out.

// For k below 2²⁷, whose square would overflow.
fn square_modulo(k: u32, modulus: u32) -> u32 {
  var rest = 0u;
  for (var digit = 0u; digit < 9; digit++) {
    rest = (8 * rest + k * extractBits(k, 24 - 3 * digit, 3)) % modulus;
  }
  return rest;
}

// Negative places wrap around to the end.
@kernel fn make_chirp(@index i: u32, @range padded: u32, signal: array<vec2f>, chirp: array<vec2f>) {
  let n = shape(&signal)[AXIS];
  let k = min(i, padded - i);
  chirp[i] = select(vec2f(), conjugate(root(square_modulo(k, 2 * n), 2 * n)), k < n);
}

@kernel fn pad(@index p: vec3u, chirp: array<vec2f>, padded: array<vec2f>, signal: array<vec2f>) {
  padded[p] = times(signal[p], conjugate(chirp[p[AXIS]]));
}

@kernel fn weigh(@index p: vec3u, response: array<vec2f>, spectrum: array<vec2f>, results: array<vec2f>) {
  results[p] = times(spectrum[p], response[p[AXIS]]);
}

// The stores of the padding fall outside.
@kernel fn crop(@index p: vec3u, chirp: array<vec2f>, padded: array<vec2f>, results: array<vec2f>) {
  results[p] = times(padded[p], conjugate(chirp[p[AXIS]])) / select(1, f32(shape(&results)[AXIS]), INVERSE);
}
