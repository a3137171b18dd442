use naga::back::wgsl::{WriterFlags, write_string};

use crate::{
    Call, Info, Optimize,
    testing::{DEFAULT_LIMITS, PaperDevice, lowered, try_lowered, validate},
};

const GLOBALS: &str = "
    const SCALE = 0x1p4;
    alias Pair = vec2<f32>;
    struct Span { low: f32, high: f32 }
    fn bump(target_value: ptr<function, f32>) -> f32 { *target_value += 1; return *target_value; }";

/// naga's text for the function `subject`, without the prefixes of generated names.
fn subject_of(wgsl: &str) -> String {
    let (module, info) = validate(wgsl, &Info::default());
    let printed = write_string(&module, &info, WriterFlags::empty()).unwrap();
    let function = printed.split_once("subject(").unwrap().1.split_once("\n}").unwrap().0;
    let mut pieces = function.split("kg_");
    pieces.next().into_iter().chain(pieces.map(|piece| piece.split_once('_').unwrap().1)).collect()
}

/// naga prints both in one spelling, which can then be compared.
#[test]
fn plain_wgsl_keeps_its_meaning() {
    let device = PaperDevice::new(DEFAULT_LIMITS, Info::default());
    for body in [
        "return b * 0x1p-3f - c;",
        "return - -b - -c * SCALE;",
        "return b - (c - b) / (b * c) % 1e-3;",
        "return f32((u32(b) << 2) >> (u32(c) & 3)) + f32(~i32(c) ^ -2147483647);",
        "return select(b, c, b < c || (c > b && !(b == 1)));",
        "var v = array<Pair, 2>(Pair(b), Pair(c, 1)); v[u32(c)].y *= 2; return v[1].yx[0];",
        "let m = mat2x2(b, c, 1, 2); return (m * vec2(b, c)).x + bitcast<f32>(bitcast<u32>(b) | 1);",
        "var s = Span(b, c); let p = &s.high; *p -= s.low; return s.high;",
        "var a = b; let d = bump(&a) + bump(&a); { let a = d; _ = a; } return a;",
        "if b < 0 { return 1; } else if c < 0 { return 2; } else { return /* a /* b */ */ 3; }",
        "var t = b; for (var k = 0; k < 4; k += 1) { if t > c { continue; } t *= 2; } while t > 9 { t -= c; } return t;",
        "var t = b; loop { t += 1; continuing { break if t > c; } } return t;",
        "switch i32(b) { case 1, 2: { return c; } case 3, default { break; } } return modf(b).fract;",
    ] {
        let plain = format!("{GLOBALS} fn subject(b: f32, c: f32) -> f32 {{ {body} }}");
        let kernel =
            device.kernel(&format!("{plain} @kernel fn main(x: array<f32>) {{ x[0] = subject(x[0], x[1]); }}"));
        let command = kernel.call(Call::new().arg("x", &device.buffer("f32", 2))).unwrap();
        assert_eq!(subject_of(&device.compile(vec![command], Optimize::Off).1[0]), subject_of(&plain), "{body}");
    }
}

const DECLARATIONS: &str = "struct P { pos: vec3f, age: u8 } fn half(v: f32) -> f32 { return v / 2; } fn idle() {}";

#[test]
fn errors_are_in_the_users_words_and_at_their_place() {
    for (statement, place, message) in [
        ("ps[i].poss = 1;", "ps[i]", "P has no member 'poss'; it has pos, age"),
        ("_ = ps[i].pos.w;", "ps[i]", "vec3f has no member 'w'"),
        ("bytes[i] = i > 1;", "i > 1", "u8 is wanted here, and this is bool"),
        ("ps[i].age += 0.5;", "ps[i]", "'+' cannot combine u8 and a float"),
        ("y[i] = i;", "y[i]", "f32 is wanted here, and this is u32"),
        ("y[i] = y[i] * i;", "y[i] * i", "'*' cannot combine f32 and u32"),
        ("y[1.5] = 1;", "1.5", "an index cannot be a float"),
        ("y[i][0] = 1;", "y[i][0]", "f32 cannot be indexed"),
        ("y[i] = half(i);", "half(i)", "f32 is wanted here, and this is u32"),
        ("y[i] = half();", "half()", "'half' takes 1 arguments, not 0"),
        ("y[i] = idle();", "y[i]", "this uses the result of a function that returns nothing"),
        ("y[i] = &y[0];", "&y[0]", "this is a pointer into a buffer; put '*' before it"),
        ("y[i]++;", "y[i]", "'++' needs an integer, and this is f32"),
        ("ps[i].pos.xx = vec2f();", "ps[i]", "a swizzle that is assigned to must name each component once"),
        ("ps[i].pos.xy = vec3f();", "vec3f()", "vec2f is wanted here, and this is vec3f"),
        ("ps[i] = P(vec3f());", "P(vec3f", "P takes 2 values, not 1"),
        ("i = 2;", "i = 2", "this cannot be changed; declare it with 'var'"),
        ("if i {}", "i {}", "bool is wanted here, and this is u32"),
        ("let é = missing;", "missing", "no value is called 'missing'"),
        ("const c = i;", "const c", "the value of 'c' is not a constant"),
        ("var a: array<f32, i>;", "i>", "'i' must be a positive integer made of constants"),
        ("break;", "break", "'break' needs a loop or a switch to leave"),
        ("return 1;", "1;", "no value is wanted here, and this is an integer"),
    ] {
        let source = format!(
            "{DECLARATIONS} @kernel fn k(@index i: u32, ps: array<P>, bytes: array<u8>, y: array<f32>) {{\n{statement}\n}}"
        );
        let error = try_lowered(&source).err().expect(statement);
        assert_eq!(error.message(), format!("line 2: {message}\n    {statement}"));
        let column = statement[..statement.find(place).unwrap()].chars().count() as u32 + 1;
        assert_eq!(
            error.location().map(|at| (&at.file[..], at.line, at.column)),
            Some(("<kernel>", 2, column)),
            "{statement}"
        );
    }
}

#[test]
fn a_size_may_be_any_constant_expression() {
    for (size, expected) in [
        ("select(4, 8, BIG)", 8),
        ("u32(ceil(sqrt(f32(N))))", 4),
        ("SIZES[1].y << 2", 16),
        ("Pair(2, 3).b * i32((BIG && N > 3) || 1 / (N - N) > 0)", 3),
        ("countOneBits(u32(NEGATIVE)) + firstLeadingBit(0x100u)", 40),
        ("dot(vec3(1, 2, 3).zx, vec2(2)) % 5", 3),
        ("i32(0x1.8p1 + 1e1) - min(2, N)", 11),
        ("bitcast<u32>(1f) >> 23", 127),
        ("bitcast<u32>(vec2h(1, 2)) >> 24", 0x40),
        ("i32(bitcast<vec4h>(vec2(0u, 0x45000000u)).w)", 5),
    ] {
        let source = format!(
            "override BIG = true; override NEGATIVE = -1; const N = 10; struct Pair {{ a: i32, b: i32 }}
            const SIZES = array(vec2(1, 2), vec2(3u, 4));
            @kernel fn k(y: array<array<f32, ({size})>>) {{}}"
        );
        assert_eq!(lowered(&source).parameter_types[0].element().unwrap().1, expected, "{size}");
    }
}
