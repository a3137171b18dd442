//! The routines behind atomic functions, from their opening parenthesis on. The array's words may be of the other sign.
//!
//! Safari 27.0 does not compile `atomicCompareExchangeWeak`, so generated code does without it wherever WGSL allows.

use super::model::Demand;
use crate::{Scalar, Type};

pub fn apply(array: &str, demand: Demand, name: &str, ty: &Type) -> String {
    let word = format!("&{array}[at]");
    let scalar = demand.word();
    if *ty == Type::Scalar(Scalar::F32) {
        return apply_to_float(&word, scalar, name);
    }
    let body = match name {
        "Load" => return format!("(at: u32) -> {ty} {{ return {ty}(atomicLoad({word})); }}"),
        "Store" => return format!("(at: u32, value: {ty}) {{ atomicStore({word}, {scalar}(value)); }}"),
        // One kernel orders both signed and unsigned words of this array, and a binding has only one type.
        "Min" | "Max" if *ty == Type::Scalar(Scalar::I32) && demand.orders_unsigned => format!(
            "var old = atomicLoad({word}); loop {{ let next = u32({}(i32(old), value)); \
             if (next == old) {{ break; }} let found = atomicCompareExchangeWeak({word}, old, next); \
             if (found.exchanged) {{ break; }} old = found.old_value; }} return i32(old);",
            name.to_ascii_lowercase()
        ),
        _ => format!("return {ty}(atomic{name}({word}, {scalar}(value)));"),
    };
    format!("(at: u32, value: {ty}) -> {ty} {{ {body} }}")
}

/// WGSL has no atomic floats, so arithmetic tries again until no other thread has come between.
fn apply_to_float(word: &str, scalar: &str, name: &str) -> String {
    let bits = format!("bitcast<{scalar}>(value)");
    let result = match name {
        "Load" => return format!("(at: u32) -> f32 {{ return bitcast<f32>(atomicLoad({word})); }}"),
        "Store" => return format!("(at: u32, value: f32) {{ atomicStore({word}, {bits}); }}"),
        "Exchange" => {
            return format!("(at: u32, value: f32) -> f32 {{ return bitcast<f32>(atomicExchange({word}, {bits})); }}");
        }
        "Add" => "before + value",
        "Sub" => "before - value",
        "Min" => "min(before, value)",
        _ => "max(before, value)",
    };
    format!(
        "(at: u32, value: f32) -> f32 {{ var old = atomicLoad({word}); \
         loop {{ let before = bitcast<f32>(old); let next = bitcast<{scalar}>({result}); \
         if (next == old) {{ break; }} let found = atomicCompareExchangeWeak({word}, old, next); \
         if (found.exchanged) {{ break; }} old = found.old_value; }} return bitcast<f32>(old); }}"
    )
}

/// `result` is the struct that it gives.
pub fn compare_exchange(array: &str, demand: Demand, ty: &Type, result: &str) -> String {
    let scalar = demand.word();
    format!(
        "(at: u32, expected: {ty}, value: {ty}) -> {result} {{ \
         let found = atomicCompareExchangeWeak(&{array}[at], {scalar}(expected), {scalar}(value)); \
         return {result}({ty}(found.old_value), found.exchanged); }}"
    )
}
