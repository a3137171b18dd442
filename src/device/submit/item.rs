//! The things that keep their order in the queue.

use std::rc::Rc;

use js_sys::Uint8Array;

use super::{
    batcher::Batcher,
    journal::Effect,
    readback::Take,
    run::{Pause, Run},
};
use crate::{
    Buffer,
    device::{
        errors::Validity,
        interop::Destruction,
        memory::{Bytes, Charge, Memory},
        signal::Signal,
    },
    resource::Allocation,
};

pub enum Item {
    Run(Box<Run>),
    /// Whole words, but for the allocation's last.
    Write {
        buffer: Buffer,
        bytes: Uint8Array,
    },
    /// The buffer has no gaps.
    Read {
        buffer: Buffer,
        take: Take,
        result: Signal<Uint8Array>,
    },
    Create {
        /// Of a texture of the runtime's own. The buffer counts for itself.
        texture_bytes: u32,
        buffer: Buffer,
        validity: Validity,
    },
    Retire(Rc<Allocation>),
    /// The app has destroyed a resource, which takes effect once the work before it has been submitted.
    Release(Rc<Destruction>),
    /// The submission is over, and wrote this host memory.
    End {
        written: Vec<Buffer>,
    },
}

/// A run that has more to encode.
pub struct Paused {
    pub run: Box<Run>,
    pub pause: Pause,
}

impl Item {
    pub(super) fn encode(self, batcher: &Rc<Batcher>, ticket: u64) -> Option<Paused> {
        match self {
            Item::Run(mut run) => return run.advance(batcher, ticket).map(|pause| Paused { run, pause }),
            Item::Write { buffer, bytes } => batcher.write(buffer, Bytes::Array(&bytes), ticket),
            Item::Read { buffer, take, result } => batcher.read(buffer, take, result, ticket),
            Item::Create { buffer, validity, .. } => batcher.note(Effect::Create(buffer), Some(validity), ticket),
            Item::Retire(allocation) => batcher.retire(&allocation),
            Item::Release(_destruction) => batcher.submit(),
            Item::End { written } => batcher.end_submission(written, ticket),
        }
        None
    }

    /// For the memory that it keeps from being freed while it waits.
    pub(super) fn charges(&self, memory: &Memory) -> Vec<Rc<Charge>> {
        match self {
            Item::Run(run) => memory.charges(run.bound().scratch(), run.bytes()),
            Item::Write { bytes, .. } => vec![memory.charge(bytes.length() as usize)],
            Item::Create { buffer, texture_bytes, .. } => {
                memory.charges(std::slice::from_ref(buffer), *texture_bytes as usize)
            }
            Item::Retire(allocation) => memory.charge_for(allocation).into_iter().collect(),
            Item::Read { .. } | Item::Release(_) | Item::End { .. } => Vec::new(),
        }
    }
}
