@kernel fn k(@index i: u32, x: array<u32>, y: array<u32>) { y[i] = x[i * 0xffffffffu * 0xffffffffu + (i << 31) - 0xffffffffu / (i - i)]; }
