//! An `f32` in the fewest digits that name it. The standard library's formatter would add many kilobytes of wasm.

pub fn float_text(number: f32) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    let magnitude = number.abs();
    if magnitude.is_nan() {
        return "NaN".into();
    } else if magnitude.is_infinite() {
        return format!("{sign}Infinity");
    } else if magnitude == 0.0 {
        return format!("{sign}0");
    }
    let (digits, power) = shortest(magnitude);
    let digits = digits.to_string();
    let before_point = digits.len() as i32 + power;
    let zeros = |count: i32| "0".repeat(count as usize);
    match before_point {
        1..=21 if power >= 0 => format!("{sign}{digits}{}", zeros(power)),
        1..=21 => format!("{sign}{}.{}", &digits[..before_point as usize], &digits[before_point as usize..]),
        -5..=0 => format!("{sign}0.{}{digits}", zeros(-before_point)),
        _ if digits.len() == 1 => format!("{sign}{digits}e{power}"),
        _ => format!("{sign}{}.{}e{}", &digits[..1], &digits[1..], before_point - 1),
    }
}

/// A whole number, and the power of ten to multiply it by.
fn shortest(magnitude: f32) -> (u32, i32) {
    let mut power = 38;
    loop {
        let unit = 10f64.powi(power);
        let digits = (f64::from(magnitude) / unit + 0.5) as u32;
        if (f64::from(digits) * unit) as f32 == magnitude || digits >= 100_000_000 {
            return (digits, power);
        }
        power -= 1;
    }
}
