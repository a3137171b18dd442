//! A step into a temp and a copy back, twice over, needs no copy: the second step reads the temp and writes home.

use super::{Pass, Planner, part::Planned};
use crate::{
    task::{Operand, Transfer},
    util::Map,
};

/// For each allocation, the tasks that use it, ascending.
type Users = Map<u32, Vec<u32>>;

fn between(users: &Users, allocation: u32, after: u32, before: u32) -> &[u32] {
    let users = users.get(&allocation).map_or(&[][..], Vec::as_slice);
    &users[users.partition_point(|task| *task <= after)..users.partition_point(|task| *task < before)]
}

impl Planner<'_> {
    /// Whether the allocation's contents after this task are never seen.
    fn is_dead_after(&self, tasks: &[Planned], users: &Users, allocation: u32, task: u32) -> bool {
        between(users, allocation, task, u32::MAX).first().is_none_or(|next| {
            let next = &tasks[*next as usize].task;
            next.gate.is_none() && self.memories.renews(&next.accesses(), allocation)
        })
    }

    /// The temp and the home of a copy that takes all of a temp's last contents to all of another allocation.
    fn copy_back(&self, planned: &Planned) -> Option<(u32, u32)> {
        let (Operand::View(temp, None), home) = planned.task.transfers(Transfer::Copy)? else { return None };
        let whole = self.memories.is_whole(temp) && self.memories.is_whole(home) && temp.len() == home.len();
        let moves_all = !self.memories.spares_padding(temp) && !self.memories.spares_padding(home);
        (whole && moves_all && planned.task.gate.is_none() && self.memories[temp.allocation].local)
            .then_some((temp.allocation, home.allocation))
    }

    pub(super) fn swap_copies(&mut self, tasks: &mut Vec<Planned>) {
        if !tasks.iter().any(|task| self.copy_back(task).is_some()) {
            return;
        }
        let mut users = Users::default();
        for (planned, position) in tasks.iter().zip(0..) {
            let mut task = planned.task.clone();
            task.rename(&mut |allocation| {
                let users = users.entry(allocation).or_default();
                users.extend((users.last() != Some(&position)).then_some(position));
                allocation
            });
        }
        // A pair is found among the original names. `busy` keeps pairs that share an allocation from overlapping.
        let (mut unpaired, mut busy, mut pairs) =
            (Map::<u32, (u32, u32)>::default(), Map::<u32, u32>::default(), Vec::new());
        for (planned, second) in tasks.iter().zip(0..) {
            let Some((temp, home)) =
                self.copy_back(planned).filter(|copy| self.is_dead_after(tasks, &users, copy.0, second))
            else {
                continue;
            };
            let pairs_with = |&(first, first_temp): &(u32, u32)| {
                (first_temp == temp || between(&users, first_temp, first, second).is_empty())
                    && self.is_dead_after(tasks, &users, temp, first)
                    && [home, temp, first_temp]
                        .iter()
                        .all(|allocation| busy.get(allocation).is_none_or(|until| *until < first))
            };
            match unpaired.remove(&home).filter(pairs_with) {
                Some((first, first_temp)) => {
                    busy.extend([home, temp, first_temp].map(|allocation| (allocation, second)));
                    pairs.push((first, second, home, first_temp, temp));
                }
                None => drop(unpaired.insert(home, (second, temp))),
            }
        }
        let mut dropped = vec![false; tasks.len()];
        for (first, second, home, first_temp, temp) in pairs {
            let mut renamed = [between(&users, home, first, second), between(&users, temp, first, second)].concat();
            crate::util::sort_unique(&mut renamed);
            for position in renamed {
                let planned = &mut tasks[position as usize];
                planned.task.rename(&mut |name| {
                    if name == home {
                        first_temp
                    } else if name == temp {
                        home
                    } else {
                        name
                    }
                });
                planned.passes.add_if(true, Pass::Swap);
            }
            (dropped[first as usize], dropped[second as usize]) = (true, true);
        }
        let mut dropped = dropped.into_iter();
        tasks.retain(|_| dropped.next() == Some(false));
    }
}
