//! Errors, values, nodes and futures, as JavaScript has them.

use std::cell::RefCell;

use js_sys::{Array, Function, Promise};
use wasm_bindgen::prelude::*;

use super::handles::register;
use crate::{
    Error, Location, Node, Result, Type,
    device::{LocalFuture, interop::js},
    layout::Member,
    util::Map,
};

thread_local!(static MAKE_ERROR: RefCell<Option<Function>> = const { RefCell::new(None) });

/// `make` takes a code, a message, a cause and a location.
#[wasm_bindgen]
pub fn set_error_maker(make: Function) {
    MAKE_ERROR.set(Some(make));
}

fn location(Location { file, line, column }: &Location) -> JsValue {
    js::object(&[("file", file.into()), ("line", (*line).into()), ("column", (*column).into())])
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let cause = error.cause().cloned().unwrap_or_default();
        let message = JsValue::from(error.message());
        let location = error.location().map(location).unwrap_or_default();
        let facts = Array::of4(&error.code().name().into(), &message, &cause, &location);
        let made = MAKE_ERROR.with_borrow(|make| Some(make.as_ref()?.apply(&JsValue::NULL, &facts)));
        made.and_then(std::result::Result::ok).unwrap_or(message)
    }
}

pub fn promise(future: LocalFuture<Result<JsValue>>) -> Promise {
    js_sys::futures::future_to_promise(async { Ok(future.await?) })
}

pub fn array(items: &mut dyn Iterator<Item = JsValue>) -> JsValue {
    items.collect::<Array>().into()
}

pub fn strings(texts: &[&str]) -> JsValue {
    array(&mut texts.iter().map(|text| (*text).into()))
}

pub fn element_type(ty: Type) -> JsValue {
    let scalar = ty.host_scalar().map(|scalar| scalar.name());
    js::object(&[
        ("name", ty.to_string().into()),
        ("scalar", scalar.into()),
        ("stride", ty.stride().into()),
        ("hostStride", ty.host_stride().into()),
        ("members", members(&ty)),
        ("handle", register(ty).into()),
    ])
}

fn members(ty: &Type) -> JsValue {
    let Type::Struct(structure) = ty else { return JsValue::UNDEFINED };
    array(&mut structure.members.iter().map(|Member { name, ty, offset }| {
        js::object(&[("name", name.into()), ("type", ty.to_string().into()), ("offset", (*offset).into())])
    }))
}

/// Three numbers for each node: its graph's id, its index, and a new handle to the graph when that first comes up.
pub fn nodes(nodes: &[Node]) -> JsValue {
    let mut seen = Map::<u64, u32>::default();
    let mut numbers = Vec::with_capacity(3 * nodes.len());
    for Node { graph, index } in nodes {
        let handle = if seen.insert(graph.0.id, 0).is_none() { register(graph.clone()) } else { 0.0 };
        numbers.extend([graph.0.id as f64, (*index).into(), handle]);
    }
    js_sys::Float64Array::from(&numbers[..]).into()
}
