//! Random index expressions, each with the value that WGSL gives it for every item.

use crate::testing::Random;

const AXES: [&str; 3] = ["x", "y", "z"];

/// One item on one pass of the kernel's loop.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub at: [u32; 3],
    pub pass: i32,
}

/// A 32-bit integer.
#[derive(Clone)]
pub struct Expression {
    pub text: String,
    pub signed: bool,
    /// For each item.
    pub bits: Vec<u32>,
}

fn type_name(signed: bool) -> &'static str {
    if signed { "i32" } else { "u32" }
}

fn number(bits: u32, signed: bool) -> i64 {
    if signed { bits.cast_signed().into() } else { bits.into() }
}

/// Before wrapping. Dividing by zero gives the dividend, and leaves no remainder.
fn evaluate(a: i64, operator: &str, b: i64) -> i64 {
    match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).unwrap_or(a),
        "%" => a.checked_rem(b).unwrap_or(0),
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << (b & 31),
        ">>" => a >> (b & 31),
        "min" => a.min(b),
        "max" => a.max(b),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        _ => unreachable!("{operator}"),
    }
}

impl Expression {
    pub fn apply(&self, operator: &str, other: &Self) -> Self {
        let (a, b, signed) = (&self.text, &other.text, self.signed);
        let text = match operator {
            "min" | "max" => format!("{operator}({a}, {b})"),
            "<" | "<=" | ">" | ">=" | "==" | "!=" => format!("{a} {operator} {b}"),
            _ => format!("({a} {operator} {b})"),
        };
        let each = |(a, b): (&u32, &u32)| evaluate(number(*a, signed), operator, number(*b, signed)) as u32;
        Self { text, signed, bits: self.bits.iter().zip(&other.bits).map(each).collect() }
    }

    fn spelled(self, text: String) -> Self {
        Self { text, ..self }
    }

    fn select(&self, chosen: &Self, condition: &Self) -> Self {
        let each = |item: usize| if condition.bits[item] == 0 { self.bits[item] } else { chosen.bits[item] };
        let text = format!("select({}, {}, {})", self.text, chosen.text, condition.text);
        Self { text, signed: self.signed, bits: (0..self.bits.len()).map(each).collect() }
    }
}

/// Writes for a kernel that has `p` and `n` (its index and range, as `vec3u`), a counter `k`, and the helper `same`.
pub struct Writer<'a> {
    pub random: &'a mut Random,
    pub range: [u32; 3],
    pub items: &'a [Item],
}

impl Writer<'_> {
    fn leaf(&self, text: &str, signed: bool, value: impl Fn(&Item) -> u32) -> Expression {
        Expression {
            text: format!("{}({text})", type_name(signed)),
            signed,
            bits: self.items.iter().map(value).collect(),
        }
    }

    pub fn constant(&mut self, value: i64, signed: bool) -> Expression {
        let (bits, exact) = (value as u32, number(value as u32, signed));
        let text = match self.random.below(3) {
            0 => format!("{bits}u"),
            1 if bits != 1 << 31 => format!("{}i", bits.cast_signed()),
            _ => exact.to_string(),
        };
        self.leaf(&text, signed, |_| bits)
    }

    /// Mostly what stencils use, and sometimes what makes 32 bits overflow.
    fn likely_constant(&mut self, axis: usize, signed: bool) -> Expression {
        let extent = i64::from(self.range[axis]);
        let value = match self.random.below(8) {
            0 => return self.leaf(&format!("n.{}", AXES[axis]), signed, |_| self.range[axis]),
            1 => self.random.pick(&[-1, -2, -extent, 1 << 31, (1 << 31) - 1, 1 << 30, 1 << 16]),
            2 => self.random.pick(&[extent - 2, extent + 1, 2 * extent, self.range[0].into()]),
            _ => self.random.pick(&[0, 1, 1, 2, extent - 1, extent]),
        };
        self.constant(value, signed)
    }

    fn operand(&mut self, axis: usize, signed: bool, depth: u32) -> Expression {
        match self.random.below(12) {
            0 => self.around(axis, signed, depth),
            1 => {
                let other = self.random.pick(&[0, 1, 2]);
                self.coordinate(other, signed)
            }
            2 => self.leaf("k", signed, |item| item.pass.cast_unsigned()),
            _ => self.likely_constant(axis, signed),
        }
    }

    fn coordinate(&self, axis: usize, signed: bool) -> Expression {
        self.leaf(&format!("p.{}", AXES[axis]), signed, |item| item.at[axis])
    }

    /// An expression that grows from the coordinate along `axis`.
    pub fn around(&mut self, axis: usize, signed: bool, depth: u32) -> Expression {
        if depth == 0 {
            return self.coordinate(axis, signed);
        }
        let (inner, ty) = (self.around(axis, signed, depth - 1), type_name(signed));
        match self.random.below(12) {
            0 => {
                let (other, cast) = (self.around(axis, !signed, depth - 1), self.random.pick(&["", "bitcast"]));
                let text = if cast.is_empty() { ty.into() } else { format!("{cast}<{ty}>") } + "(" + &other.text + ")";
                Expression { text, signed, ..other }
            }
            1 => {
                let (low, high) = (self.likely_constant(axis, signed), self.likely_constant(axis, signed));
                let text = format!("clamp({}, {}, {})", inner.text, low.text, high.text);
                inner.apply("max", &low).apply("min", &high).spelled(text)
            }
            2..5 => self.selection(inner, axis, depth - 1),
            5 => {
                let bits = self.random.pick(&[0, 1, 2, 30, 31]);
                inner.apply(self.random.pick(&["<<", ">>"]), &self.constant(bits, false))
            }
            6 => {
                let spellings = [format!("same({})", inner.text), format!("(vec2({ty}(), {}) * 1).y", inner.text)];
                inner.spelled(self.random.pick(&spellings))
            }
            _ => self.arithmetic(&inner, axis, depth - 1),
        }
    }

    pub fn arithmetic(&mut self, inner: &Expression, axis: usize, depth: u32) -> Expression {
        let operator = self.random.pick(&["+", "+", "+", "-", "-", "*", "/", "%", "%", "&", "|", "^", "min", "max"]);
        let other = self.operand(axis, inner.signed, depth);
        if self.random.one_in(6) { other.apply(operator, inner) } else { inner.apply(operator, &other) }
    }

    fn selection(&mut self, inner: Expression, axis: usize, depth: u32) -> Expression {
        let (signed, probe_depth) = (inner.signed, self.random.below(depth + 1));
        let other =
            if self.random.one_in(2) { self.around(axis, signed, depth) } else { self.operand(axis, signed, 0) };
        let (probe, comparison) = (self.around(axis, signed, probe_depth), ["==", "!=", "<", "<=", ">", ">="]);
        let condition = probe.apply(self.random.pick(&comparison), &self.likely_constant(axis, signed));
        if self.random.one_in(2) { inner.select(&other, &condition) } else { other.select(&inner, &condition) }
    }
}
