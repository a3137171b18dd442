//! Values to and from the bits of words.

use crate::{Scalar, Type, util::commas};

/// A larger value that holds an array is moved in a loop, so that the code does not grow with it.
const LARGEST_WRITTEN_OUT: u32 = 64;

pub fn is_bulky(ty: &Type) -> bool {
    ty.size() > LARGEST_WRITTEN_OUT && ty.has_array()
}

/// A member, column or element of `value`, which is a `ty`.
pub fn part_of(ty: &Type, value: &str, position: usize) -> String {
    match ty {
        Type::Struct(structure) => format!("{value}.{}", structure.members[position].name),
        _ => format!("{value}[{position}]"),
    }
}

/// Shifts the byte at `offset` of its word down.
pub fn shifted(word: String, offset: u32) -> String {
    if offset.is_multiple_of(4) { word } else { format!("({word} >> {})", offset % 4 * 8) }
}

/// The low bits of so many bytes.
pub fn mask(bytes: u32) -> u32 {
    u32::MAX >> (32 - 8 * bytes)
}

/// A value, from `bits`, which gives a `u32` whose low bits are those at a byte offset.
pub fn decode(ty: &Type, offset: u32, bits: &dyn Fn(u32) -> String) -> String {
    let (Type::Scalar(scalar), None) = (ty, ty.element()) else {
        let parts = ty.parts();
        let parts = commas(parts.len(), &mut |k| decode(&parts[k].0, offset + parts[k].1, bits));
        return format!("{}({parts})", ty.wgsl());
    };
    let bits = bits(offset);
    let spare = 32 - 8 * scalar.size();
    match scalar {
        Scalar::U32 => bits,
        Scalar::Bool => format!("({bits} != 0)"),
        Scalar::F16 => format!("f16(unpack2x16float({bits}).x)"),
        Scalar::U8 | Scalar::U16 => format!("({bits} & {})", mask(scalar.size())),
        Scalar::I8 | Scalar::I16 => format!("(bitcast<i32>({bits} << {spare}) >> {spare})"),
        _ => format!("bitcast<{ty}>({bits})"),
    }
}

/// One scalar of a value.
pub struct Encoded {
    pub offset: u32,
    pub bytes: u32,
    /// A `u32` that has them as its low bits, and no others.
    pub bits: String,
}

pub fn encode(ty: &Type, offset: u32, value: &str) -> Vec<Encoded> {
    let (Type::Scalar(scalar), None) = (ty, ty.element()) else {
        let parts = ty.parts().into_iter().enumerate();
        return parts.flat_map(|(k, (part, start))| encode(&part, offset + start, &part_of(ty, value, k))).collect();
    };
    let bits = match scalar {
        Scalar::U32 => value.into(),
        Scalar::F16 => format!("pack2x16float(vec2f(f32({value}), 0))"),
        _ if scalar.is_narrow() => format!("(u32({value}) & {})", mask(scalar.size())),
        _ => format!("bitcast<u32>({value})"),
    };
    vec![Encoded { offset, bytes: scalar.size(), bits }]
}
