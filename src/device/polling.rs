//! Browsers notice that the GPU has finished only at a submit, or on a timer: 100 ms in Firefox, and 2 ms in Chromium.
//! While something waits, empty submits bring the news sooner: a few in quick succession, then one each millisecond.

use std::cell::{Cell, RefCell};

use super::{
    Runtime, raw,
    signal::{Signal, spawn},
};

const INTERVAL_MILLISECONDS: u32 = 1;
const QUICK_NUDGES: u32 = 8;

#[derive(Default)]
pub struct Polling {
    awaited: RefCell<Vec<Signal>>,
    has_timer: Cell<bool>,
    /// Set while quick nudges go on, to how many are left.
    quick_nudges: Cell<Option<u32>>,
}

impl Runtime {
    /// For something that the end of GPU work brings about.
    pub(super) fn poll_until(&self, signal: &Signal) {
        let polling = &self.engine().polling;
        polling.awaited.borrow_mut().push(signal.clone());
        if !polling.has_timer.replace(true) {
            spawn(Box::pin(self.clone().nudge_by_timer()));
        }
        if polling.quick_nudges.replace(Some(QUICK_NUDGES)).is_none() {
            spawn(Box::pin(self.clone().nudge_quickly()));
        }
    }

    /// Says whether anything still waits.
    fn nudge(&self) -> bool {
        let (engine, mut awaited) = (self.engine(), self.engine().polling.awaited.borrow_mut());
        awaited.retain(|signal| signal.peek().is_none() && engine.check_alive().is_ok());
        if !awaited.is_empty() {
            engine.queue.submit([]);
        }
        !awaited.is_empty()
    }

    async fn nudge_by_timer(self) {
        while self.engine().polling.has_timer.get() {
            raw::sleep(INTERVAL_MILLISECONDS).await;
            self.engine().polling.has_timer.set(self.nudge());
        }
    }

    /// Timers are too coarse for small work. An error scope takes one trip to the GPU's process, and no spinning.
    async fn nudge_quickly(self) {
        let (scopes, left) = (&self.engine().scopes, &self.engine().polling.quick_nudges);
        while left.get().is_some() {
            let _ = scopes.judging(wgpu::ErrorFilter::Validation, || {}).1.await;
            left.set(left.get().and_then(|count| count.checked_sub(1)).filter(|_| self.nudge()));
        }
    }
}
