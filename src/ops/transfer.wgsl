@kernel fn fill<T>(@index i: u32, value: T, buffer: array<T>) {
  buffer[i] = value;
}

@kernel fn copy_elements<T>(@index i: u32, source: array<T>, buffer: array<T>) {
  buffer[i] = source[i];
}

// The same in blocks of 16 bytes, whatever the type and offset. `edges` has the bytes to spare in the first and last.

fn below(bytes: u32) -> vec4u {
  let bits = 8 * (clamp(vec4u(bytes), vec4u(0, 4, 8, 12), vec4u(4, 8, 12, 16)) - vec4u(0, 4, 8, 12));
  return select((vec4u(1) << bits) - 1, vec4u(0xffffffff), bits == vec4u(32));
}

fn put(blocks: array<vec4u>, i: u32, edges: vec2u, value: vec4u) {
  let spared = select(vec2u(), edges, vec2(i == 0, i == arrayLength(&blocks) - 1));
  if (all(spared == vec2u())) {
    blocks[i] = value;
  } else {
    let mask = below(16 - spared.y) & ~below(spared.x);
    blocks[i] = (blocks[i] & ~mask) | (value & mask);
  }
}

// The bytes of an element.
override STRIDE = 4u;

@kernel fn fill_blocks(@index i: u32, value: vec4u, edges: vec2u, blocks: array<vec4u>) {
  let word = value.x * select(select(1u, 0x10001u, STRIDE == 2), 0x1010101u, STRIDE == 1);
  put(blocks, i, edges, select(select(vec4u(word), value.xyxy, STRIDE == 8), value, STRIDE == 16));
}

// How far into a block of the source each block of the target starts.
override SHIFT = 0u;

@kernel fn copy_blocks(@index i: u32, source: array<vec4u>, lag: u32, edges: vec2u, blocks: array<vec4u>) {
  var value = source[i - lag];
  if (SHIFT != 0) {
    let next = source[i - lag + 1];
    let words = array(value.x, value.y, value.z, value.w, next.x, next.y, next.z, next.w);
    const first = SHIFT / 4;
    const bits = SHIFT % 4 * 8;
    value = vec4(words[first], words[first + 1], words[first + 2], words[first + 3]);
    if (bits != 0) {
      let above = vec4(value.yzw, words[first + 4]);
      value = (value >> vec4(bits)) | (above << vec4((32 - bits) % 32));
    }
  }
  put(blocks, i, edges, value);
}

// Debug mode checks what this loads.
@kernel fn inspect<T>(@index i: u32, result: array<T>) {
  _ = result[i];
}
