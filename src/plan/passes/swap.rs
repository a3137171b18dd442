//! Removes pairs of copies from a temp back to a buffer, by swapping the roles of the two between them:
//!
//! ```text
//! step(x -> t); copy(t -> x); step(x -> t); copy(t -> x)     becomes     step(x -> t); step(t -> x)
//! ```

use super::context::Context;
use crate::{
    layout::View,
    plan::form::{allocations::Allocations, remarks::Pass, stage::PlannedTask},
    task::{Operand, Transfer},
    util::{Map, sort_unique},
};

/// A copy of all of a temp to all of another allocation.
#[derive(Clone, Copy)]
struct CopyBack {
    /// Among the tasks.
    position: u32,
    temp: u32,
    target: u32,
}

pub fn run(context: &mut Context, tasks: &mut Vec<PlannedTask>) {
    let allocations = &context.allocations;
    let copies: Vec<CopyBack> =
        tasks.iter().zip(0..).filter_map(|(planned, position)| copy_back(allocations, planned, position)).collect();
    if copies.is_empty() {
        return;
    }
    let users = Users::of(tasks);
    let mut is_kept = vec![true; tasks.len()];
    for [first, second] in pairs(allocations, tasks, &users, copies) {
        let between = |allocation| users.between(allocation, first.position, second.position);
        let mut renamed = [between(second.target), between(second.temp)].concat();
        sort_unique(&mut renamed);
        for position in renamed {
            let planned = &mut tasks[position as usize];
            planned.task.rename(&mut |allocation| match allocation {
                _ if allocation == second.target => first.temp,
                _ if allocation == second.temp => second.target,
                _ => allocation,
            });
            planned.passes.add(Pass::Swap);
        }
        is_kept[first.position as usize] = false;
        is_kept[second.position as usize] = false;
    }
    let mut is_kept = is_kept.into_iter();
    tasks.retain(|_| is_kept.next() == Some(true));
}

fn copy_back(allocations: &Allocations, planned: &PlannedTask, position: u32) -> Option<CopyBack> {
    let (Operand::View(temp, None), target) = planned.task.transfers(Transfer::Copy)? else { return None };
    let moves_every_byte = |view: &View| allocations.is_whole(view) && !allocations.spares_padding(view);
    let is_copy_back = moves_every_byte(temp)
        && moves_every_byte(target)
        && temp.len() == target.len()
        && planned.task.gate.is_none()
        && allocations[temp.allocation].is_local;
    is_copy_back.then_some(CopyBack { position, temp: temp.allocation, target: target.allocation })
}

/// The pairs are found before anything is renamed, so those that share an allocation must not overlap.
fn pairs(allocations: &Allocations, tasks: &[PlannedTask], users: &Users, copies: Vec<CopyBack>) -> Vec<[CopyBack; 2]> {
    let is_dead_after = |allocation: u32, position: u32| {
        users.between(allocation, position, u32::MAX).first().is_none_or(|next| {
            let next = &tasks[*next as usize].task;
            next.gate.is_none() && allocations.renews(&next.accesses(), allocation)
        })
    };
    let mut unpaired_by_target = Map::<u32, CopyBack>::default();
    let mut busy_until = Map::<u32, u32>::default();
    let mut pairs = Vec::new();
    for second in copies.into_iter().filter(|copy| is_dead_after(copy.temp, copy.position)) {
        let involved = |first: &CopyBack| [second.target, second.temp, first.temp];
        let pairs_with = |first: &CopyBack| {
            let keeps_contents =
                first.temp == second.temp || users.between(first.temp, first.position, second.position).is_empty();
            let is_free = |allocation: &u32| busy_until.get(allocation).is_none_or(|until| *until < first.position);
            keeps_contents && is_dead_after(second.temp, first.position) && involved(first).iter().all(is_free)
        };
        if let Some(first) = unpaired_by_target.remove(&second.target).filter(pairs_with) {
            busy_until.extend(involved(&first).map(|allocation| (allocation, second.position)));
            pairs.push([first, second]);
        } else {
            unpaired_by_target.insert(second.target, second);
        }
    }
    pairs
}

/// For each allocation, the positions of the tasks that use it, ascending.
struct Users(Map<u32, Vec<u32>>);

impl Users {
    fn of(tasks: &mut [PlannedTask]) -> Self {
        let mut users = Map::<u32, Vec<u32>>::default();
        for (planned, position) in tasks.iter_mut().zip(0..) {
            // This visits the views that a kernel only measures too, which its accesses leave out.
            planned.task.rename(&mut |allocation| {
                let positions = users.entry(allocation).or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
                allocation
            });
        }
        Self(users)
    }

    fn between(&self, allocation: u32, after: u32, before: u32) -> &[u32] {
        let positions = self.0.get(&allocation).map_or(&[][..], Vec::as_slice);
        let start = positions.partition_point(|position| *position <= after);
        &positions[start..positions.partition_point(|position| *position < before)]
    }
}
