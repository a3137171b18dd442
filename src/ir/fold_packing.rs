//! The values of the built-in functions that pack a vector into the fields of a word, or take one out.

use half::f16;

use super::{constant::Constant, value_type::Number};

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Wrapped,
    Clamped,
    /// The largest integer stands for 1.
    Normalized,
    Half,
}

#[derive(Clone, Copy)]
struct Format {
    /// Of one field.
    bits: u32,
    is_signed: bool,
    encoding: Encoding,
}

impl Format {
    /// By what follows `pack` or `unpack` in a function's name.
    fn named(name: &str) -> Option<Self> {
        let bits = if name.starts_with('4') { 8 } else { 16 };
        let is_signed = name.contains("I8") || name.ends_with("snorm");
        let encoding = match name {
            "4xI8" | "4xU8" => Encoding::Wrapped,
            "4xI8Clamp" | "4xU8Clamp" => Encoding::Clamped,
            "4x8snorm" | "4x8unorm" | "2x16snorm" | "2x16unorm" => Encoding::Normalized,
            "2x16float" => Encoding::Half,
            _ => return None,
        };
        Some(Self { bits, is_signed, encoding })
    }

    fn mask(self) -> i64 {
        (1 << self.bits) - 1
    }

    fn largest(self) -> i64 {
        self.mask() >> u32::from(self.is_signed)
    }

    fn encode(self, component: &Constant) -> Option<i64> {
        let float = component.cast(Number::ABSTRACT_FLOAT).float()?;
        let least = if self.is_signed { -self.largest() - 1 } else { 0 };
        let field = match self.encoding {
            Encoding::Wrapped => component.integer()?,
            Encoding::Clamped => component.integer()?.clamp(least, self.largest()),
            Encoding::Normalized => {
                (0.5 + self.largest() as f64 * float.clamp(least.signum() as f64, 1.0)).floor() as i64
            }
            Encoding::Half => f16::from_f64(float).to_bits().into(),
        };
        Some(field & self.mask())
    }

    fn decode(self, field: i64) -> Constant {
        let integer = if field > self.largest() { field - self.mask() - 1 } else { field };
        match self.encoding {
            Encoding::Wrapped | Encoding::Clamped => Constant::Integer(integer),
            Encoding::Normalized => Constant::Float((integer as f64 / self.largest() as f64).max(-1.0)),
            Encoding::Half => Constant::Float(f16::from_bits(field as u16).into()),
        }
    }

    /// Where each field starts.
    fn shifts(self) -> impl Iterator<Item = u32> {
        (0..32).step_by(self.bits as usize)
    }
}

pub fn pack(format: &str, vector: &Constant) -> Option<Constant> {
    let format = Format::named(format)?;
    let fields = vector.parts().iter().zip(format.shifts());
    let placed = fields.map(|(component, shift)| Some(format.encode(component)? << shift));
    placed.sum::<Option<i64>>().map(Constant::Integer)
}

pub fn unpack(format: &str, word: &Constant) -> Option<Constant> {
    let format = Format::named(format)?;
    let word = word.integer()?;
    Some(Constant::Composite(format.shifts().map(|shift| format.decode((word >> shift) & format.mask())).collect()))
}
