override BLUE_FIRST = false;

// A canvas takes colours that are multiplied by their alpha.
@kernel fn from_rgba(@index p: vec2u, source: array<u32>, pixels: array<u32>) {
  let colour = unpack4x8unorm(source[p]);
  pixels[p] = pack4x8unorm(vec4(select(colour.rgb, colour.bgr, BLUE_FIRST) * colour.a, colour.a));
}

@kernel fn from_numbers<T>(@index p: vec2u, source: array<T>, black: f32, white: f32, pixels: array<u32>) {
  pixels[p] = pack4x8unorm(vec4(vec3((f32(source[p]) - black) / (white - black)), 1));
}
