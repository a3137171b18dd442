//! The values of the built-in functions that sizes and indices are made with.

use super::{builtins::Builtin, constant::Constant, typing::builtin_number, value_type::ValueType};
use crate::Scalar;

/// The result is not yet wrapped or rounded to its type.
pub fn call(builtin: &Builtin, types: &[&ValueType], values: &[Constant]) -> Option<Constant> {
    if types.iter().any(|ty| ty.width().is_none()) {
        return None;
    }
    let (number, shared) = builtin_number(builtin, types)?;
    let in_number =
        |(position, value): (usize, &Constant)| if position < shared { value.cast(number) } else { value.clone() };
    let values: Vec<Constant> = values.iter().enumerate().map(in_number).collect();
    let truths = |vector: &Constant| vector.parts().iter().map(Constant::bool).collect::<Option<Vec<bool>>>();
    match (builtin.name, &values[..]) {
        ("all", [vector]) => Some(Constant::Bool(!truths(vector)?.contains(&false))),
        ("any", [vector]) => Some(Constant::Bool(truths(vector)?.contains(&true))),
        ("dot", [a, b]) => dot(a, b),
        ("length", [a]) => Some(Constant::Float(dot(a, a)?.float()?.sqrt())),
        (name, _) => Constant::zip(&values, &|scalars| match scalars {
            [otherwise, chosen, Constant::Bool(condition)] if name == "select" => {
                Some(if *condition { chosen } else { otherwise }.clone())
            }
            [Constant::Integer(_), ..] => {
                let integers: Vec<i64> = scalars.iter().map(Constant::integer).collect::<Option<_>>()?;
                on_integers(name, &integers, number.scalar == Scalar::I32).map(Constant::Integer)
            }
            _ => {
                let float = |scalar: &Constant| scalar.float().or(scalar.integer().map(|integer| integer as f64));
                on_floats(name, &scalars.iter().map(float).collect::<Option<Vec<f64>>>()?).map(Constant::Float)
            }
        }),
    }
}

fn dot(a: &Constant, b: &Constant) -> Option<Constant> {
    let mut pairs = a.parts().iter().zip(b.parts());
    if a.parts().first()?.integer().is_some() {
        let add =
            |sum: i64, (a, b): (&Constant, &Constant)| Some(sum.wrapping_add(a.integer()?.wrapping_mul(b.integer()?)));
        return pairs.try_fold(0, add).map(Constant::Integer);
    }
    pairs.try_fold(0.0, |sum, (a, b)| Some(sum + a.float()? * b.float()?)).map(Constant::Float)
}

fn on_integers(name: &str, arguments: &[i64], is_signed: bool) -> Option<i64> {
    let bits = arguments[0] as u32;
    // The field of `extractBits` and `insertBits`, within 32 bits.
    let field = |offset: i64, count: i64| (offset.clamp(0, 32), count.clamp(0, 32 - offset.clamp(0, 32)));
    Some(match (name, arguments) {
        ("abs", &[a]) => a.wrapping_abs(),
        ("sign", &[a]) => a.signum(),
        ("min", &[a, b]) => a.min(b),
        ("max", &[a, b]) => a.max(b),
        ("clamp", &[a, low, high]) => a.max(low).min(high),
        ("countOneBits", [_]) => bits.count_ones().into(),
        ("countLeadingZeros", [_]) => bits.leading_zeros().into(),
        ("countTrailingZeros", [_]) => bits.trailing_zeros().into(),
        ("reverseBits", [_]) => bits.reverse_bits().into(),
        ("firstTrailingBit", [_]) => {
            if bits == 0 {
                -1
            } else {
                bits.trailing_zeros().into()
            }
        }
        ("firstLeadingBit", &[a]) => 31 - i64::from(if a < 0 { !bits } else { bits }.leading_zeros()),
        ("extractBits", &[a, offset, count]) => {
            let (offset, count) = field(offset, count);
            let extracted = (a >> offset) & ((1 << count) - 1);
            if is_signed && count > 0 { extracted << (64 - count) >> (64 - count) } else { extracted }
        }
        ("insertBits", &[a, inserted, offset, count]) => {
            let (offset, count) = field(offset, count);
            let mask = ((1 << count) - 1) << offset;
            (a & !mask) | ((inserted << offset) & mask)
        }
        _ => return None,
    })
}

fn on_floats(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("abs", &[a]) => a.abs(),
        ("sign", &[a]) => f64::from(a > 0.0) - f64::from(a < 0.0),
        ("min", &[a, b]) => a.min(b),
        ("max", &[a, b]) => a.max(b),
        ("clamp", &[a, low, high]) => a.max(low).min(high),
        ("saturate", &[a]) => a.clamp(0.0, 1.0),
        ("ceil", &[a]) => a.ceil(),
        ("floor", &[a]) => a.floor(),
        ("round", &[a]) => a.round_ties_even(),
        ("trunc", &[a]) => a.trunc(),
        ("fract", &[a]) => a - a.floor(),
        ("step", &[edge, a]) => f64::from(edge <= a),
        ("fma", &[a, b, c]) => a * b + c,
        ("mix", &[a, b, share]) => a * (1.0 - share) + b * share,
        ("degrees", &[a]) => a.to_degrees(),
        ("radians", &[a]) => a.to_radians(),
        ("sqrt", &[a]) => a.sqrt(),
        ("inverseSqrt", &[a]) => a.sqrt().recip(),
        ("pow", &[a, b]) => a.powf(b),
        ("exp", &[a]) => a.exp(),
        ("exp2", &[a]) => a.exp2(),
        ("ldexp", &[a, exponent]) => a * exponent.exp2(),
        ("log", &[a]) => a.ln(),
        ("log2", &[a]) => a.log2(),
        ("sin", &[a]) => a.sin(),
        ("cos", &[a]) => a.cos(),
        ("tan", &[a]) => a.tan(),
        _ => return None,
    })
}
