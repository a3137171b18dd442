//! Warns of a wait that has stood behind a host task for long. The task may be slow, or may be the one who waits.

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    rc::Rc,
};

use super::host_callee::HostCallee;
use crate::{
    Code,
    device::{
        gpu::Gpu,
        interop::{Timer, js},
    },
    graph::HostTask,
};

const WARNING_SECONDS: u32 = 10;

/// A wait that began while the queue was blocked.
struct HeldWait {
    number: u64,
    /// The submission that it waits for.
    ticket: u64,
}

/// The task that is running.
struct Watched {
    task: HostTask,
    ticket: u64,
    timers: Vec<Timer>,
}

pub struct Stalls {
    gpu: Rc<Gpu>,
    /// Those that have had no warning. Some may be over.
    waits: RefCell<Vec<HeldWait>>,
    next_number: Cell<u64>,
    watched: RefCell<Option<Watched>>,
}

fn name_of(task: &HostTask) -> Option<String> {
    let function_name =
        || js::call(&HostCallee::of(task.function()?).object(), "name", &[], Code::HostTask).ok()?.as_string();
    task.label.as_deref().map(String::from).or_else(function_name)
}

impl Stalls {
    pub fn new(gpu: Rc<Gpu>) -> Self {
        Self { gpu, waits: RefCell::default(), next_number: Cell::new(0), watched: RefCell::default() }
    }

    /// For a caller who begins to wait for `ticket` behind a blocked queue. Those up to `submitted` wait there no more.
    pub fn note_wait(self: &Rc<Self>, ticket: u64, submitted: u64) {
        let number = self.next_number.replace(self.next_number.get() + 1);
        let mut waits = self.waits.borrow_mut();
        if waits.len() == waits.capacity() {
            waits.retain(|wait| wait.ticket > submitted);
        }
        waits.push(HeldWait { number, ticket });
        self.start_timer(number..number + 1);
    }

    /// For a task that is about to be called.
    pub fn watch(self: &Rc<Self>, task: HostTask, ticket: u64) {
        self.watched.replace(Some(Watched { task, ticket, timers: Vec::new() }));
        if !self.waits.borrow().is_empty() {
            self.start_timer(0..self.next_number.get());
        }
    }

    pub fn stop_watching(&self) {
        self.watched.take();
    }

    fn start_timer(self: &Rc<Self>, numbers: Range<u64>) {
        let Some(watched) = &mut *self.watched.borrow_mut() else { return };
        let stalls = Rc::downgrade(self);
        let warn = move || stalls.upgrade().into_iter().for_each(|stalls| stalls.warn_of(&numbers));
        watched.timers.push(Timer::start(1000 * WARNING_SECONDS, Box::new(warn)));
    }

    fn warn_of(&self, numbers: &Range<u64>) {
        let (task, ticket) = match &*self.watched.borrow() {
            Some(watched) if !self.gpu.is_lost() => (watched.task.clone(), watched.ticket),
            _ => return,
        };
        let is_stalled = |wait: &mut HeldWait| numbers.contains(&wait.number) && wait.ticket >= ticket;
        let stalled = self.waits.borrow_mut().extract_if(.., is_stalled).count();
        let name = name_of(&task).map_or("with no label".into(), |name| format!("'{name}'"));
        for _ in 0..stalled {
            js::warn(&format!(
                "kernelgraph: a read or wait has stood behind the host task {name} for {WARNING_SECONDS} s. If the task \
                 itself awaits it, neither will ever end; list the buffer in the task's reads instead."
            ));
        }
    }
}
