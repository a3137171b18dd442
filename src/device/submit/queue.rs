//! Keeps runs, reads and writes in call order. Each is encoded at once, unless a paused run stands before it.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use super::{
    batcher::Batcher,
    binder::Binder,
    bound_plan::BoundPlan,
    encoding::call_encoder,
    host_task::HostTasks,
    item::{Item, Paused},
    journal::Journal,
    run::Pause,
};
use crate::{
    Buffer, Result,
    device::{
        gpu::Gpu,
        memory::{Backing, Bytes, Charge, Memory},
        signal::{LocalFuture, spawn},
    },
};

struct Waiting {
    item: Item,
    ticket: u64,
    _charges: Vec<Rc<Charge>>,
}

/// An `encode` whose function is to be called, once the rest of its submission is in line.
struct DueEncoder {
    bound: Rc<BoundPlan>,
    position: usize,
    ticket: u64,
}

pub struct Queue {
    gpu: Rc<Gpu>,
    memory: Rc<Memory>,
    batcher: Rc<Batcher>,
    journal: Rc<Journal>,
    host_tasks: HostTasks,
    waiting: RefCell<VecDeque<Waiting>>,
    is_blocked: Cell<bool>,
    due_encoder: Cell<Option<DueEncoder>>,
    last_ticket: Cell<u64>,
}

impl Queue {
    pub fn new(
        gpu: Rc<Gpu>,
        memory: Rc<Memory>,
        binder: Rc<Binder>,
        batcher: Rc<Batcher>,
        journal: Rc<Journal>,
    ) -> Rc<Self> {
        let queue = Rc::new(Self {
            host_tasks: HostTasks::new(gpu.clone(), binder, batcher.clone(), journal.clone()),
            gpu,
            memory,
            batcher,
            journal,
            waiting: RefCell::default(),
            is_blocked: Cell::new(false),
            due_encoder: Cell::new(None),
            last_ticket: Cell::new(0),
        });
        let lost = queue.gpu.lost();
        let watcher = Rc::downgrade(&queue);
        spawn(Box::pin(async move {
            lost.await;
            if let Some(queue) = watcher.upgrade() {
                queue.abandon_if_lost();
                queue.journal.note_loss();
            }
        }));
        queue
    }

    pub fn host_tasks(&self) -> &HostTasks {
        &self.host_tasks
    }

    pub fn is_blocked(&self) -> bool {
        self.is_blocked.get()
    }

    /// Makes one submission of the items, which write this host memory, and gives its ticket.
    pub fn enqueue(self: &Rc<Self>, items: Vec<Item>, written: Vec<Buffer>) -> u64 {
        let ticket = self.last_ticket.get() + 1;
        self.last_ticket.set(ticket);
        for backing in written.iter().filter_map(|buffer| Backing::find(&buffer.allocation)) {
            backing.host().expect_write_back(ticket);
        }
        for mut item in items.into_iter().chain([Item::End { written }]) {
            if !self.is_blocked() {
                self.encode(item, ticket);
                continue;
            }
            // The caller may change its array as soon as this returns.
            if let Item::Write { bytes, .. } = &mut item {
                *bytes = bytes.slice(0, bytes.length());
            }
            self.waiting.borrow_mut().push_back(self.waiting(item, ticket));
        }
        self.encode_waiting();
        self.abandon_if_lost();
        ticket
    }

    /// A submission of one write from wasm memory, which cannot wait: the queue must not be blocked.
    pub fn write_now(self: &Rc<Self>, buffer: Buffer, bytes: &[u8]) {
        self.batcher.write(buffer, Bytes::Slice(bytes), self.last_ticket.get() + 1);
        self.enqueue(Vec::new(), Vec::new());
    }

    fn waiting(&self, item: Item, ticket: u64) -> Waiting {
        Waiting { _charges: item.charges(&self.memory), item, ticket }
    }

    fn encode(self: &Rc<Self>, item: Item, ticket: u64) {
        if let Some(paused) = item.encode(&self.batcher, ticket) {
            self.block(paused, ticket);
        }
    }

    /// Holds the rest of the run, and all later work, until the pause is over.
    fn block(self: &Rc<Self>, Paused { run, pause }: Paused, ticket: u64) {
        let bound = run.bound().clone();
        self.is_blocked.set(true);
        self.waiting.borrow_mut().push_front(self.waiting(Item::Run(run), ticket));
        let queue = self.clone();
        let pause: LocalFuture<()> = match pause {
            Pause::Encoder(position) => return self.due_encoder.set(Some(DueEncoder { bound, position, ticket })),
            Pause::HostTask(position) => Box::pin(async move { queue.host_tasks.run(bound, position, ticket).await }),
            Pause::Profiler(timed) => timed,
        };
        let queue = self.clone();
        spawn(Box::pin(async move {
            pause.await;
            queue.is_blocked.set(false);
            queue.encode_waiting();
        }));
    }

    /// What the function of an `encode` submits waits its turn, as the queue is blocked while that runs.
    fn encode_waiting(self: &Rc<Self>) {
        loop {
            if let Some(DueEncoder { bound, position, ticket }) = self.due_encoder.take() {
                call_encoder(&self.batcher, bound, position, ticket);
                self.is_blocked.set(false);
            }
            if self.is_blocked() {
                return;
            }
            let Some(Waiting { item, ticket, .. }) = self.waiting.borrow_mut().pop_front() else { return };
            self.encode(item, ticket);
        }
    }

    /// After the device is lost, nothing waits for a host task that may never end.
    fn abandon_if_lost(&self) {
        let Err(error) = self.gpu.check_alive() else { return };
        for Waiting { item, .. } in self.waiting.take() {
            if let Item::Read { result, .. } = item {
                result.set(Err(error.clone()));
            }
        }
    }

    /// For a caller who begins to wait for one submission, or for all so far.
    pub fn note_wait(&self, ticket: Option<u64>) {
        if self.is_blocked() {
            self.host_tasks.note_held_wait(ticket.unwrap_or(self.last_ticket.get()));
        }
    }

    /// Resolves when one submission is over, or all so far.
    pub fn finished(self: &Rc<Self>, ticket: Option<u64>) -> LocalFuture<Result> {
        let last = ticket.unwrap_or(self.last_ticket.get());
        self.batcher.submit();
        let queue = self.clone();
        Box::pin(async move {
            let Queue { gpu, journal, .. } = &*queue;
            journal.until_submitted(last).await;
            let idle = gpu.idle();
            journal.until_settled(last).await;
            idle.wait().await?;
            gpu.check_alive()?;
            match ticket {
                Some(ticket) => journal.report(ticket),
                None => journal.report_news(last),
            }
        })
    }
}
