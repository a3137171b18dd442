//! The values of calls of built-in functions. A size may be made with any of them.

use half::f16;

use super::{
    builtins::{Builtin, Rule},
    constant::Constant,
    fold_geometry, fold_packing,
    typing::builtin_number,
    value_type::{Number, ValueType},
};
use crate::{Scalar, Type};

/// Unless it is a struct, the result is not yet wrapped or rounded to its type.
pub fn call(builtin: &Builtin, types: &[&ValueType], values: &[Constant]) -> Option<Constant> {
    let name = builtin.name;
    let (number, shared) = builtin_number(builtin, types)?;
    let in_number =
        |(position, value): (usize, &Constant)| if position < shared { value.cast(number) } else { value.clone() };
    let values: Vec<Constant> = values.iter().enumerate().map(in_number).collect();
    if matches!(types.first()?.value(), Some(Type::Matrix(..))) {
        return fold_geometry::on_matrix(name, &values[0]);
    } else if types.iter().any(|ty| ty.width().is_none()) {
        return None;
    }
    let truths = |vector: &Constant| vector.parts().iter().map(Constant::bool).collect::<Option<Vec<bool>>>();
    let packed_dot = |format, a, b| integer_dot(&fold_packing::unpack(format, a)?, &fold_packing::unpack(format, b)?);
    match (name, &values[..]) {
        ("all", [vector]) => Some(Constant::Bool(!truths(vector)?.contains(&false))),
        ("any", [vector]) => Some(Constant::Bool(truths(vector)?.contains(&true))),
        ("dot", [a, b]) if number.is_integer() => integer_dot(a, b),
        ("dot4I8Packed", [a, b]) => packed_dot("4xI8", a, b),
        ("dot4U8Packed", [a, b]) => packed_dot("4xU8", a, b),
        (_, [vector]) if name.starts_with("pack") => fold_packing::pack(name.strip_prefix("pack")?, vector),
        (_, [word]) if name.starts_with("unpack") => fold_packing::unpack(name.strip_prefix("unpack")?, word),
        (_, [value]) if matches!(builtin.result, Rule::Modf) => modf(value),
        (_, [value]) if matches!(builtin.result, Rule::Frexp) => frexp(value),
        _ => fold_geometry::on_vectors(name, &values)
            .or_else(|| Constant::zip(&values, &|scalars| on_scalars(name, scalars, number))),
    }
}

fn integer_dot(a: &Constant, b: &Constant) -> Option<Constant> {
    let add =
        |sum: i64, (a, b): (&Constant, &Constant)| Some(sum.wrapping_add(a.integer()?.wrapping_mul(b.integer()?)));
    a.parts().iter().zip(b.parts()).try_fold(0, add).map(Constant::Integer)
}

fn each_float(value: &Constant, function: &dyn Fn(f64) -> Constant) -> Option<Constant> {
    Constant::zip(std::slice::from_ref(value), &|scalars| scalars[0].float().map(function))
}

fn modf(value: &Constant) -> Option<Constant> {
    let fraction = each_float(value, &|float| Constant::Float(float.fract()));
    let whole = each_float(value, &|float| Constant::Float(float.trunc()));
    Constant::compose([fraction, whole].into_iter())
}

fn frexp(value: &Constant) -> Option<Constant> {
    let exponent_of = |float: f64| if float.is_normal() { ((float.to_bits() >> 52) & 0x7ff) as i32 - 1022 } else { 0 };
    let fraction = each_float(value, &|float| Constant::Float(float * 0.5f64.powi(exponent_of(float))));
    let exponent = each_float(value, &|float| Constant::Integer(exponent_of(float).into()));
    Constant::compose([fraction, exponent].into_iter())
}

/// One component of a function that works on each by itself.
fn on_scalars(name: &str, scalars: &[Constant], number: Number) -> Option<Constant> {
    match scalars {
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
    }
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
        ("asin", &[a]) => a.asin(),
        ("acos", &[a]) => a.acos(),
        ("atan", &[a]) => a.atan(),
        ("sinh", &[a]) => a.sinh(),
        ("cosh", &[a]) => a.cosh(),
        ("tanh", &[a]) => a.tanh(),
        ("asinh", &[a]) => a.asinh(),
        ("acosh", &[a]) => a.acosh(),
        ("atanh", &[a]) => a.atanh(),
        ("atan2", &[y, x]) => y.atan2(x),
        ("quantizeToF16", &[a]) => f16::from_f64(a).into(),
        ("smoothstep", &[low, high, a]) => {
            let share = ((a - low) / (high - low)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        }
        _ => return None,
    })
}
