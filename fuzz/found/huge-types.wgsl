var<private> a: array<array<vec4f, 0x7fffffff>, 0x7fffffff>;
var<private> b: array<array<vec4f, 0x7fffffff>, 0x7fffffff>;
@kernel fn k(@index i: u32, y: array<f32>, @reduce(add) t: f32) { y[i] = a[i][i].x + b[i][0].y; combine(t, 1); }
