//! Browsers notice that the GPU has finished only at a submit, or on a timer: 100 ms in Firefox, and 2 ms in Chromium.
//! While something waits, empty submits bring the news sooner: a few in quick succession, then one each millisecond.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use crate::device::{
    errors::ErrorScopes,
    interop::sleep,
    signal::{Signal, spawn},
};

const INTERVAL_MILLISECONDS: u32 = 1;
const QUICK_POLLS: u32 = 8;

pub struct Polling {
    queue: wgpu::Queue,
    scopes: Rc<ErrorScopes>,
    loss: Signal,
    awaited: RefCell<Vec<Signal>>,
    has_timer: Cell<bool>,
    /// Set while quick polls go on, to how many are left.
    quick_polls: Cell<Option<u32>>,
}

impl Polling {
    pub fn new(queue: wgpu::Queue, scopes: Rc<ErrorScopes>, loss: Signal) -> Self {
        Self { queue, scopes, loss, awaited: RefCell::default(), has_timer: false.into(), quick_polls: None.into() }
    }

    pub fn poll_until(self: &Rc<Self>, signal: &Signal) {
        self.awaited.borrow_mut().push(signal.clone());
        if !self.has_timer.replace(true) {
            spawn(Box::pin(self.clone().poll_by_timer()));
        }
        if self.quick_polls.replace(Some(QUICK_POLLS)).is_none() {
            spawn(Box::pin(self.clone().poll_quickly()));
        }
    }

    /// Says whether anything still waits.
    fn poll(&self) -> bool {
        let mut awaited = self.awaited.borrow_mut();
        awaited.retain(|signal| signal.peek().is_none() && !self.loss.has_failed());
        if !awaited.is_empty() {
            self.queue.submit([]);
        }
        !awaited.is_empty()
    }

    async fn poll_by_timer(self: Rc<Self>) {
        while self.has_timer.get() {
            sleep(INTERVAL_MILLISECONDS).await;
            self.has_timer.set(self.poll());
        }
    }

    /// Timers are too coarse for small work. An error scope takes one trip to the GPU's process, and no spinning.
    async fn poll_quickly(self: Rc<Self>) {
        while self.quick_polls.get().is_some() {
            let ((), round_trip) = self.scopes.capture(wgpu::ErrorFilter::Validation, || {});
            let _ = round_trip.await;
            let left = self.quick_polls.get().and_then(|count| count.checked_sub(1));
            self.quick_polls.set(left.filter(|_| self.poll()));
        }
    }
}
