//! Firefox notices that the GPU has finished only at a submit, or on a timer of 100 ms. While something waits there,
//! an empty submit every few milliseconds brings the news sooner. This can go when Firefox polls by itself.

use std::cell::Cell;

use js_sys::{Promise, futures::JsFuture};

use super::{Runtime, raw, signal::spawn};
use crate::Code;

const INTERVAL_MILLISECONDS: u32 = 2;

pub struct Polling {
    is_needed: bool,
    is_running: Cell<bool>,
    waiting: Cell<u32>,
}

impl Default for Polling {
    fn default() -> Self {
        let agent = raw::get(&js_sys::global(), "navigator.userAgent").as_string().unwrap_or_default();
        Self { is_needed: agent.contains("Firefox/"), is_running: Cell::new(false), waiting: Cell::new(0) }
    }
}

impl Runtime {
    /// Awaits something that the end of GPU work brings about.
    pub(super) async fn polled<T>(&self, future: impl Future<Output = T>) -> T {
        let polling = &self.engine().polling;
        polling.waiting.set(polling.waiting.get() + 1);
        if polling.is_needed && !polling.is_running.replace(true) {
            spawn(Box::pin(self.clone().poll()));
        }
        let result = future.await;
        polling.waiting.set(polling.waiting.get() - 1);
        result
    }

    async fn poll(self) {
        let engine = self.engine();
        while engine.polling.waiting.get() > 0 && engine.check_alive().is_ok() {
            engine.queue.submit([]);
            let timer = Promise::new(&mut |resolve, _| {
                let _ = raw::call(
                    &js_sys::global(),
                    "setTimeout",
                    &[resolve.into(), INTERVAL_MILLISECONDS.into()],
                    Code::Gpu,
                );
            });
            let _ = JsFuture::from(timer).await;
        }
        engine.polling.is_running.set(false);
    }
}
