//! Tells the app's objects apart, and hears when the app destroys one. wgpu does neither.
//!
//! WebGPU cannot be asked whether a resource has been destroyed, and one that has been spoils a whole submit. So each
//! buffer and texture that the runtime shares with the app gets a `destroy` method of its own.

use js_sys::{Array, Function, Object, Reflect, WeakMap};
use wasm_bindgen::prelude::*;

use super::js::{get, gpu_call, object};
use crate::{Result, util::unique_id};

/// Destroys a resource of the app's when it is dropped.
pub struct Destruction(Function);

impl Drop for Destruction {
    fn drop(&mut self) {
        let _ = self.0.call0(&JsValue::UNDEFINED);
    }
}

#[derive(Clone, Copy)]
pub struct Identity {
    pub id: u64,
    /// The listener hears of its `destroy`. A frozen object does not allow that, and a canvas has no such method.
    pub is_watched: bool,
}

pub struct Watcher {
    /// For each object, the fields of its `Identity`.
    known: WeakMap,
    listener: Closure<dyn Fn(f64, Function)>,
}

impl Watcher {
    pub fn new(listener: fn(u64, Destruction)) -> Self {
        let listener = Closure::wrap_assert_unwind_safe(Box::new(move |id: f64, destroy| {
            listener(id as u64, Destruction(destroy));
        }) as Box<dyn Fn(f64, Function)>);
        Self { known: WeakMap::new(), listener }
    }

    /// The hook holds the object only through JavaScript, so the collector can still free it.
    fn hook(&self, resource: &JsValue, id: u64) -> Result<bool> {
        let original = gpu_call(&get(resource, "destroy"), "bind", std::slice::from_ref(resource))?;
        let hook = gpu_call(self.listener.as_ref(), "bind", &[JsValue::NULL, (id as f64).into(), original])?;
        let method = object(&[("value", hook), ("configurable", true.into()), ("writable", true.into())]);
        Ok(Reflect::define_property(resource.unchecked_ref::<Object>(), &"destroy".into(), method.unchecked_ref())
            == Ok(true))
    }

    pub fn identify(&self, resource: &JsValue) -> Identity {
        let known = self.known.get(resource.unchecked_ref());
        if let Some(id) = get(&known, "0").as_f64() {
            return Identity { id: id as u64, is_watched: get(&known, "1").is_truthy() };
        }
        let id = unique_id();
        let is_watched = self.hook(resource, id) == Ok(true);
        self.known.set(resource.unchecked_ref(), &Array::of2(&(id as f64).into(), &is_watched.into()));
        Identity { id, is_watched }
    }
}
