use super::*;
use crate::{
    Info,
    kernel::Definition,
    testing::{Random, element, validate},
};

const STRUCTS: u32 = 3;

fn structs(source: &str) -> Vec<Type> {
    Definition::parse(&format!("{source} @kernel fn main() {{}}"), None, false).unwrap().structs()
}

fn offsets(ty: &Type) -> Vec<u32> {
    ty.parts().iter().map(|part| part.1).collect()
}

/// A member of struct `S{number}`, which may hold the structs before it.
fn random_member(random: &mut Random, number: u32, name: u32) -> String {
    let (scalar, [columns, rows]) = (random.pick(&["f32", "f16"]), [0; 2].map(|_| 2 + random.below(3)));
    let ty = match random.below(5) {
        0 if number > 0 => format!("S{}", random.below(number)),
        0 | 1 => format!("vec{rows}<{scalar}>"),
        2 => format!("mat{columns}x{rows}<{scalar}>"),
        _ => random.pick(&["f32", "f16", "u32", "atomic<i32>"]).into(),
    };
    let (attribute, ty) = match random.below(6) {
        0 => ("", format!("array<{ty}, {columns}>")),
        // naga, unlike WGSL, forgets `@align` once its struct is a member of another, so only the last has it.
        1 if number == STRUCTS - 1 => ("@align(32)", ty),
        2 if !ty.starts_with('S') => ("@size(68)", ty),
        _ => ("", ty),
    };
    format!("{attribute} m{name}: {ty},")
}

#[test]
fn structs_are_laid_out_as_naga_does() {
    for seed in 0..200 {
        let (mut random, mut source) = (Random(seed), String::from("enable f16;"));
        for number in 0..STRUCTS {
            let members: String = (0..=random.below(4)).map(|name| random_member(&mut random, number, name)).collect();
            put!(source, "\nstruct S{number} {{ {members} }}");
        }
        let (module, _) = validate(&source, &Info { f16: true, ..Info::default() });
        let layout = |ty: &naga::Type| match &ty.inner {
            naga::TypeInner::Struct { members, span } => Some((members.iter().map(|m| m.offset).collect(), *span)),
            _ => None,
        };
        let theirs: Vec<_> = module.types.iter().filter_map(|(_, ty)| layout(ty)).collect();
        let ours: Vec<_> = structs(&source).iter().map(|ty| (offsets(ty), ty.stride())).collect();
        assert_eq!(ours, theirs, "{source}");
    }
}

#[test]
fn narrow_and_wide_integers_follow_the_same_rules() {
    let mixed = &structs("struct Mixed { a: u8, b: i16, c: vec3<u8>, d: u64, e: array<i8, 3> }")[0];
    assert_eq!((offsets(mixed), mixed.stride()), (vec![0, 2, 4, 8, 16], 24));
}

#[test]
fn values_are_encoded_little_endian_with_padding() {
    let cases: [(Value, &str, &[u8]); 7] = [
        ((-2).into(), "i16", &[0xfe, 0xff]),
        (1.0.into(), "f16", &[0, 0x3c]),
        ((-0.0).into(), "f32", &[0, 0, 0, 0x80]),
        (0xff00_ff00u32.into(), "i32", &[0, 0xff, 0, 0xff]),
        ((-1).into(), "u32", &[0xff; 4]),
        (0x0807_0605_0403_0201u64.into(), "vec2u", &[1, 2, 3, 4, 5, 6, 7, 8]),
        ([[1, 2, 3], [4, 5, 6]].into(), "array<vec3<u8>, 2>", &[1, 2, 3, 0, 4, 5, 6, 0]),
    ];
    for (value, ty, bytes) in cases {
        assert_eq!(value.encode(&element(ty)).unwrap(), bytes, "{ty}");
    }
}

#[test]
fn decoding_undoes_encoding() {
    let ty = &structs("struct All { small: i8, long: u64, signed: i64, turn: mat2x3f, far: f32 }")[0];
    let value = Value::record([
        ("small", Value::from(-128.0)),
        ("long", u64::MAX.into()),
        ("signed", i64::MIN.into()),
        ("turn", [1.0, 2.0, 3.0, 4.0, 5.0, 6.5].into()),
        ("far", f32::NEG_INFINITY.into()),
    ]);
    assert_eq!(Value::decode(ty, &value.encode(ty).unwrap()), value);
}

#[test]
fn a_value_that_does_not_fit_is_named() {
    let pair = structs("struct Pair { a: u8, b: u8 }").remove(0);
    for (value, ty, message) in [
        (Value::from(256), element("u8"), "256 does not fit u8"),
        ((-1).into(), element("u64"), "-1 does not fit u64"),
        ((1u64 << 32).into(), element("u32"), "4294967296 does not fit u32"),
        (0.5.into(), element("i32"), "a fraction does not fit i32"),
        (f64::NAN.into(), element("i32"), "NaN or infinity does not fit i32"),
        (1e39.into(), element("f32"), "so large a number does not fit f32"),
        (70_000.into(), element("f16"), "70000 does not fit f16"),
        ([1, 2].into(), element("vec3f"), "a list of 2 does not fit vec3f"),
        (Value::record([("a", 1)]), pair.clone(), "member 'b' of Pair is missing"),
        (Value::record([("c", 1)]), pair.clone(), "Pair has no member 'c'"),
        (Value::record([("a", 1), ("b", -1)]), pair, "member 'b': -1 does not fit u8"),
    ] {
        assert_eq!(value.encode(&ty).unwrap_err().message(), message);
    }
}

#[test]
fn vectors_of_three_are_tight_only_on_the_host() {
    let (ty, host, gpu) = (element("vec3<u8>"), [1, 2, 3, 4, 5, 6], [1, 2, 3, 0, 4, 5, 6, 0]);
    assert_eq!((ty.host_stride(), &*ty.to_gpu(&host), &*ty.to_host(&gpu)), (3, &gpu[..], &host[..]));
}

#[test]
fn views_overlap_and_contain_as_their_bytes_do() {
    let mut random = Random(1);
    for _ in 0..20_000 {
        let ((a, ours), (b, theirs)) = (random.view(), random.view());
        assert_eq!(a.overlaps(&b), ours & theirs != 0, "{a:?}, {b:?}");
        let holds = theirs & !ours == 0;
        assert!(holds || !a.contains(&b), "{a:?}, {b:?}");
        assert!(a.contains(&b) || !(holds && a.is_dense() && theirs != 0), "{a:?}, {b:?}");
    }
}
