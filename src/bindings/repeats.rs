//! JavaScript spells an eager command out each time, and a loop spells the same few with other literals.

use std::{cell::RefCell, rc::Rc};

use super::{
    handles::Handle,
    wire::{EXECUTABLE, Wire},
};
use crate::{Result, Runtime, device::Repeatable, util::Cache};

const REMEMBERED: usize = 128;
/// In numbers. The time that a longer command saves is small beside its dispatches.
const LONGEST: usize = 4096;

thread_local!(static KNOWN: RefCell<Cache<Vec<u64>, Rc<Repeatable>>> = Cache::new(REMEMBERED).into());

/// What is remembered keeps its buffers alive, and so must go when JavaScript lets any object go.
pub fn forget() {
    KNOWN.set(Cache::new(REMEMBERED));
}

/// Submits a command that has no attachments, and gives the submission's number.
pub fn submit(runtime: &Runtime, handle: Handle, command: &[f64]) -> Result<u64> {
    let mut key = Vec::with_capacity(command.len().min(LONGEST) + 1);
    if command.len() <= LONGEST && command.first() != Some(&EXECUTABLE.into()) {
        key.push(handle.to_bits());
        let literals = Wire::plain(command).split(&mut key);
        let known = KNOWN.with_borrow_mut(|known| known.get(&key));
        if let Some(ticket) = known.and_then(|known| runtime.run_again(&known, &literals)) {
            return Ok(ticket);
        }
    }
    let mut wire = Wire::plain(command);
    wire.literals = (!key.is_empty()).then(Vec::new);
    let command = wire.command()?;
    let Some(literals) = wire.literals else {
        return Ok(runtime.submit(command)?.ticket);
    };
    let (ticket, repeatable) = runtime.run_repeatable(command, wire.holds_graph, literals)?;
    repeatable.map(|repeatable| KNOWN.with_borrow_mut(|known| known.insert(key, Rc::new(repeatable))));
    Ok(ticket)
}
