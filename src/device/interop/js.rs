//! Properties and methods of JavaScript objects by name, with exceptions as errors.

use js_sys::{Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::{Code, Error};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    pub fn warn(message: &str);
}

/// Follows a dotted path, and gives `undefined` where it ends early.
pub fn get(from: &JsValue, path: &str) -> JsValue {
    // To catch the exception would take a hundred times as long as the test.
    let member = |value: JsValue, name: &str| match value.is_null_or_undefined() {
        true => JsValue::UNDEFINED,
        false => Reflect::get(&value, &name.into()).unwrap_or_default(),
    };
    path.split('.').fold(from.clone(), member)
}

/// What JavaScript threw, as an error of ours.
pub fn caught(code: Code, lead: &str, thrown: JsValue) -> Error {
    let message = get(&thrown, "message").as_string().or(thrown.as_string()).unwrap_or_default();
    Error::new(code, format_args!("{lead}: {message}")).caused_by(thrown)
}

/// Calls a method. What it throws becomes an error with this code.
pub fn call(target: &JsValue, method: &str, arguments: &[JsValue], code: Code) -> crate::Result<JsValue> {
    let called = Reflect::apply(
        get(target, method).unchecked_ref::<js_sys::Function>(),
        target,
        &arguments.iter().collect::<js_sys::Array>(),
    );
    called.map_err(|thrown| caught(code, method, thrown))
}

pub fn gpu_call(target: &JsValue, method: &str, arguments: &[JsValue]) -> crate::Result<JsValue> {
    call(target, method, arguments, Code::Gpu)
}

pub fn object(properties: &[(&str, JsValue)]) -> JsValue {
    let object = Object::new().into();
    for (name, value) in properties {
        let _ = Reflect::set(&object, &(*name).into(), value);
    }
    object
}

/// A function or a canvas of JavaScript's.
#[derive(Clone)]
pub enum HostObject {
    Strong(JsValue),
    /// A `WeakRef`. JavaScript's functions and canvases may refer to the graph that holds them, and the collector cannot
    /// see a cycle that passes through wasm. So the package's own objects keep them alive, and so does each run.
    #[cfg_attr(not(feature = "bindings"), expect(dead_code))]
    Weak(JsValue),
}

impl HostObject {
    pub fn get(&self) -> JsValue {
        match self {
            HostObject::Strong(object) => object.clone(),
            HostObject::Weak(reference) => call(reference, "deref", &[], Code::HostTask).unwrap_or_default(),
        }
    }
}

/// Takes the bytes away from whoever holds them.
pub fn detach(bytes: &Uint8Array) {
    let _ = call(&bytes.buffer(), "transfer", &[0.into()], Code::Argument);
}
