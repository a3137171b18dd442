//! Plain WGSL must mean the same after lowering. naga prints both in one spelling, which can then be compared.

use naga::back::wgsl::{WriterFlags, write_string};

use crate::{
    Call, Info, Optimize,
    testing::{DEFAULT_LIMITS, PaperDevice, validate},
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
        "var t = b; for (var k = 0; k < 4; k++) { if t > c { continue; } t *= 2; } while t > 9 { t -= c; } return t;",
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
