const A = B + 1; const B = A * 2;
@kernel fn k(@index i: u32, x: array<u32>, y: array<u32>) { y[A] = x[B]; }
