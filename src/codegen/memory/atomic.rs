//! The routines behind atomic functions, from their opening parenthesis on. The array's words may be of the other sign.
//!
//! Safari 27.0 does not compile `atomicCompareExchangeWeak`, so generated code does without it wherever WGSL allows.

use super::model::Demand;
use crate::{Scalar, Type};

pub fn apply(array: &str, demand: Demand, name: &str, ty: &Type) -> String {
    let word = format!("&{array}[at]");
    let scalar = demand.word();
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

/// `result` is the struct that it gives.
pub fn compare_exchange(array: &str, demand: Demand, ty: &Type, result: &str) -> String {
    let scalar = demand.word();
    format!(
        "(at: u32, expected: {ty}, value: {ty}) -> {result} {{ \
         let found = atomicCompareExchangeWeak(&{array}[at], {scalar}(expected), {scalar}(value)); \
         return {result}({ty}(found.old_value), found.exchanged); }}"
    )
}
