//! Literals: those of the source, and those for the values of overrides.

use crate::{
    Result, Scalar, Type, Value,
    error::{bail, ensure},
    ir::{Constant, Literal, ValueType},
};

pub fn parse(text: &str) -> Option<Literal> {
    let hexadecimal = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let number = hexadecimal.unwrap_or(text);
    // In a hexadecimal number with no exponent, `f` is a digit.
    let suffixes = if hexadecimal.is_none() || number.contains(['p', 'P']) { "iufh" } else { "iu" };
    let digits = number.strip_suffix(|last| suffixes.contains(last)).unwrap_or(number);
    let integer = i64::from_str_radix(digits, if hexadecimal.is_some() { 16 } else { 10 }).ok();
    let float = || if hexadecimal.is_some() { hexadecimal_float(digits) } else { digits.parse().ok() };
    let (value, ty) = match (&number[digits.len()..], integer) {
        _ if matches!(text, "true" | "false") => (Constant::Bool(text == "true"), ValueType::BOOL),
        ("", Some(integer)) => (Constant::Integer(integer), ValueType::Abstract(Scalar::I32.into())),
        ("i", _) => (Constant::Integer(integer?), ValueType::Concrete(Scalar::I32.into())),
        ("u", _) => (Constant::Integer(integer?), ValueType::U32),
        ("f", _) => (Constant::Float(float()?), ValueType::Concrete(Scalar::F32.into())),
        ("h", _) => (Constant::Float(float()?), ValueType::Concrete(Scalar::F16.into())),
        _ => (Constant::Float(float()?), ValueType::Abstract(Scalar::F32.into())),
    };
    Some(Literal { text: text.into(), value: value.cast(ty.number()?), ty })
}

fn hexadecimal_float(digits: &str) -> Option<f64> {
    let (mantissa, exponent) = digits.split_once(['p', 'P']).unwrap_or((digits, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut all_digits = whole.chars().chain(fraction.chars());
    let scaled = all_digits.try_fold(0.0, |sum, digit| Some(16.0 * sum + f64::from(digit.to_digit(16)?)))?;
    Some(scaled * (exponent.parse::<f64>().ok()? - 4.0 * fraction.len() as f64).exp2())
}

/// A scalar, exactly.
pub fn of_value(value: &Value, ty: &Type) -> Result<Literal> {
    let (Value::Number(number), Type::Scalar(scalar)) = (Value::decode(ty, &value.encode(ty)?), ty) else {
        bail!(Argument, "an override cannot be {ty}");
    };
    ensure!(number.is_finite(), Argument, "WGSL has no constant NaN or infinity; pass it as an argument");
    let (value, digits) = match scalar {
        Scalar::Bool => (Constant::Bool(number != 0.0), (number as i64).to_string()),
        _ if scalar.is_float() => (Constant::Float(number), float_digits(number)),
        _ => (Constant::Integer(number as i64), (number as i64).to_string()),
    };
    Ok(Literal { text: format!("{}({digits})", ty.wgsl()), value, ty: ValueType::Concrete(ty.clone()) })
}

/// For a number that an `f32` holds.
fn float_digits(number: f64) -> String {
    if number == 0.0 {
        // Chromium takes the literal -0.0 for zero.
        return if number.is_sign_negative() { "ceil(-0.5)" } else { "0" }.into();
    }
    let bits = number.to_bits();
    let sign = if number < 0.0 { "-" } else { "" };
    let fraction = bits >> 28 & 0xff_ffff;
    let exponent = (bits >> 52 & 0x7ff) as i64 - 1023;
    format!("{sign}0x1.{fraction:06x}p{exponent}")
}
