//! Keeps runs, reads and writes in call order. Each is encoded at once, unless a host task stands before it.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use js_sys::Uint8Array;

use super::{
    Runtime,
    journal::Effect,
    memory::Charge,
    run::Run,
    signal::{Signal, Task, spawn},
    transfer::Take,
    upload::Bytes,
};
use crate::{Buffer, resource::Allocation};

pub enum Item {
    Run(Box<Run>),
    /// Whole words, but for the allocation's last.
    Write(Buffer, Uint8Array),
    /// With no gaps.
    Read(Buffer, Take, Signal<Uint8Array>),
    Created(Buffer, Signal),
    Retire(Rc<Allocation>),
    /// The submission is over, and wrote this host memory.
    Finish(Vec<Buffer>),
}

struct Waiting {
    item: Item,
    ticket: u64,
    /// For the memory that it keeps from being freed.
    _charges: Vec<Rc<Charge>>,
}

#[derive(Default)]
pub struct Queue {
    waiting: RefCell<VecDeque<Waiting>>,
    pub is_blocked: Cell<bool>,
    /// The number of the last submission.
    pub issued: Cell<u64>,
}

impl Runtime {
    /// Makes one submission of the items, and gives its number.
    pub(super) fn enqueue(&self, items: Vec<Item>, written: Vec<Buffer>) -> u64 {
        let queue = &self.engine().order;
        let ticket = queue.issued.get() + 1;
        queue.issued.set(ticket);
        for buffer in &written {
            buffer.allocation.backing().inspect(|backing| backing.loans.written_until.set(ticket));
        }
        for item in items.into_iter().chain([Item::Finish(written)]) {
            match item {
                item if !queue.is_blocked.get() => self.execute(item, ticket),
                // The caller may change its array as soon as this returns.
                Item::Write(buffer, bytes) => {
                    let write = Item::Write(buffer, bytes.slice(0, bytes.length()));
                    queue.waiting.borrow_mut().push_back(self.waiting(write, ticket));
                }
                item => queue.waiting.borrow_mut().push_back(self.waiting(item, ticket)),
            }
        }
        if self.engine().lost.borrow().is_some() {
            self.abandon_queue();
        }
        ticket
    }

    fn waiting(&self, item: Item, ticket: u64) -> Waiting {
        let _charges = match &item {
            Item::Run(run) => self.charges(&run.bound.scratch, run.bytes()),
            Item::Write(_, bytes) => self.charges(&[], bytes.length() as usize),
            Item::Created(buffer, _) => self.charge_for(&buffer.allocation).into_iter().collect(),
            Item::Retire(allocation) => self.charge_for(allocation).into_iter().collect(),
            Item::Read(..) | Item::Finish(_) => Vec::new(),
        };
        Waiting { item, ticket, _charges }
    }

    pub(super) fn execute(&self, item: Item, ticket: u64) {
        match item {
            Item::Run(run) => self.advance(run, ticket),
            Item::Write(buffer, bytes) => self.encode_write(buffer, Bytes::Array(&bytes), ticket),
            Item::Read(buffer, take, result) => self.encode_read(buffer, take, result, ticket),
            Item::Created(buffer, exists) => self.note(Effect::Create(buffer), Some(exists), ticket),
            Item::Retire(allocation) => {
                let mut batch = self.engine().batch.borrow_mut();
                if batch.write_backs.iter().any(|(buffer, _)| Rc::ptr_eq(&buffer.allocation, &allocation)) {
                    drop(batch);
                    self.submit_batch();
                } else if batch.has_commands() {
                    batch.retired.extend(allocation.backing());
                }
                allocation.backing.take();
            }
            Item::Finish(written) => {
                let mut batch = self.engine().batch.borrow_mut();
                for buffer in written {
                    batch.write_backs.retain(|(known, _)| !Rc::ptr_eq(&known.allocation, &buffer.allocation));
                    batch.write_backs.push((buffer, ticket));
                }
                batch.ticket = ticket;
                drop(batch);
                self.flush_soon();
            }
        }
    }

    /// Holds the rest of the run, and all later work, until `task` has ended.
    pub(super) fn block(&self, run: Box<Run>, ticket: u64, task: Task<()>) {
        let (queue, runtime) = (&self.engine().order, self.clone());
        queue.is_blocked.set(true);
        queue.waiting.borrow_mut().push_front(self.waiting(Item::Run(run), ticket));
        spawn(Box::pin(async move {
            task.await;
            let queue = &runtime.engine().order;
            queue.is_blocked.set(false);
            let next = || if queue.is_blocked.get() { None } else { queue.waiting.borrow_mut().pop_front() };
            while let Some(Waiting { item, ticket, .. }) = next() {
                runtime.execute(item, ticket);
            }
        }));
    }

    /// After the device is lost, nothing waits for a host task that may never end.
    pub(super) fn abandon_queue(&self) {
        for Waiting { item, .. } in self.engine().order.waiting.take() {
            if let (Item::Read(.., result), Some(error)) = (item, self.engine().lost.borrow().clone()) {
                result.set(Err(error));
            }
        }
    }
}
