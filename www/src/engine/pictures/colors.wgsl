// From places on a scale to pixels, which are RGBA8.

fn colorAt(ramp: array<u32>, along: f32) -> u32 {
  return ramp[u32(saturate(along) * f32(arrayLength(&ramp) - 1) + 0.5)];
}

@kernel fn shade(@index i: u32, places: array<f32>, ramp: array<u32>, notFinite: u32, pixels: array<u32>) {
  pixels[i] = select(colorAt(ramp, places[i]), notFinite, places[i] == NOT_FINITE);
}

@kernel fn blend(
  @index i: u32,
  red: array<f32>,
  green: array<f32>,
  blue: array<f32>,
  notFinite: u32,
  pixels: array<u32>,
) {
  let color = vec3(red[i], green[i], blue[i]);
  pixels[i] = select(pack4x8unorm(vec4(color, 1)), notFinite, any(color == vec3(NOT_FINITE)));
}

@kernel fn take(@index i: u32, first: u32, values: array<u32>, pixels: array<u32>) {
  pixels[i] = values[first + i];
}

// Rounding may put a point at the end of its scale a little past it.
const SLACK = 1e-4;

// Each pixel counts the dots that cover it, and keeps the front one: 1 + its index, below its nearness. Neither depends
// on the order in which the points come.
@kernel fn splat(
  @index i: u32,
  xs: array<f32>,
  ys: array<f32>,
  zs: array<f32>,
  camera: mat4x4f,
  radius: f32,
  indexBits: u32,
  hits: array<atomic<u32>>,
  fronts: array<atomic<u32>>,
) {
  let point = vec3(xs[i], ys[i], zs[i]);
  if (any(abs(point - 0.5) > vec3(0.5 + SLACK))) { return; }
  let projected = camera * vec4(point, 1);
  let seen = projected.xyz / projected.w;
  let center = vec2i(floor(seen.xy * vec2f(shape(&hits).xy)));
  let nearness = u32(saturate(seen.z) * 0xffffff) >> (max(indexBits, 8) - 8);
  let reach = i32(radius);
  for (var down = -reach; down <= reach; down++) {
    for (var across = -reach; across <= reach; across++) {
      let pixel = vec2u(center + vec2(across, down));
      if (f32(across * across + down * down) <= radius * radius && all(pixel < shape(&hits).xy)) {
        atomicAdd(&hits[pixel], 1);
        atomicMax(&fronts[pixel], (nearness << indexBits) | (i + 1));
      }
    }
  }
}

// From 0 for no dot to 1 for a `crowd` of them.
fn density(hits: u32, crowd: f32) -> f32 { return saturate(log2(1 + f32(hits)) / log2(1 + crowd)); }

@kernel fn glow(@index i: u32, hits: array<u32>, crowd: f32, ramp: array<u32>, pixels: array<u32>) {
  pixels[i] = colorAt(ramp, select(0.2 + 0.8 * density(hits[i], crowd), 0.0, hits[i] == 0));
}

// A pixel has its front point's colour. A dot by itself has only the brightness `dimmest`.
@kernel fn tint(
  @index i: u32,
  hits: array<u32>,
  fronts: array<u32>,
  indexBits: u32,
  colors: array<u32>,
  crowd: f32,
  dimmest: f32,
  background: u32,
  pixels: array<u32>,
) {
  var pixel = background;
  if (hits[i] > 0) {
    let color = unpack4x8unorm(colors[extractBits(fronts[i], 0, indexBits) - 1]).rgb;
    pixel = pack4x8unorm(vec4(mix(dimmest, 1.0, density(hits[i] - 1, crowd)) * color, 1));
  }
  pixels[i] = pixel;
}
