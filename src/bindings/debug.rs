//! Debug mode and its reports.

use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::{
    convert::{array, nodes},
    handles::{Handle, get},
};
use crate::{Report, Result, Runtime, device::interop::js::object};

fn numbers<T: Into<JsValue>>(list: Option<Vec<T>>) -> JsValue {
    list.map(|list| array(&mut list.into_iter().map(Into::into))).unwrap_or_default()
}

fn plain(report: Report) -> JsValue {
    let location = report.location.as_ref();
    object(&[
        ("kind", report.kind.name().into()),
        ("message", report.message.into()),
        ("node", nodes(&[report.node])),
        ("file", location.map(|location| &location.file[..]).into()),
        ("line", location.map(|location| location.line).into()),
        ("column", location.map(|location| location.column).into()),
        ("item", numbers(report.item)),
        ("count", report.count.into()),
        ("name", report.name.into()),
        ("index", numbers(report.index)),
        ("shape", numbers(report.shape)),
        ("access", report.is_load.map(|is_load| if is_load { "load" } else { "store" }).into()),
        ("otherItem", numbers(report.other_item)),
    ])
}

/// `reporter` must not throw.
#[wasm_bindgen]
pub fn start_debugging(runtime: Handle, reporter: Function) -> Result {
    let _ =
        Runtime::clone(&*get(runtime)?).with_debug(move |report| drop(reporter.call1(&JsValue::NULL, &plain(report))));
    Ok(())
}
