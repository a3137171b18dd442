//! Browsers notice that the GPU has finished only at a submit, or on a timer: 100 ms in Firefox, and 2 ms in Chromium.
//! While something waits, an empty submit each millisecond brings the news sooner.

use super::{
    Runtime, raw,
    signal::{Signal, spawn},
};

const INTERVAL_MILLISECONDS: u32 = 1;

impl Runtime {
    /// For something that the end of GPU work brings about.
    pub(super) fn poll_until(&self, signal: &Signal) {
        let mut awaited = self.engine().awaited.borrow_mut();
        if awaited.is_empty() {
            spawn(Box::pin(self.clone().poll()));
        }
        awaited.retain(|signal| signal.peek().is_none());
        awaited.push(signal.clone());
    }

    async fn poll(self) {
        let engine = self.engine();
        loop {
            raw::sleep(INTERVAL_MILLISECONDS).await;
            let mut awaited = engine.awaited.borrow_mut();
            awaited.retain(|signal| signal.peek().is_none() && engine.check_alive().is_ok());
            if awaited.is_empty() {
                return;
            }
            engine.queue.submit([]);
        }
    }
}
