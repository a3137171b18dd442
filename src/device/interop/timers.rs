//! The clock and timers, which wgpu does not offer. They work in a window and in a worker alike.

use js_sys::{Promise, futures::JsFuture};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    pub fn now() -> f64;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &JsValue, milliseconds: u32) -> JsValue;
    #[wasm_bindgen(js_name = clearTimeout)]
    fn clear_timeout(id: &JsValue);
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
