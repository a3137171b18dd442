// Every source sees these, unless it declares the name itself.

// The key is the seed and the stream's number. The counter is that of the next block, with its low word first.
struct RandomStream { key: vec2u, counter: vec2u, spare: u32, has_spare: u32 }

// Threefry-2x32 with 20 rounds, from Salmon and others, "Parallel Random Numbers: As Easy as 1, 2, 3" (2011).
fn random_block(key: vec2u, counter: vec2u) -> vec2u {
  var keys = vec3(key, key.x ^ key.y ^ 0x1bd11bda);
  var x = counter + key;
  for (var injection = 1u; injection <= 5; injection++) {
    let rotations = select(vec4u(17, 29, 16, 24), vec4u(13, 15, 26, 6), injection % 2 == 1);
    for (var k = 0; k < 4; k++) {
      x.x += x.y;
      x.y = ((x.y << rotations[k]) | (x.y >> (32 - rotations[k]))) ^ x.x;
    }
    keys = keys.yzx;
    x += keys.xy + vec2(0, injection);
  }
  return x;
}

fn random_stream(seed: u32, i: u32) -> RandomStream {
  return RandomStream(vec2(seed, i), vec2u(), 0, 0);
}

fn random_u32(stream: ptr<function, RandomStream>) -> u32 {
  (*stream).has_spare ^= 1;
  if ((*stream).has_spare == 0) {
    return (*stream).spare;
  }
  let counter = (*stream).counter;
  let block = random_block((*stream).key, counter);
  (*stream).counter = counter + vec2(1, u32(counter.x == 0xffffffff));
  (*stream).spare = block.y;
  return block.x;
}

fn random_f32(stream: ptr<function, RandomStream>) -> f32 {
  return f32(random_u32(stream) >> 8) * 0x1p-24;
}

// Box and Muller's way. A logarithm near 1 may have the wrong sign, and a cosine is accurate only within ±π.
fn random_normal(stream: ptr<function, RandomStream>) -> f32 {
  let uniform_number = (f32(random_u32(stream)) + 0.5) * 0x1p-32;
  let radius = sqrt(max(-2 * log(uniform_number), 0));
  return radius * cos(6.2831853 * (random_f32(stream) - 0.5));
}
