//! Asks the browser how calls went. It answers some time after they have returned.

use std::{cell::RefCell, rc::Rc};

use wgpu::ErrorFilter;

use super::signal::{Signal, Task};
use crate::{Error, Result, error::error};

pub struct Scopes {
    pub device: wgpu::Device,
    /// How many allocations are known to have failed, and why the last did.
    shortages: Rc<RefCell<(u32, Option<Error>)>>,
    /// The news of the latest allocation, which comes after that of the others.
    latest: RefCell<Option<Signal>>,
}

fn verdict(scope: wgpu::ErrorScopeGuard) -> Task<Result> {
    let popped = scope.pop();
    Box::pin(async { popped.await.map_or(Ok(()), |error| Err(error!(Gpu, "{error}"))) })
}

impl Scopes {
    pub fn new(device: wgpu::Device) -> Self {
        Self { device, shortages: Rc::default(), latest: RefCell::default() }
    }

    /// Calls `call`, and gives its result and, later, the browser's verdict on it.
    pub fn judging<T>(&self, filter: ErrorFilter, call: impl FnOnce() -> T) -> (T, Task<Result>) {
        let (scope, result) = (self.device.push_error_scope(filter), call());
        (result, verdict(scope))
    }

    /// For a call that asks for `bytes` of the GPU's memory.
    pub fn allocating<T>(&self, bytes: u32, call: impl FnOnce() -> T) -> (T, Signal) {
        let (result, verdict) = self.judging(ErrorFilter::OutOfMemory, call);
        (result, self.latest.borrow_mut().insert(self.noting_shortage(bytes, verdict)).clone())
    }

    fn noting_shortage(&self, bytes: u32, verdict: Task<Result>) -> Signal {
        let shortages = self.shortages.clone();
        Signal::of(Box::pin(async move {
            verdict.await.map_err(|_| {
                let error = error!(Gpu, "the GPU is out of memory for {bytes} more bytes");
                shortages.replace_with(|(count, _)| (count.wrapping_add(1), Some(error.clone())));
                error
            })
        }))
    }

    /// For a call that uses memory. Where that turns out not to exist, the browser only calls it invalid.
    pub fn using(&self, call: &mut dyn FnMut()) -> Task<Result> {
        let (shortages, known) = (self.shortages.clone(), self.shortages.borrow().0);
        let (((), verdict), latest) = (self.judging(ErrorFilter::Validation, call), self.latest.borrow().clone());
        Box::pin(async move {
            let Err(invalid) = verdict.await else { return Ok(()) };
            if let Some(latest) = latest {
                let _ = latest.wait().await;
            }
            match &*shortages.borrow() {
                (count, Some(shortage)) if *count != known => Err(shortage.clone()),
                _ => Err(invalid),
            }
        })
    }
}
