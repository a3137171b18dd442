//! The few WebGPU and JavaScript calls that wgpu does not offer.

use js_sys::{Object, Promise, Reflect, Uint8Array, futures::JsFuture};
use wasm_bindgen::prelude::*;

use crate::{Code, Error};

#[wasm_bindgen]
extern "C" {
    pub type Queue;
    /// wgpu's takes only wasm memory, which would cost a copy.
    #[wasm_bindgen(method, js_name = writeBuffer)]
    pub fn write_buffer(this: &Queue, buffer: &JsValue, offset: u32, data: &Uint8Array, start: u32, size: u32);

    pub type Device;
    #[wasm_bindgen(method, js_name = pushErrorScope)]
    pub fn push_error_scope(this: &Device, filter: &JsValue);
    #[wasm_bindgen(method, js_name = popErrorScope)]
    pub fn pop_error_scope(this: &Device) -> JsValue;

    #[wasm_bindgen(js_namespace = performance)]
    pub fn now() -> f64;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &JsValue, milliseconds: u32) -> JsValue;
    #[wasm_bindgen(js_name = clearTimeout)]
    fn clear_timeout(id: &JsValue);

    #[wasm_bindgen(js_namespace = console)]
    pub fn warn(message: &str);
}

/// Calls back after a time, unless it is dropped first.
pub struct Timer {
    id: JsValue,
    _callback: Closure<dyn FnMut()>,
}

impl Timer {
    pub fn start(milliseconds: u32, callback: Box<dyn FnMut()>) -> Self {
        let callback = Closure::wrap_assert_unwind_safe(callback);
        Self { id: set_timeout(callback.as_ref(), milliseconds), _callback: callback }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        clear_timeout(&self.id);
    }
}

pub async fn sleep(milliseconds: u32) {
    let _ = JsFuture::from(Promise::new(&mut |resolve, _| drop(set_timeout(&resolve, milliseconds)))).await;
}

/// Follows a dotted path, and gives `undefined` where it ends early.
pub fn get(from: &JsValue, path: &str) -> JsValue {
    path.split('.').fold(from.clone(), |value, name| Reflect::get(&value, &name.into()).unwrap_or_default())
}

/// What JavaScript threw, as an error of ours.
pub fn caught(code: Code, lead: &str, thrown: JsValue) -> Error {
    let message = get(&thrown, "message").as_string().or(thrown.as_string()).unwrap_or_default();
    Error::new(code, format_args!("{lead}: {message}")).caused_by(std::rc::Rc::new(thrown))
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

/// Takes the bytes away from whoever holds them.
pub fn detach(bytes: &Uint8Array) {
    let _ = call(&bytes.buffer(), "transfer", &[0.into()], Code::Argument);
}
