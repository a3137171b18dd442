alias A = B; alias B = A;
fn f(p: A) -> u32 { return *p; }
@kernel fn k(a: A, y: array<u32>) { y[0] = f(a); }
