@kernel fn k(@index i: u32, x: array<u32>, y: array<u32>) { y[i] = select(1) + clamp() + min(x) + vec2().x + arrayLength(); copy(x); }
