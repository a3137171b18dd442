//! The built-in operators as WGSL: a value into a partial result, two of those into one, and that back into a value.
//!
//! A shader may assume that no float is NaN or infinite, so `min` and `max` compare unsigned keys made from the bits.
//! `min` and `and` work on complements. Every key then has zero for its identity, as fresh memory does.

use crate::{Operator, Scalar, Type};

const SIGN: &str = "0x80000000u";
/// The key of both infinities, each at the end from which its operator starts.
const INFINITY_KEY: &str = "0x007fffffu";

const WIDE_ADD: &str = "let low = a.x + b.x; return vec2u(low, a.y + b.y + u32(low < a.x));";
const WIDE_MAX: &str = "return select(a, b, b.y > a.y || (b.y == a.y && b.x > a.x));";
const WIDE_MUL: &str = "let p = vec2u(a.x & 0xffff, a.x >> 16).xxyy * vec2u(b.x & 0xffff, b.x >> 16).xyxy; \
    let middle = (p.x >> 16) + (p.y & 0xffff) + (p.z & 0xffff); \
    return vec2u(a.x * b.x, p.w + (p.y >> 16) + (p.z >> 16) + (middle >> 16) + a.x * b.y + a.y * b.x);";

/// An operator, and the scalar or vector type of its results.
#[derive(Clone, Copy)]
pub struct Algebra<'a> {
    pub operator: Operator,
    pub result: &'a Type,
}

impl<'a> Algebra<'a> {
    pub fn new(operator: Operator, result: &'a Type) -> Self {
        Self { operator, result }
    }

    fn scalar(self) -> Scalar {
        self.result.host_scalar().unwrap_or(Scalar::U32)
    }

    fn is_wide(self) -> bool {
        self.scalar().size() == 8
    }

    fn has_keys(self) -> bool {
        matches!(self.operator, Operator::Min | Operator::Max)
    }

    fn complement(self) -> &'static str {
        if matches!(self.operator, Operator::Min | Operator::And) { "~" } else { "" }
    }

    /// The type in which the operator takes its values.
    pub fn number(self) -> Type {
        let (scalar, width) = self.result.widened().components().unwrap_or((Scalar::U32, 1));
        Type::of_width(if scalar.is_float() { Scalar::F32 } else { scalar }, width)
    }

    pub fn partial(self) -> Type {
        match self.number().components() {
            Some((_, width)) if self.has_keys() || self.operator == Operator::And => Type::of_width(Scalar::U32, width),
            _ => self.number(),
        }
    }

    /// What turns the order of signed integers into that of unsigned ones.
    fn sign_flip(self) -> String {
        if !self.has_keys() || !self.scalar().is_signed() {
            String::new()
        } else if self.is_wide() {
            format!(" ^ vec2u(0, {SIGN})")
        } else {
            format!(" ^ {}({SIGN})", self.partial())
        }
    }

    /// The name after `subgroup` or `atomic` of the function that joins partial results.
    pub fn builtin(self) -> Option<&'static str> {
        Some(match self.operator {
            Operator::Add | Operator::Mul | Operator::Min | Operator::Max if self.is_wide() => return None,
            Operator::Add => "Add",
            Operator::Mul => "Mul",
            Operator::Min | Operator::Max => "Max",
            Operator::And | Operator::Or => "Or",
            Operator::Xor => "Xor",
        })
    }

    pub fn identity(self) -> String {
        let one = if self.is_wide() { "1, 0" } else { "1" };
        format!("{}({})", self.partial(), if self.operator == Operator::Mul { one } else { "" })
    }

    /// A function, less its name, from a `ty` to a partial result.
    pub fn enter(self, ty: &Type) -> String {
        let partial = self.partial();
        let not = self.complement();
        let number = match ty.widened() {
            Type::Scalar(Scalar::I32) if self.is_wide() => "vec2u(vec2i(value, value >> 31))".into(),
            Type::Scalar(_) if self.is_wide() => "vec2u(value, 0)".into(),
            _ => format!("{}(value)", self.number()),
        };
        let body = if self.has_keys() && self.scalar().is_float() {
            format!(
                "let bits = bitcast<{partial}>({number}); let sign = {partial}({SIGN}); let ones = ~{partial}(); \
                 return select({not}(bits ^ select(sign, ones, bits >= sign)), ones, (bits & ~sign) > {partial}(0x7f800000));"
            )
        } else {
            format!("return {not}({partial}({number}){});", self.sign_flip())
        };
        format!("(value: {}) -> {partial} {{ {body} }}", ty.wgsl())
    }

    /// An expression that joins two partial results. Those of 64 bits need `join`.
    pub fn joined(self, a: &str, b: &str) -> String {
        match self.builtin() {
            Some("Add") => format!("{a} + {b}"),
            Some("Mul") => format!("{a} * {b}"),
            Some("Max") => format!("max({a}, {b})"),
            Some("Or") => format!("{a} | {b}"),
            Some(_) => format!("{a} ^ {b}"),
            None => format!("join({a}, {b})"),
        }
    }

    /// A function, less its name, that joins two partial results.
    pub fn join(self) -> String {
        let body = match (self.builtin(), self.operator) {
            (Some(_), _) => format!("return {};", self.joined("a", "b")),
            (None, Operator::Add) => WIDE_ADD.into(),
            (None, Operator::Mul) => WIDE_MUL.into(),
            (None, _) => WIDE_MAX.into(),
        };
        format!("(a: {0}, b: {0}) -> {0} {{ {body} }}", self.partial())
    }

    /// The value of the partial result `total`.
    pub fn leave(self) -> String {
        let partial = self.partial();
        let number = self.number();
        let scalar = self.scalar();
        let not = self.complement();
        let mut value = if self.has_keys() && scalar.is_float() {
            let key = format!("({not}max(total, {partial}({INFINITY_KEY})))");
            let sign = format!("{partial}({SIGN})");
            format!("bitcast<{number}>({key} ^ select(~{partial}(), {sign}, {key} >= {sign}))")
        } else {
            format!("{number}(({not}total){})", self.sign_flip())
        };
        if self.has_keys() && scalar.is_narrow() && scalar.is_signed() {
            // The identity of the widened type is outside the narrow one's range.
            let half = 1 << (8 * scalar.size() - 1);
            value = format!("clamp({value}, {number}(-{half}), {number}({half} - 1))");
        }
        format!("{}({value})", self.result.wgsl())
    }
}
