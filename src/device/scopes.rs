//! Asks the browser how calls went. It answers some time after they have returned.

use std::{cell::RefCell, rc::Rc};

use js_sys::{Array, Promise, futures::JsFuture};
use wasm_bindgen::{JsCast, JsValue};
use wgpu::ErrorFilter;

use super::{
    raw,
    signal::{Signal, Task, spawn},
};
use crate::{Error, Result, error::error};

#[derive(Default)]
struct Allocations {
    /// The browser's verdict on each, its bytes, and where the news goes.
    asked: RefCell<Vec<(JsValue, u32, Signal)>>,
    /// How many are known to have failed, and why the last did.
    shortages: RefCell<(u32, Option<Error>)>,
}

impl Allocations {
    async fn settle(self: Rc<Self>) {
        let asked = self.asked.take();
        let verdicts: Array = asked.iter().map(|entry| &entry.0).collect();
        // They reject only if the device is gone, which is reported elsewhere.
        let all = Promise::all(&verdicts).unchecked_into::<Promise>();
        let errors: Array = JsFuture::from(all).await.map_or(Array::new(), JsCast::unchecked_into);
        for ((_, bytes, signal), position) in asked.into_iter().zip(0..) {
            if errors.get(position).is_object() {
                let error = error!(Gpu, "the GPU is out of memory for {bytes} more bytes");
                self.shortages.replace_with(|(count, _)| (count.wrapping_add(1), Some(error.clone())));
                signal.set(Err(error));
            } else {
                signal.set(Ok(()));
            }
        }
    }
}

pub struct Scopes {
    pub device: wgpu::Device,
    raw_device: raw::Device,
    out_of_memory: JsValue,
    allocations: Rc<Allocations>,
    /// The news of the latest allocation, which comes after that of the others.
    latest: RefCell<Option<Signal>>,
}

fn verdict(scope: wgpu::ErrorScopeGuard) -> Task<Result> {
    let popped = scope.pop();
    Box::pin(async { popped.await.map_or(Ok(()), |error| Err(error!(Gpu, "{error}"))) })
}

impl Scopes {
    pub fn new(device: wgpu::Device) -> Self {
        let raw_device = JsValue::from(device.as_webgpu().cloned()).unchecked_into();
        let (allocations, latest) = Default::default();
        Self { device, raw_device, out_of_memory: "out-of-memory".into(), allocations, latest }
    }

    /// Calls `call`, and gives its result and, later, the browser's verdict on it.
    pub fn judging<T>(&self, filter: ErrorFilter, call: impl FnOnce() -> T) -> (T, Task<Result>) {
        let (scope, result) = (self.device.push_error_scope(filter), call());
        (result, verdict(scope))
    }

    /// For a call that asks for `bytes` of the GPU's memory.
    pub fn allocating<T>(&self, bytes: u32, call: impl FnOnce() -> T) -> (T, Signal) {
        self.raw_device.push_error_scope(&self.out_of_memory);
        (call(), self.note_allocation(bytes))
    }

    /// One future serves all the allocations of a microtask, as each would cost more than making a small buffer.
    fn note_allocation(&self, bytes: u32) -> Signal {
        let (mut asked, signal) = (self.allocations.asked.borrow_mut(), Signal::default());
        if asked.is_empty() {
            spawn(Box::pin(self.allocations.clone().settle()));
        }
        asked.push((self.raw_device.pop_error_scope(), bytes, signal.clone()));
        self.latest.borrow_mut().insert(signal).clone()
    }

    /// For a call that uses memory. Where that turns out not to exist, the browser only calls it invalid.
    pub fn using(&self, call: &mut dyn FnMut()) -> Task<Result> {
        let (allocations, known) = (self.allocations.clone(), self.allocations.shortages.borrow().0);
        let (((), verdict), latest) = (self.judging(ErrorFilter::Validation, call), self.latest.borrow().clone());
        Box::pin(async move {
            let Err(invalid) = verdict.await else { return Ok(()) };
            if let Some(latest) = latest {
                let _ = latest.wait().await;
            }
            match &*allocations.shortages.borrow() {
                (count, Some(shortage)) if *count != known => Err(shortage.clone()),
                _ => Err(invalid),
            }
        })
    }
}
