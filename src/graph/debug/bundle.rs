//! Frees bindings for the log and the shadow, where a launch has too few to spare: some of its buffers are copied into
//! one, and back again if it writes them.

use std::ops::Range;

use crate::{
    Result, Type,
    layout::View,
    task::{Access, Operand, Task, Transfer},
    util::sort_unique,
};

/// A view keeps its offset within so many bytes, and with that its alignment.
const ALIGNMENT: u32 = 16;

/// The whole words that a task's arguments take of one allocation.
struct Used {
    allocation: u32,
    bytes: Range<u32>,
    is_written: bool,
}

#[derive(Default)]
pub struct Bundle {
    pub before: Vec<Task>,
    pub after: Vec<Task>,
    pub bytes: u32,
}

impl Bundle {
    /// Moves arguments of the task into the allocation `bundle`, until it binds no more than `limit`. Those from the
    /// allocation `bundle` on stay where they are.
    pub fn of(task: &mut Task, bundle: u32, limit: u32) -> Result<Self> {
        let mut accesses = task.accesses();
        accesses.retain(|access| !task.is_to_texture(access));
        let mut allocations = accesses.iter().map(|access| access.view.allocation).collect();
        sort_unique(&mut allocations);
        let excess = allocations.len().saturating_sub(limit as usize);
        let mut result = Self::default();
        if excess == 0 {
            return Ok(result);
        }
        let movable = allocations.iter().filter(|allocation| **allocation < bundle);
        let mut used: Vec<Used> = movable.filter_map(|allocation| used(task, &accesses, *allocation)).collect();
        // A barrier may depend on what is only read, which must then stay apart from what is written.
        let are_written = used.iter().filter(|used| !used.is_written).count() <= excess;
        used.retain(|used| used.is_written == are_written);
        for _ in 0..=excess {
            let Some(smallest) = (0..used.len()).min_by_key(|position| used[*position].bytes.len()) else { break };
            result.add(task, &used.swap_remove(smallest), bundle)?;
        }
        Ok(result)
    }

    fn add(&mut self, task: &mut Task, used: &Used, bundle: u32) -> Result {
        let start = self.bytes.next_multiple_of(ALIGNMENT) + used.bytes.start % ALIGNMENT;
        let words = used.bytes.len() as u32 / 4;
        let home = View::dense(used.allocation, Type::U32, used.bytes.start, words.into());
        let away = View::dense(bundle, Type::U32, start, words.into());
        self.bytes = start.saturating_add(4 * words);
        self.before.push(Transfer::Copy.task(Operand::View(home.clone(), None), &away)?);
        if used.is_written {
            self.after.push(Transfer::Copy.task(Operand::View(away, None), &home)?);
        }
        for operand in &mut task.operands {
            if let Operand::View(view, _) = operand
                && view.allocation == used.allocation
            {
                view.allocation = bundle;
                view.offset = start + view.offset.saturating_sub(used.bytes.start);
            }
        }
        Ok(())
    }
}

/// None if the allocation also holds a count, a flag or a reduction's target.
fn used(task: &Task, accesses: &[Access], allocation: u32) -> Option<Used> {
    let mut found: Option<Used> = None;
    for access in accesses.iter().filter(|access| access.view.allocation == allocation) {
        let Operand::View(view, _) = &task.operands[access.operand?] else { return None };
        let bytes = view.rounded(Type::U32).span();
        let used = found.get_or_insert(Used { allocation, bytes: bytes.clone(), is_written: false });
        used.bytes = used.bytes.start.min(bytes.start)..used.bytes.end.max(bytes.end);
        used.is_written |= access.writes;
    }
    found
}
