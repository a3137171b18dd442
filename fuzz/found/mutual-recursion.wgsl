fn f(a: u32) -> u32 { return g(a); }
fn g(a: u32) -> u32 { return f(a); }
@kernel fn k(@index i: u32, x: array<u32>, y: array<u32>) { y[i] = f(i); }
