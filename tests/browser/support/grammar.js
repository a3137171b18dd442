// Small shaders that between them use each production of WGSL's grammar. A title names the productions.
//
// A `body` has the variables `a` = 7 and `b` = -3, which the compiler cannot know, and `put(value)` appends an `i32` to
// the results. `before` and `after` stand at the two ends of the module. `data` declares the second buffer
// in another way, and `holds` then names its elements.

/** `a` and `b`, and then 1, 2, 3 and so on. */
export const INPUT = Array.from({ length: 1020 }, (_, index) => [7, -3][index] ?? index - 1);

export function shaderOf({
  before = '',
  body = '',
  after = '',
  data = '@group(0) @binding(1) var<storage, read_write> data: array<i32>;',
  entry = '@compute @workgroup_size(1) fn main()',
}) {
  return `${before}
    @group(0) @binding(0) var<storage, read_write> results: array<i32>;
    ${data}
    var<private> filled = 2;
    fn put(value: i32) { results[filled] = value; filled++; }
    ${entry} {
      _ = &data;
      var a = results[0];
      var b = results[1];
      ${body}
    }
    ${after}`;
}

const storage = (type) => `@group(0) @binding(1) var<storage, read_write> data: ${type};`;

const TOKENS = {
  'blankspace and comments': {
    body: `put(a\t+\v\f\u0085\u200e\u200f\u2028\u2029b); // put(1);\r put(2);
      /* put(3); /* nested */ put(4); // */ put(a/**/- /***/b); /*/ put(5); */ put(a /*/*/**/*/*/ * 2);`,
  },
  ident: {
    before: 'struct Größe { 高さ: i32, _w: i32 } const Δέλτα = 2; fn 𐰓𐰏𐰇(ℝ: i32) -> i32 { return ℝ + 1; }',
    body: `let réflexion = Größe(a, b); let _1 = 3; let गुलाबी = 4; let سلام = 5;
      put(réflexion.高さ * Δέλτα + réflexion._w); put(𐰓𐰏𐰇(_1) + गुलाबी * سلام);`,
  },
  bool_literal: { body: 'put(i32(true)); put(i32(false)); put(select(a, b, true));' },
  'decimal_int_literal and hex_int_literal': {
    body: `put(0); put(0i); put(i32(0u)); put(123); put(2147483647i); put(-2147483648); put(bitcast<i32>(4294967295u));
      put(0x0); put(0X1f); put(0xAbCi); put(0x1e+2); put(0xe-1); put(bitcast<i32>(0xffffffffu)); put(0x100000000 >> 8);`,
  },
  decimal_float_literal: {
    body: `for (var k = 0; k < 13; k++) {
        put(bitcast<i32>(array(0f, 12f, 1., .5, 01.25, 0.e+4f, 1e3, 1E-3, 2.5e2f, .1e+1, 1.f, 3.4e38, 0.1)[k]));
      }`,
  },
  hex_float_literal: {
    body: `for (var k = 0; k < 8; k++) {
        put(bitcast<i32>(array(0xa.fp+2, 0x1P+4f, 0X.3, 0x3p+2, 0X1.fp-4, 0x3.2p+2f, 0x1.f, 0x1.)[k]));
      }`,
  },
  'template lists, and the comparisons that look like them': {
    before: 'const N = 4; fn both(p: bool, q: bool) -> i32 { return i32(p) + 2 * i32(q); }',
    body: `var v: vec2<i32>= vec2<i32,>(a, b); var w: array<vec2<i32>, 1>= array<vec2<i32>,1,>(v);
      let nested = array<array<i32, 1<<1>, (N>>1)>(); let sized = array<i32, select(1, 2, N>=4)>(a, b);
      var deep: array<vec2<vec_of>, i32(N>2)>; let p: ptr<function, vec2<i32>>= &v;
      put(w[0].y + nested[1][1] + sized[1] + deep[0].x + (*p).x);
      put(i32(a<b || b>a)); put(i32(a>b && b<a)); put(both((a<b), a>b)); put(both(a<=b, a>=b)); put(i32(a<(b>>1u)));`,
    after: 'alias vec_of = i32;',
  },
};

const DIRECTIVES = {
  'enable_directive, and f16 literals': {
    needs: 'f16',
    before: 'enable f16,;',
    body: 'put(i32(4h * f16(a) + 1.5h + .5h + 1e1h + vec2h(2).y + mat2x2h(1, 2, 3, 4)[1].x));',
  },
  'hex_float_literal, as an f16': {
    needs: 'f16',
    before: 'enable f16;',
    body: 'put(i32(0x1.8p2h * f16(a)));',
  },
  requires_directive: {
    before: 'requires packed_4x8_integer_dot_product, pointer_composite_access,;',
    body: 'put(dot4I8Packed(u32(a), u32(b))); var v = vec2(a, b); let p = &v; p.x += p[1]; put(p.x);',
  },
  'diagnostic_directive and diagnostic_rule_name': {
    before: `diagnostic(off, derivative_uniformity); diagnostic(info, some.rule,); diagnostic(warning, other.rule);`,
    body: 'put(a);',
  },
};

const DECLARATIONS = {
  'global_decl: in any order, and empty': {
    before: ';; const A = B + 1;; fn early() -> Late { return Late(late()); };',
    body: 'put(early().value);',
    after: 'const B = 2; struct Late { value: Int }; fn late() -> Int { return A; } alias Int = i32;;',
  },
  'global_value_decl: const': {
    before: `const I = 1 << 40; const F = 1.0 / 3; const T: u32 = 5; const V = vec3(1, 2, 3); const M = mat2x2(1, 2, 3, 4);
      const LIST = array(V, V.zyx); const YES = I > T0; const T0 = 0;`,
    body: `put(I >> 38); put(bitcast<i32>(f32(F))); put(i32(T)); put(V[a % 3]); put(i32(M[1][a & 1]));
      put(LIST[a & 1].x); put(i32(YES)); put(i32(V.y + T)); put(i32(V.z * 1.5));`,
  },
  'global_value_decl: override': {
    before: `override A = 3; @id(7) override B: u32 = u32(A) * 2; @id(1 + 1,) override ON = true; override F = 0.5;
      var<workgroup> shared_words: array<i32, B>; var<private> start = A + 1;`,
    body: 'shared_words[B - 1] = A; put(shared_words[5]); put(i32(ON)); put(i32(F * 8)); put(start);',
  },
  'global_variable_decl: private and workgroup': {
    before: `struct S { v: vec2i, list: array<i32, 2> }
      var<private> zero: S; var<private,> given = S(vec2(1, 2), array(3, 4)); var<private> typed: f32 = 2;
      var<private> inferred = array(vec2(1, 2)); var<workgroup> group: S; var<workgroup> count: atomic<i32>;`,
    body: `given.list[a & 1] += b; group = given; atomicAdd(&count, a); workgroupBarrier();
      put(zero.v.y); put(group.list[1]); put(i32(typed)); put(inferred[0].y); put(atomicLoad(&count));
      put(workgroupUniformLoad(&group).v.x);`,
  },
  'global_variable_decl and global_value_decl: of a type that has no name': {
    before:
      'const PARTS = modf(2.5); var<private> parts = PARTS; var<private> split = frexp(vec2(8.0, 3.0));',
    body: 'put(i32(parts.whole)); parts = modf(f32(a) / 2); put(i32(parts.fract * 4)); put(split.exp.x);',
  },
  'global_variable_decl: storage, with constant expressions as its numbers': {
    data: 'const G = 0; @binding(G + 1u,) @group(G) var<storage, read,> data: array<vec2i, 3>;',
    holds: 'vec2i',
    body: 'put(data[1].y); let all = data; put(all[a % 3].x);',
  },
  type_alias_decl: {
    before: `alias Int = i32; alias Pair = vec2<Int>; alias Pairs = array<Pair, 2>; alias Cursor = ptr<function, Pairs>;
      alias Words = array<Int>; alias Again = S; struct S { n: Int }
      fn second(list: Cursor) -> Int { return (*list)[1].y; }`,
    data: storage('Words'),
    body: 'var list = Pairs(Pair(a), Pair(1, b)); put(second(&list)); put(Int(2.5)); put(Again(data[3]).n);',
  },
  'struct_decl, align_attr and size_attr': {
    before: `struct Inner { x: i32, @align(2 * 4,) y: i32, }
      struct Outer { @size(16) first: i32, inner: Inner, @align(16) @size(20,) v: vec3i, last: array<i32> }`,
    data: storage('Outer'),
    body: `put(data.first); put(data.inner.x); put(data.inner.y); put(data.v.z); put(data.last[1]);
      put(i32(arrayLength(&data.last))); data.inner = Inner(a, b); put(data.inner.y);`,
  },
  'const_assert, in the module and in a function': {
    before: 'const N = 2; const_assert N > 1; const_assert(N < 3);',
    body: 'const M = N * 2; const_assert M == 4 && N != M; put(M);',
  },
  'function_decl, param_list and must_use_attr': {
    before: `fn nothing() {} fn early(n: i32,) { if n > 0 { return; } put(n); }
      @must_use fn mixed(n: i32, v: vec2f, list: array<u32, 2>, on: bool) -> f32 {
        return select(v.x, f32(n) + f32(list[1]), on);
      }`,
    body: 'nothing(); early(a); early(b,); put(i32(mixed(a, vec2(1, 2), array(3, 4), true)));',
  },
  'parameters that are pointers': {
    before: `var<private> own: vec2i;
      fn local(p: ptr<function, i32>) { *p += 1; }
      fn inOwn(p: ptr<private, vec2i>) { (*p).y = 5; }`,
    body: 'local(&a); inOwn(&own); put(a); put(own.y);',
  },
  'parameters that are pointers to storage and workgroup memory': {
    before: `var<workgroup> group: array<i32, 2>; struct S { list: array<i32, 2> }
      fn inGroup(p: ptr<workgroup, i32>) { *p = 6; }
      fn local(p: ptr<function, i32>) { *p += 1; }
      fn last(p: ptr<storage, array<i32>, read_write>) -> i32 { return one(&(*p)[arrayLength(p) - 1]); }
      fn one(p: ptr<storage, i32, read_write>) -> i32 { *p *= 2; return *p; }`,
    body: 'inGroup(&group[a & 1]); put(group[1]); put(last(&data)); var s: S; local(&s.list[1]); put(s.list[1]);',
  },
  'compute_attr, workgroup_size_attr and builtin_attr': {
    before: `const WIDE = 2; struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups,) count: vec3u }`,
    entry: `@workgroup_size(WIDE, WIDE + 1, 2u,) @compute
      fn main(@builtin(local_invocation_index) local_invocation_index: u32, ids: Ids,
              @builtin(local_invocation_id) place: vec3<u32>, @builtin(global_invocation_id) id: vec3u,)`,
    body: `let digits = place * vec3(1, 10, 100) + id * 1000 + ids.group + ids.count;
      results[2 + local_invocation_index] = i32(digits.x + digits.y + digits.z);`,
  },
  'the attributes and statements of shaders that draw': {
    body: 'put(a);',
    after: `@group(1) @binding(0) var picture: texture_2d<f32>; @group(1) @binding(1) var smooth_sampler: sampler;
      @group(1) @binding(2) var canvas: texture_storage_2d<rgba8unorm, write>;
      struct Varying { @invariant @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) n: u32,
                       @location(1) @interpolate(perspective) uv: vec2f }
      @vertex fn corner(@builtin(vertex_index) n: u32, @location(0) uv: vec2f) -> Varying { return Varying(vec4f(), n, uv); }
      @fragment fn paint(v: Varying) -> @location(0) vec4f {
        let color = textureSample(picture, smooth_sampler, v.uv);
        if v.n == 0 { discard; }
        return color;
      }`,
  },
  'names that hide predeclared ones': {
    before: `alias f32 = i32; struct vec3f { x: i32 } const u32 = 3; fn min(p: i32, q: i32) -> i32 { return p + q; }
      fn copy(n: i32) -> i32 { return n + 1; } fn combine() -> i32 { return 9; } struct u8 { shape: i32 }`,
    body: `let whole: f32 = min(a, u32); let max = vec3f(whole); let array = 2; let select = u8(copy(array));
      put(max.x); put(select.shape + combine()); data[a] = select.shape; put(data[a]);`,
  },
  scopes: {
    before: 'const n = 1; fn twice(twice: i32) -> i32 { { let twice = twice * 2; return twice; } }',
    body: `put(n); let n = n + a; put(n); { put(n); var n = n * 2; { const n = 5; put(n); } put(n); } put(twice(n));
      for (var n = n; n < 10; n++) { let n = n * 3; put(n); } let main = 4; put(main);`,
  },
};

/** The front end works out each size by itself. One that differs from the browser's moves the member after it. */
function asSizes(...expressions) {
  const members = expressions.map((size, place) => `@size(4 * i32(${size})) m${place}: i32`);
  return {
    data: `struct Sized { ${members.join(',\n')}, last: i32 } ${storage('Sized')}`,
    body: `${expressions.map((_, place) => `put(data.m${place});`).join(' ')} put(data.last);`,
  };
}

const CONSTANTS = {
  'const-expressions: functions of scalars': asSizes(
    'asin(0.5) * 20',
    'acos(0.5) * 20',
    'atan(2) * 20',
    'atan2(1, -2) * 20',
    'sinh(2) * 9',
    'cosh(2) * 9',
    'tanh(1) * 20',
    'asinh(2) * 20',
    'acosh(2) * 20',
    'atanh(0.5) * 21',
    'smoothstep(1, 5, 2) * 100',
    'quantizeToF16(2.5) * 4',
    'sin(1) * 20',
    'cos(1) * 20',
    'tan(1) * 20',
    'exp(3)',
    'log(99)',
    'pow(2.5, 3)',
    'inverseSqrt(0.03)',
    'degrees(1)',
    'round(2.5)',
    'ldexp(1.5, 3)',
    'mix(2, 9, 0.5)',
    'fract(-0.25) * 8',
    'extractBits(-16, 3, 3) + 9',
    'insertBits(1u, 3, 2, 2)',
  ),
  'const-expressions: modf and frexp': asSizes(
    'modf(7.5).whole',
    'modf(vec2(1, -2.25)).fract.y * -16',
    'frexp(24f).exp',
    'frexp(vec2(1, 0.375)).fract.y * 8',
    'frexp(0.0).exp + 1',
  ),
  'const-expressions: geometry': asSizes(
    'length(vec2(3, 4.5))',
    'length(-2.5)',
    'distance(vec3(1, 2, 3), vec3(9.5))',
    'normalize(vec2(3, 4)).y * 11',
    'dot(vec2(1.5, 2), vec2(3))',
    'cross(vec3(1, 2, 3), vec3(5, 1, 4)).y',
    'faceForward(vec2(-3, 1), vec2(1), vec2(1)).x',
    'reflect(vec2(1, -4), vec2(0, 1)).y',
    'refract(vec2(0.6, -0.8), vec2(0, 1), 0.5).y * -30',
    'refract(vec2(0.8, -0.6), vec2(0, 1), 2).x + 1',
  ),
  'const-expressions: matrices': asSizes(
    'determinant(mat2x2(4, 1, 2, 3))',
    'determinant(mat3x3(2, 0, 1, 1, 3, 2, 1, 1, 4))',
    'transpose(mat2x3(1, 2, 3, 4, 5, 6))[2].x',
    '(mat2x3(1, 2, 3, 4, 5, 6) * vec2(1, 2)).z',
    '(vec3(1, 2, 3) * mat2x3(1, 2, 3, 4, 5, 6)).y',
    '(mat2x3(1, 2, 3, 4, 5, 6) * mat2x2(1, 2, 3, 4))[1].y',
    '(mat2x2(1, 2, 3, 4) * 3 - mat2x2(1, 1, 1, 2))[1].y',
  ),
  'const-expressions: packing': asSizes(
    ...[
      'pack4xI8(vec4(-1, 2, 300, -4))',
      'pack4xU8(vec4(1, 2, 300, 4))',
      'pack4xI8Clamp(vec4(-200, 2, 300, -4))',
      'pack4xU8Clamp(vec4(1, 2, 300, 4))',
      'pack4x8snorm(vec4(-2, -0.3, 0.3, 1))',
      'pack4x8unorm(vec4(-1, 0.3, 0.6, 2))',
      'pack2x16snorm(vec2(-0.3, 0.6))',
      'pack2x16unorm(vec2(0.2, 0.6))',
      'pack2x16float(vec2(1.5, -2))',
      'bitcast<vec2u>(vec2f(1, 2)).y',
    ].map((word) => `${word} % 61 + 1`),
    'unpack4xI8(0xfd00).y * -2',
    'unpack4xU8(0xfd00).y - 240',
    'unpack4x8snorm(0x80).x * -9',
    'unpack4x8unorm(0x800000).z * 20',
    'unpack2x16snorm(0xc000).x * -21',
    'unpack2x16unorm(0x80000000).y * 21',
    'unpack2x16float(0x45000000).y',
    'dot4I8Packed(0xff02, 0x0304)',
    'dot4U8Packed(0xff02, 0x0104) - 250',
  ),
};

const EXPRESSIONS = {
  'primary_expression: value constructors': {
    before: 'struct S { n: i32, v: vec2f }',
    body: `put(i32() + i32(u32()) + i32(f32()) + i32(bool()) + S().n + array<i32, 2>()[1] + vec2i().x + i32(mat2x2f()[1].y));
      put(vec4(vec2(a, b), 1, 2).y); put(vec4i(1, vec3(a)).w); put(vec3<i32>(vec3f(2.5)).z); put(vec2(vec2(a)).x);
      put(i32(mat2x3(vec3f(1), vec3(2, 3, f32(a)))[1].z)); put(i32(mat2x2<f32>(mat2x2(1, 2, 3, 4))[1].x));
      put(array(1, a, 3)[1]); put(i32(array(1, 2.5)[a & 1] * 2)); put(i32(S(a, vec2(1, 2)).v.y)); put((((a))));`,
  },
  'primary_expression: a vector with no type and no arguments': {
    body: 'let u: vec2u = vec2(); let f: vec3f = vec3(); put(i32(u.x) + i32(f.z) + vec4().w + a);',
  },
  'call_expression: conversions and bitcast': {
    body: `put(i32(f32(b) / 2)); put(i32(u32(b) >> 4)); put(i32(bool(a))); put(bitcast<i32>(f32(a)));
      put(bitcast<vec2i>(vec2u(u32(b), 1)).x); put(i32(bitcast<f32>(0x40400000))); put(bitcast<i32>(1u << 31));`,
  },
  'call_expression: built-in functions': {
    body: `let x = f32(a); let v = vec3(x, 2, 3);
      put(clamp(a, 0, 5) + abs(b) + sign(b) + max(a, 9) + dot(vec2(a), vec2(1, 2)));
      put(extractBits(b, 1, 3) + insertBits(a, b, 4, 2) + countOneBits(b) + firstLeadingBit(a) + reverseBits(a));
      put(i32(floor(x / 2) + mix(0, x, 2) + fma(x, 2, 1) + ldexp(x, 2) + step(1, x) + cross(v, v.zyx).y));
      put(i32(determinant(transpose(mat2x2(x, 1, 2, 3)))) + i32(all(v > vec3(1))) + i32(any(v < vec3(1))));
      put(frexp(x).exp + i32(modf(v / 2).whole.x) + i32(pack4x8unorm(vec4(1, 0, 0, 0))) + i32(unpack2x16float(0x4000).x));
      put(select(vec2(1, 2), vec2(a, b), vec2(true, false)).y);`,
  },
  'call_expression: atomics': {
    data: storage('array<atomic<i32>>'),
    body: `let p = &data[2]; atomicStore(p, a); put(atomicAdd(p, 2)); put(atomicSub(p, b)); put(atomicMax(p, 20));
      put(atomicMin(p, b)); put(atomicAnd(p, 0xff)); put(atomicOr(p, 0x100)); put(atomicXor(p, 1));
      put(atomicExchange(p, 4)); var tried = atomicCompareExchangeWeak(p, 5, 6); put(tried.old_value);
      put(i32(tried.exchanged)); storageBarrier(); put(atomicLoad(p));`,
  },
  component_or_swizzle_specifier: {
    before:
      'struct S { m: mat2x3f, list: array<vec4i, 2> } fn make(n: i32) -> vec3i { return vec3(n, 2, 3); }',
    data: storage('S'),
    body: `let v = vec4(a, b, 3, 4); put(v.w + v.g * 10 + v[2] * 100); put(v.wzyx.xxy.b); put(v.rgba[a & 3]);
      put(make(a).zx.y); put(data.list[1].zy[a & 1]); put(data.list[a & 1][2]); put(bitcast<i32>(data.m[1].z * 0));
      put(data.list[0].abgr.r); put((data).list[(0)].x);`,
  },
  unary_expression: {
    body: `put(-a); put(- -a); put(-(-b)); put(~a); put(~~b); put(-~a); put(i32(!(a > b))); put(i32(!!true));
      put(*&a); put(*&*&b); put(-*&a); put((-vec2(a, b)).y); put(i32((!vec2(true, false)).y)); put(a - -b); put(a*-b);`,
  },
  'multiplicative_expression and additive_expression': {
    body: `put(a + b * 2 - 1); put((a + b) * 2); put(a - b - 1); put(a - (b - 1)); put(a / b * b); put(a / (b * b));
      put(a % b); put(b % a); put(a * (7 / 2)); put(a / (b + 3)); put(a % (b + 3)); put(a * 0x7fffffff);
      put((vec2(a, b) * 2 + 1).y); put((10 - vec2(a, b) % 4).x); put(i32(f32(a) % 2.5 * 2));
      let m = mat2x2(1, 2, 3, f32(a)); put(i32((m * m + m - m * 2)[1].y + (m * vec2(1, 2)).x + (vec2(1, 2) * m).y));`,
  },
  shift_expression: {
    body: `put(a << 2); put(b >> 1); put(i32(u32(b) >> 1)); put((a << 4) >> u32(a & 2)); put(1 << u32(a)); put(-a << 1);
      put(a << u32(a + 26)); put((vec2(a, b) << vec2(1, 2)).y); put(a << (1 + 1));`,
  },
  relational_expression: {
    body: `put(i32(a < b)); put(i32(a > b)); put(i32(a <= 7)); put(i32(b >= 0)); put(i32(a == b + 10)); put(i32(a != 7));
      put(i32((a < b) == (b > a))); put(i32((vec2(a, b) < vec2(0)).y)); put(i32(a << 1 == 14)); put(i32(1 < 1.5));`,
  },
  'short_circuit_and_expression and short_circuit_or_expression': {
    before: 'fn noted(n: i32) -> bool { put(n); return n > 0; }',
    body: `put(i32(noted(a) || noted(1) || noted(2))); put(i32(noted(b) && noted(3) && noted(4)));
      put(i32((noted(b) || noted(5)) && noted(6))); put(i32(noted(b) || (noted(-1) && noted(8))));
      put(i32(false && noted(9))); put(i32(true && noted(10))); put(i32(noted(11) || true));`,
  },
  bitwise_expression: {
    before: 'fn noted(n: i32) -> bool { put(n); return n > 0; }',
    body: `put(a & b & 0xf); put(a | b | 8); put(a ^ b ^ 1); put((a & b) | (a ^ 1)); put(a & (b | 2)); put(a & ~b);
      put(i32(noted(a) | noted(1))); put(i32(noted(b) & noted(2))); put((vec2(a, b) ^ vec2(1)).y);`,
  },
  'argument_expression_list: from left to right': {
    before: 'fn next() -> i32 { data[0] += 1; return data[0]; }',
    body: `put(next() * 100 + next()); put(vec2(next(), next(),).x); put(data[0] - next()); put(next() - data[0]);
      data[next() - 10] = next(); put(data[4]); put(data[5]); put(array(next(), next())[next() & 1]);`,
  },
};

const FILTER = '@diagnostic(off, derivative_uniformity)';

const STATEMENTS = {
  'compound_statement, and the empty statement': { body: '; {} { ; { put(a); }; } ;; put(b);' },
  variable_or_value_statement: {
    body: `var zero: i32; var given = 1; var both: f32 = 2; var<function> spaced = a; var<function> all: u32 = 3;
      let value = a; let typed: vec2f = vec2(1, 2); const C = 4; const D: f32 = C;
      let p = &given; let q: ptr<function, i32> = p; let r: ptr<storage, i32, read_write> = &data[a];
      *q += 1; a = 0; put(zero + given + i32(both) + spaced + i32(all)); put(value + i32(typed.y + D)); put(*r);`,
  },
  'assignment_statement and lhs_expression': {
    before: 'struct S { v: vec2i, list: array<vec2i, 2> }',
    data: storage('array<S>'),
    holds: 'S',
    body: `var s: S; let p = &s; s.v = vec2(1, 2); s.list[a & 1].y = 3; (s).v[0] = 4; (*p).list[0] = s.v; s.v.y = *&a;
      (*&(*p).list)[1].r = 6; ((a)) = 8; *(&b) = 9; data[1] = s; (data[1].list)[0].x = a; (*&data[1]).v.g = b;
      let t = data[1]; put(t.v.x); put(t.v.y); put(t.list[0].x); put(t.list[0].y); put(t.list[1].x); put(t.list[1].y);`,
  },
  'assignment_statement: to _': {
    before: 'var<workgroup> count: atomic<u32>; fn noted(n: i32) -> i32 { put(n); return n; }',
    body: '_ = 1; _ = a + noted(1); _ = &a; _ = &count; _ = data[noted(2)]; _ = &data[noted(3)]; _ = vec2(1, 2.5);',
  },
  'assignment_statement: in order, where the right side has effects': {
    before: `fn raise() -> i32 { data[2] += 10; return 1; }
      fn next(p: ptr<function, i32>) -> i32 { *p += 1; return *p; }`,
    body: `data[2] += raise(); put(data[2]); data[2] = data[2] + raise(); put(data[2]);
      var k = 2; data[k] += next(&k); put(data[2]); put(data[3]); data[k] = next(&k); put(data[3]); put(data[4]);`,
  },
  compound_assignment_operator: {
    body: ['a', 'data[2]']
      .flatMap((target) =>
        ['+= 90', '-= b', '*= 2 + 1', '/= 2', '%= 100', '&= 0x3e', '|= 5', '^= 9', '<<= 3', '>>= 1'].map(
          (change) => `${target} ${change}; put(${target});`,
        ),
      )
      .join(' '),
  },
  'compound_assignment_operator: of vectors and matrices': {
    before: 'struct S { v: vec2f, m: mat2x2f }',
    data: storage('S'),
    holds: 'f32',
    body: `data = S(vec2(1, 2), mat2x2(1, 2, 3, 4)); data.v *= data.m; data.v += 1; data.m *= 2; data.m *= data.m;
      data.m[1] -= data.v; data.m[a & 1][0] /= 2; put(i32(data.v.y)); put(i32(data.m[1].x));`,
  },
  'increment_statement and decrement_statement': {
    before: 'fn noted(n: i32) -> i32 { put(n); return n; }',
    body: `var v = vec2u(); let p = &b; a++; (*p)--; v.x--; v[1] ++; data[noted(2)]++; (data[3])--;
      put(a); put(b); put(i32(v.x >> 1)); put(i32(v.y)); put(data[2]); put(data[3]);`,
  },
  if_statement: {
    body: `for (var k = 0; k < 5; k++) {
        if k == 0 { put(10); } else if (k == 1) { put(11); } else if k < a - 4 {} else { if k == 3 { put(13); } put(14); }
        if (k > 3) && true { put(15); }
      }`,
  },
  switch_statement: {
    before: 'const FOUR = 4;',
    body: `for (var k = 0; k < 8; k++) {
        switch k { case 0: { put(10); } case 1, 2, { put(11); } default { put(12); } case FOUR, FOUR + 1,: { continue; } }
        switch (u32(k)) { case 1u, default, 2 { if k > 3 { break; } put(13); } case 3 {} }
      }
      switch 1 { default: { put(14); } } switch a { case default: { put(15); } }`,
  },
  'loop_statement, continuing_statement and break_if_statement': {
    body: `loop { a--; if a < 5 { break; } put(a); }
      loop { let step = 2; if b == -1 { continue; } put(b); continuing { b += step; let done = b > 3; break if done; } }
      loop { if a == 0 { break; } continuing { a--; loop { put(a); break; } } }
      loop { continuing { break if true; } }`,
  },
  for_statement: {
    before: 'fn bump(p: ptr<function, i32>) { *p += 2; }',
    body: `for (var k = 0; k < 2; k++) { put(k); } for (var k: u32 = 9; k > 4; k -= 3) { put(i32(k)); }
      for (var k = 1; k != 8; k *= 2) { if k == 2 { continue; } put(k); } for (var x = 0.5; x < 2; x += 1) { put(i32(x * 2)); }
      for (;;) { break; } for (; b < 0;) { b += 2; put(b); } for (a = 0; ; a++) { if a == 2 { break; } } put(a);
      for (bump(&a); a < 8; bump(&a)) { put(a); } for (let n = 10; a < n; a = a + 1) { put(a); }
      for (var k = 0; k < a; k++) { a -= 3; k++; put(k); } for (var k = 0; 2 > k; k += 1) { let k = 20; put(k); }`,
  },
  'for_init and for_update: constants, increments and _': {
    body: 'for (const N = 9; a < N; a++) { put(a); } for (b++; b < 0; _ = a) { b++; put(b); } for (_ = a; false;) {}',
  },
  while_statement: {
    body: 'while a > 4 { a--; if a == 5 { continue; } put(a); } while (true) { b++; if b > 0 { break; } } put(b);',
  },
  return_statement: {
    before: `fn find(n: i32) -> i32 { for (var k = 0; k < 9; k++) { switch k { case 3 { if n > 0 { return k; } } default {} } } return -1; }
      fn either(n: i32) -> vec2f { if n > 0 { return vec2(1, 2); } else { return vec2(3); } }`,
    body: 'put(find(a)); put(find(b)); put(i32(either(a).y + either(b).y)); if a > 0 { return; } put(99);',
  },
  func_call_statement: {
    before: 'fn noted(n: i32) -> i32 { put(n); return n; } fn idle() -> i32 { return 1; }',
    body: 'noted(a); noted(noted(b) + 1); idle(); workgroupBarrier();',
  },
  'diagnostic_attr: on a function': {
    before: `${FILTER} fn one() -> i32 { return 1; }`,
    body: 'put(one());',
  },
  'diagnostic_attr: on each statement that takes one': {
    before: `fn one() -> i32 ${FILTER} { return 1; }`,
    body: `# { put(one()); } # if a > 0 # { put(2); } else if b > 0 # {} else # {}
      # switch a # { case 7 # { put(3); } default: # {} } # for (; b < -2; b++) # { put(4); } # while b < -1 # { b++; }
      # loop # { put(b); continuing # { break if true; } }`.replaceAll('#', FILTER),
  },
};

export const PRODUCTIONS = {
  ...TOKENS,
  ...DIRECTIVES,
  ...DECLARATIONS,
  ...EXPRESSIONS,
  ...CONSTANTS,
  ...STATEMENTS,
};
