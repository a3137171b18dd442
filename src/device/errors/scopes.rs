//! Error scopes: asks the browser how calls went. It answers some time after they have returned.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use js_sys::{Array, Promise, futures::JsFuture};
use wasm_bindgen::{JsCast, JsValue};
use wgpu::ErrorFilter;

use super::Validity;
use crate::{
    Error, Result,
    device::{
        interop::{RawDevice, js},
        signal::{LocalFuture, spawn},
    },
    error::error,
};

struct PendingAllocation {
    /// The promise of its scope.
    popped: JsValue,
    bytes: u32,
    validity: Validity,
}

/// One future serves all the allocations of a microtask.
#[derive(Default)]
struct AllocationWatch {
    pending: RefCell<Vec<PendingAllocation>>,
    /// The latest allocation, whose answer comes after those of the others.
    latest: RefCell<Option<Validity>>,
    shortages: Cell<u32>,
    last_shortage: RefCell<Option<Error>>,
}

impl AllocationWatch {
    fn add(self: &Rc<Self>, popped: JsValue, bytes: u32) -> Validity {
        let mut pending = self.pending.borrow_mut();
        if pending.is_empty() {
            spawn(Box::pin(self.clone().resolve_pending()));
        }
        let validity = Validity::default();
        pending.push(PendingAllocation { popped, bytes, validity: validity.clone() });
        self.latest.replace(Some(validity.clone()));
        validity
    }

    async fn resolve_pending(self: Rc<Self>) {
        let pending = self.pending.take();
        let promises: Array = pending.iter().map(|allocation| &allocation.popped).collect();
        // They reject only if the device is gone, which is reported elsewhere.
        let all = Promise::all(&promises).unchecked_into::<Promise>();
        let errors: Array = JsFuture::from(all).await.map_or(Array::new(), JsCast::unchecked_into);
        for (PendingAllocation { bytes, validity, .. }, position) in pending.into_iter().zip(0..) {
            if errors.get(position).is_object() {
                let error = error!(Gpu, "the GPU is out of memory for {bytes} more bytes");
                self.shortages.set(self.shortages.get().wrapping_add(1));
                self.last_shortage.replace(Some(error.clone()));
                validity.resolve(Err(error));
            } else {
                validity.resolve(Ok(()));
            }
        }
    }
}

pub struct ErrorScopes {
    raw: RawDevice,
    allocations: Rc<AllocationWatch>,
}

/// The promise rejects only if the device is gone, which is reported elsewhere.
fn outcome_of(popped: JsValue) -> LocalFuture<Result> {
    let popped = JsFuture::from(popped.unchecked_into::<Promise>());
    Box::pin(async {
        let message = js::get(&popped.await.unwrap_or_default(), "message").as_string();
        message.map_or(Ok(()), |message| Err(error!(Gpu, "{message}")))
    })
}

impl ErrorScopes {
    pub fn new(raw: RawDevice) -> Self {
        Self { raw, allocations: Rc::default() }
    }

    /// Calls `call` in a scope, and gives its result and, later, what the scope caught.
    pub fn capture<T>(&self, filter: ErrorFilter, call: impl FnOnce() -> T) -> (T, LocalFuture<Result>) {
        let (result, popped) = self.raw.catch(filter, call);
        (result, outcome_of(popped))
    }

    /// For a call that asks for `bytes` of the GPU's memory.
    pub fn allocating<T>(&self, bytes: u32, call: impl FnOnce() -> T) -> (T, Validity) {
        let (result, popped) = self.raw.catch(ErrorFilter::OutOfMemory, call);
        (result, self.allocations.add(popped, bytes))
    }

    /// For a call that uses memory. If the GPU had no room for that, the browser only calls it invalid, so a shortage
    /// that has come to light since is given as the cause.
    pub fn using_memory(&self, call: &mut dyn FnMut()) -> LocalFuture<Result> {
        let allocations = self.allocations.clone();
        let known_shortages = allocations.shortages.get();
        let ((), caught) = self.capture(ErrorFilter::Validation, call);
        let latest = allocations.latest.borrow().clone();
        Box::pin(async move {
            let Err(invalid) = caught.await else { return Ok(()) };
            if let Some(latest) = latest {
                let _ = latest.wait().await;
            }
            match &*allocations.last_shortage.borrow() {
                Some(shortage) if allocations.shortages.get() != known_shortages => Err(shortage.clone()),
                _ => Err(invalid),
            }
        })
    }
}
