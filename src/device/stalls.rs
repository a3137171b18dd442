//! Warns of a wait that has stood behind a host task for long. The task may be slow, or may be the one who waits.

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    rc::Rc,
};

use super::{
    Runtime,
    host::Host,
    raw::{self, Timer},
};
use crate::{Code, graph::HostTask, util::Shared};

const WARNING_SECONDS: u32 = 10;

/// A wait that began while the queue was blocked.
struct HeldWait {
    number: u64,
    /// The submission that it waits for.
    ticket: u64,
}

#[derive(Default)]
pub struct Stalls {
    /// Those that have had no warning. Some may be over.
    waits: RefCell<Vec<HeldWait>>,
    next_number: Cell<u64>,
    /// For the task that is running.
    timers: RefCell<Vec<Timer>>,
}

impl Stalls {
    pub fn stop_timers(&self) {
        self.timers.take();
    }
}

fn name_of(task: &HostTask) -> Option<String> {
    let function_name = || raw::call(&Host::of(&task.function).object(), "name", &[], Code::HostTask).ok()?.as_string();
    task.label.as_deref().map(String::from).or_else(function_name)
}

impl Runtime {
    /// For a caller who begins to wait for this submission.
    pub(super) fn note_wait(&self, ticket: u64) {
        let (engine, stalls) = (self.engine(), &self.engine().stalls);
        if !engine.order.is_blocked.get() {
            return;
        }
        let number = stalls.next_number.replace(stalls.next_number.get() + 1);
        let mut waits = stalls.waits.borrow_mut();
        if waits.len() == waits.capacity() {
            waits.retain(|wait| wait.ticket > engine.flushed.get());
        }
        waits.push(HeldWait { number, ticket });
        if engine.host_task.borrow().is_some() {
            self.start_timer(number..number + 1);
        }
    }

    /// For a task that is about to be called.
    pub(super) fn watch_held_waits(&self) {
        let stalls = &self.engine().stalls;
        if !stalls.waits.borrow().is_empty() {
            self.start_timer(0..stalls.next_number.get());
        }
    }

    fn start_timer(&self, numbers: Range<u64>) {
        let home = Rc::downgrade(&self.0.0);
        let warn = move || home.upgrade().into_iter().for_each(|home| Runtime(Shared(home)).warn_of(&numbers));
        self.engine().stalls.timers.borrow_mut().push(Timer::start(1000 * WARNING_SECONDS, Box::new(warn)));
    }

    fn warn_of(&self, numbers: &Range<u64>) {
        let engine = self.engine();
        let Some(running) = engine.host_task.borrow().clone().filter(|_| engine.check_alive().is_ok()) else { return };
        let is_stalled = |wait: &mut HeldWait| numbers.contains(&wait.number) && wait.ticket >= running.ticket;
        let stalled = engine.stalls.waits.borrow_mut().extract_if(.., is_stalled).count();
        let name = name_of(&running.task).map_or("with no label".into(), |name| format!("'{name}'"));
        for _ in 0..stalled {
            raw::warn(&format!(
                "kernelgraph: a read or wait has stood behind the host task {name} for {WARNING_SECONDS} s. If the task \
                 itself awaits it, neither will ever end; list the buffer in the task's reads instead."
            ));
        }
    }
}
