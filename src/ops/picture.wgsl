alias Canvas = texture_storage_2d<rgba8unorm, write>;

// A canvas takes colours that are multiplied by their alpha.
fn premultiplied(pixel: u32) -> vec4f {
  let colour = unpack4x8unorm(pixel);
  return vec4(colour.rgb * colour.a, colour.a);
}

fn grey(number: f32, black: f32, white: f32) -> vec4f {
  return vec4(vec3((number - black) / (white - black)), 1);
}

// A GPU may round a texel either way, so the colour is rounded first.
fn paint(canvas: Canvas, p: vec2u, colour: vec4f) {
  textureStore(canvas, p, unpack4x8unorm(pack4x8unorm(colour)));
}

@kernel fn rgba_to_texture(@index p: vec2u, source: array<u32>, canvas: Canvas) {
  paint(canvas, p, premultiplied(source[p]));
}

@kernel fn numbers_to_texture<T>(@index p: vec2u, source: array<T>, black: f32, white: f32, canvas: Canvas) {
  paint(canvas, p, grey(f32(source[p]), black, white));
}

@kernel fn rgba_to_bgra(@index p: vec2u, source: array<u32>, pixels: array<u32>) {
  pixels[p] = pack4x8unorm(premultiplied(source[p]).bgra);
}

@kernel fn numbers_to_bgra<T>(@index p: vec2u, source: array<T>, black: f32, white: f32, pixels: array<u32>) {
  pixels[p] = pack4x8unorm(grey(f32(source[p]), black, white));
}
