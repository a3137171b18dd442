//! Atomic functions on memory that is bound as words.
//!
//! Safari 27.0 does not compile `atomicCompareExchangeWeak`, so generated code does without it wherever WGSL allows.

use super::{Module, memory::Address};
use crate::{Scalar, Type, plan::program::Space};

impl Module<'_> {
    /// A function, less its name, that applies `atomic{name}` to the word at `at` if that is `inside` its buffer.
    pub(super) fn atomic(
        &mut self,
        name: &str,
        ty: &Type,
        parameters: &str,
        (memory, at): (Space, &Address),
        inside: &str,
    ) -> String {
        let (ty, orders) = (ty.bits(), matches!(name, "Min" | "Max"));
        let is_signed = ty == Type::Scalar(Scalar::I32);
        self.demand(memory).orders_signed |= orders && is_signed;
        self.demand(memory).orders_unsigned |= orders && !is_signed;
        let (array, demand) = self.open(memory, 4, true, true);
        let (word, bound) = (format!("&{array}[{}]", at.in_units(4)), demand.word());
        let (operands, result, otherwise, body) = match name {
            "Load" => ("", ty.to_string(), "", format!("return {ty}(atomicLoad({word}));")),
            "Store" => {
                let store = format!("atomicStore({word}, {bound}(value));");
                return format!("({parameters}value: {ty}) {{ if ({inside}) {{ {store} }} }}");
            }
            "CompareExchangeWeak" => {
                let result = self.define("struct", "Exchange", format!(" {{ old_value: {ty}, exchanged: bool }}"));
                let body = format!(
                    "let found = atomicCompareExchangeWeak({word}, {bound}(expected), {bound}(value)); \
                     return {result}({ty}(found.old_value), found.exchanged);"
                );
                // A loop that waits for the exchange must end outside the buffer too.
                ("expected: T, value: T", result, "0, true", body)
            }
            // One kernel orders both signed and unsigned words of this memory, and a binding has only one type.
            _ if orders && is_signed && demand.orders_unsigned => {
                let body = format!(
                    "var old = atomicLoad({word}); loop {{ let next = u32({}(i32(old), value)); \
                     if (next == old) {{ break; }} let found = atomicCompareExchangeWeak({word}, old, next); \
                     if (found.exchanged) {{ break; }} old = found.old_value; }} return i32(old);",
                    name.to_ascii_lowercase()
                );
                ("value: T", ty.to_string(), "", body)
            }
            _ => ("value: T", ty.to_string(), "", format!("return {ty}(atomic{name}({word}, {bound}(value)));")),
        };
        let operands = operands.replace('T', &ty.to_string());
        format!("({parameters}{operands}) -> {result} {{ if ({inside}) {{ {body} }} return {result}({otherwise}); }}")
    }
}

/// Joins the bits `value` into the atomic `word`, where zero stands for nothing. `joined` joins the bits `a` and `b`.
///
/// An item takes what the word holds, joins its own, and puts that back. If this displaces what another put there
/// meanwhile, it goes on with that. No item waits for another, and each part is always in one place.
pub fn join_by_exchange(word: &str, value: &str, joined: &str) -> String {
    format!(
        "var b = {value}; while (b != 0) {{ let a = atomicExchange({word}, 0u); b = atomicExchange({word}, {joined}); }}"
    )
}
