struct S { a: array<S, 2> }
@kernel fn k(s: S, y: array<u32>) { y[0] = 1; }
