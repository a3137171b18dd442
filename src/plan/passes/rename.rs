//! A task that replaces a buffer must wait for all items of the task that gathers from it. If nothing else keeps the two
//! from fusing, the old contents live in a spare buffer:
//!
//! ```text
//! relax(f -> t); move(t -> f); relax(f -> t)     becomes     relax(f -> spare); move(spare -> f); relax(f -> t)
//! ```
//!
//! A *version* of an allocation lasts from one task that renews it to the next. The last stays where it is, and those
//! before it take turns. Neighbours at constant offsets are left to tiles.

use super::{context::Context, uses::Uses};
use crate::{
    Scalar,
    kernel::Reach,
    plan::form::{
        decisions::{Choice, Subject},
        remarks::Pass,
        stage::PlannedTask,
    },
    task::{Access, Task},
    util::sort_unique,
};

pub fn run(context: &mut Context, tasks: &mut Vec<PlannedTask>) {
    let accesses: Vec<Vec<Access>> = tasks.iter().map(|planned| planned.task.accesses()).collect();
    let gathered = accesses.iter().flatten().filter(|access| is_gather(access) && access.view.len() > 1);
    let mut allocations: Vec<u32> = gathered.map(|access| access.view.allocation).collect();
    if allocations.is_empty() {
        return;
    }
    sort_unique(&mut allocations);
    let mut uses = Uses::default();
    for (position, planned) in tasks.iter().enumerate() {
        uses.add(position, &accesses[position], planned.task.gate.is_none(), &context.allocations);
    }
    for allocation in allocations {
        let moved = Renamer { context, tasks, accesses: &accesses, uses: &uses }.users_of_spare(allocation);
        if moved.is_empty() {
            continue;
        }
        let bytes = context.allocations[allocation].bytes;
        let spare = context.allocations.add_scratch(&Scalar::U8.into(), bytes).allocation;
        for position in moved {
            tasks[position].task.rename(&mut |other| if other == allocation { spare } else { other });
            tasks[position].passes.add(Pass::Rename);
        }
    }
}

fn is_gather(access: &Access) -> bool {
    access.reach == Reach::Any && !access.writes && access.operand.is_some()
}

struct Renamer<'a> {
    context: &'a Context<'a>,
    tasks: &'a [PlannedTask],
    /// Those of each task, before anything was renamed.
    accesses: &'a [Vec<Access>],
    uses: &'a Uses,
}

impl Renamer<'_> {
    /// The tasks that use the versions which should live in the spare.
    fn users_of_spare(&self, allocation: u32) -> Vec<usize> {
        let mut moved = Vec::new();
        if self.context.allocations[allocation].shares_padding {
            return moved;
        }
        // The first task of the next version, unless that is in the spare.
        let mut next_writer = None;
        for version in self.uses.all(allocation).chunk_by(|_, later| !later.renews).rev() {
            let first = version[0];
            let reader = version[version.len() - 1].position;
            let moves = first.renews && next_writer.is_some_and(|writer| self.decide(allocation, reader, writer));
            if moves {
                moved.extend(version.iter().map(|used| used.position));
            }
            next_writer = (!moves).then_some(first.position);
        }
        moved
    }

    fn decide(&self, allocation: u32, reader: usize, writer: usize) -> bool {
        let gathers =
            self.accesses[reader].iter().any(|access| access.view.allocation == allocation && is_gather(access));
        let subject = Subject::step(self.tasks[writer].origin);
        gathers
            && self.would_fuse(reader, writer)
            && self.context.decisions.decide(subject, Choice::Rename, true, &|| vec![false, true])
    }

    /// Whether the writer takes values from the tasks since the reader, and could run in the same items as all of them.
    fn would_fuse(&self, reader: usize, writer: usize) -> bool {
        if writer - reader > self.context.model.effort.neighbours {
            return false;
        }
        let last = &self.tasks[writer].task;
        let has_same_items = |task: &Task| {
            task.range.count() == last.range.count()
                && task.gate == last.gate
                && task.workgroup.is_none()
                && task.end.is_none()
        };
        let is_renewed =
            |access: &Access| self.context.allocations.renews(&self.accesses[writer], access.view.allocation);
        let meets_writer_in_items = |earlier| {
            self.conflicts(earlier, writer).all(|(a, b)| a.meets_within_items(b) || !a.writes && is_renewed(b))
        };
        let meets_reader_in_items = |later| self.conflicts(reader, later).all(|(a, b)| a.meets_within_items(b));
        let feeds_writer = |earlier| self.conflicts(earlier, writer).any(|(a, b)| a.writes && b.loads);
        (reader..=writer).all(|position| has_same_items(&self.tasks[position].task))
            && (reader..writer).all(meets_writer_in_items)
            && (reader + 1..writer).all(meets_reader_in_items)
            && (reader..writer).any(feeds_writer)
    }

    fn conflicts(&self, earlier: usize, later: usize) -> impl Iterator<Item = (&Access, &Access)> {
        let pairs = self.accesses[earlier].iter().flat_map(move |a| self.accesses[later].iter().map(move |b| (a, b)));
        pairs.filter(|(a, b)| a.conflicts(b))
    }
}
