//! A reduction's operator as code: into a partial result, between two, and out again.
//!
//! A shader may assume that no float is NaN or infinite, so `min` and `max` compare unsigned keys made from the bits.
//! `min` and `and` work on complements. Every key then has zero for its identity, as fresh memory does.

use super::Module;
use crate::{
    Operator, Scalar, Type,
    plan::{Reducer, program::Form},
};

const SIGN: &str = "0x80000000u";
/// The key of both infinities, each at the end from which its operator starts.
const INFINITY_KEY: &str = "0x007fffffu";

const WIDE_ADD: &str = "let low = a.x + b.x; return vec2u(low, a.y + b.y + u32(low < a.x));";
const WIDE_MAX: &str = "return select(a, b, b.y > a.y || (b.y == a.y && b.x > a.x));";
const WIDE_MUL: &str = "let p = vec2u(a.x & 0xffff, a.x >> 16).xxyy * vec2u(b.x & 0xffff, b.x >> 16).xyxy; \
    let middle = (p.x >> 16) + (p.y & 0xffff) + (p.z & 0xffff); \
    return vec2u(a.x * b.x, p.w + (p.y >> 16) + (p.z >> 16) + (middle >> 16) + a.x * b.y + a.y * b.x);";

impl Reducer {
    fn scalar(&self) -> Scalar {
        self.target.host_scalar().unwrap_or(Scalar::U32)
    }

    fn is_wide(&self) -> bool {
        self.scalar().size() == 8
    }

    fn has_keys(&self) -> bool {
        matches!(self.operator, Some(Operator::Min | Operator::Max))
    }

    fn complement(&self) -> &'static str {
        if matches!(self.operator, Some(Operator::Min | Operator::And)) { "~" } else { "" }
    }

    /// The type in which built-in operators take their values.
    fn number(&self) -> Type {
        let (scalar, width) = self.target.widened().components().unwrap_or((Scalar::U32, 1));
        Type::of_width(if scalar.is_float() { Scalar::F32 } else { scalar }, width)
    }

    /// What turns the order of signed integers into that of unsigned ones.
    fn sign_flip(&self) -> String {
        match (self.has_keys() && self.scalar().is_signed(), self.is_wide()) {
            (false, _) => String::new(),
            (_, true) => format!(" ^ vec2u(0, {SIGN})"),
            _ => format!(" ^ {}({SIGN})", self.partial),
        }
    }

    /// The name after `subgroup` or `atomic` of the function that joins partial results.
    pub(super) fn builtin(&self) -> Option<&'static str> {
        Some(match self.operator? {
            Operator::Add | Operator::Mul | Operator::Min | Operator::Max if self.is_wide() => return None,
            Operator::Add => "Add",
            Operator::Mul => "Mul",
            Operator::Min | Operator::Max => "Max",
            Operator::And | Operator::Or => "Or",
            Operator::Xor => "Xor",
        })
    }
}

impl Module<'_> {
    pub(super) fn identity(&mut self, form: &Form, reducer: &Reducer) -> String {
        let partial = self.spell(&reducer.partial);
        match (reducer.operator, form.instance.uses[reducer.operand].identity) {
            (None, Some(identity)) => self.kernel_function(form, identity) + "()",
            (Some(Operator::Mul), _) => format!("{partial}({})", if reducer.is_wide() { "1, 0" } else { "1" }),
            _ => partial + "()",
        }
    }

    /// The partial result for `value`, which is a `ty`.
    pub(super) fn enter(&mut self, form: &Form, reducer: &Reducer, ty: &Type, value: &str) -> String {
        let (partial, not) = (self.spell(&reducer.partial), reducer.complement());
        if reducer.operator.is_none() {
            return if form.instance.uses[reducer.operand].identity.is_some() {
                value.into()
            } else {
                format!("{partial}({value}, 1)")
            };
        }
        let number = match ty.widened() {
            Type::Scalar(Scalar::I32) if reducer.is_wide() => "vec2u(vec2i(value, value >> 31))".into(),
            Type::Scalar(_) if reducer.is_wide() => "vec2u(value, 0)".into(),
            _ => format!("{}(value)", reducer.number()),
        };
        let body = if reducer.has_keys() && reducer.scalar().is_float() {
            format!(
                "let bits = bitcast<{partial}>({number}); let sign = {partial}({SIGN}); let ones = ~{partial}(); \
                 return select({not}(bits ^ select(sign, ones, bits >= sign)), ones, (bits & ~sign) > {partial}(0x7f800000));"
            )
        } else {
            format!("return {not}({partial}({number}){});", reducer.sign_flip())
        };
        format!("{}({value})", self.function("enter", format!("(value: {}) -> {partial} {{ {body} }}", ty.wgsl())))
    }

    /// The name of the function that joins two partial results.
    pub(super) fn join(&mut self, form: &Form, reducer: &Reducer) -> String {
        let (usage, partial) = (&form.instance.uses[reducer.operand], self.spell(&reducer.partial));
        let body = match (usage.operator.map(|operator| self.kernel_function(form, operator)), reducer.builtin()) {
            (Some(operator), _) if usage.identity.is_some() => return operator,
            (Some(operator), _) => format!(
                "if (a.present == 0) {{ return b; }} if (b.present == 0) {{ return a; }} return {partial}({operator}(a.value, b.value), 1);"
            ),
            (_, Some("Add")) => "return a + b;".into(),
            (_, Some("Mul")) => "return a * b;".into(),
            (_, Some("Max")) => "return max(a, b);".into(),
            (_, Some("Or")) => "return a | b;".into(),
            (_, Some(_)) => "return a ^ b;".into(),
            _ if reducer.has_keys() => WIDE_MAX.into(),
            _ => if reducer.operator == Some(Operator::Add) { WIDE_ADD } else { WIDE_MUL }.into(),
        };
        self.function("join", format!("(a: {partial}, b: {partial}) -> {partial} {{ {body} }}"))
    }

    /// The target's value for the partial result `total`, and the condition under which there is one.
    pub(super) fn leave(&mut self, form: &Form, reducer: &Reducer) -> (String, &'static str) {
        if reducer.operator.is_none() {
            return if form.instance.uses[reducer.operand].identity.is_some() {
                ("total".into(), "true")
            } else {
                ("total.value".into(), "total.present != 0")
            };
        }
        let (partial, number, scalar, not) =
            (&reducer.partial, reducer.number(), reducer.scalar(), reducer.complement());
        let mut value = if reducer.has_keys() && scalar.is_float() {
            let (key, sign) = (format!("({not}max(total, {partial}({INFINITY_KEY})))"), format!("{partial}({SIGN})"));
            format!("bitcast<{number}>({key} ^ select(~{partial}(), {sign}, {key} >= {sign}))")
        } else {
            format!("{number}(({not}total){})", reducer.sign_flip())
        };
        if reducer.has_keys() && scalar.is_narrow() && scalar.is_signed() {
            // The identity of the widened type is outside the narrow one's range.
            let half = 1 << (8 * scalar.size() - 1);
            value = format!("clamp({value}, {number}(-{half}), {number}({half} - 1))");
        }
        (format!("{}({value})", reducer.target.wgsl()), "true")
    }
}
