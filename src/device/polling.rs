//! Firefox notices that the GPU has finished only at a submit, or on a timer of 100 ms. While something waits there,
//! an empty submit each millisecond brings the news sooner. This can go when Firefox polls by itself.

use std::cell::RefCell;

use super::{
    Runtime, raw,
    signal::{Signal, spawn},
};

const INTERVAL_MILLISECONDS: u32 = 1;

pub struct Polling {
    is_needed: bool,
    awaited: RefCell<Vec<Signal>>,
}

impl Default for Polling {
    fn default() -> Self {
        let agent = raw::get(&js_sys::global(), "navigator.userAgent").as_string().unwrap_or_default();
        Self { is_needed: agent.contains("Firefox/"), awaited: RefCell::default() }
    }
}

impl Runtime {
    /// For something that the end of GPU work brings about.
    pub(super) fn poll_until(&self, signal: &Signal) {
        let polling = &self.engine().polling;
        if polling.is_needed {
            let mut awaited = polling.awaited.borrow_mut();
            if awaited.is_empty() {
                spawn(Box::pin(self.clone().poll()));
            }
            awaited.push(signal.clone());
        }
    }

    async fn poll(self) {
        let engine = self.engine();
        let is_awaited = || {
            let mut awaited = engine.polling.awaited.borrow_mut();
            awaited.retain(|signal| signal.peek().is_none() && engine.check_alive().is_ok());
            !awaited.is_empty()
        };
        while is_awaited() {
            engine.queue.submit([]);
            raw::sleep(INTERVAL_MILLISECONDS).await;
        }
    }
}
