@kernel fn k(@index i: u32, x: array<u32>, y: array<u32>) { for (var a = 0u; a < 0x7ffffff0u; a++) { for (var b = 0u; b < 0x7ffffff0u; b++) { y[i] += x[i + 1]; } } }
