//! A run of dependent parts that are small enough for one group becomes one dispatch, with barriers between them.

use super::{
    Optimize, Pass, Planner, cost,
    part::{Part, runs},
};
use crate::task::{Gate, Operand};

/// One group finishes this many bins in turn, at most.
const BINS_IN_TURN: u32 = 4;

/// If one group runs the part.
fn items_per_thread(part: &Part) -> u32 {
    part.phases.iter().map(|phase| phase.count().div_ceil(cost::GROUP)).max().unwrap_or(1)
}

impl Planner<'_> {
    fn fits_one_group(&self, part: &Part) -> bool {
        let phase = &part.phases[0];
        if phase.finishes_bins_together() {
            phase.count() <= BINS_IN_TURN
        } else {
            phase.group.is_none() && cost::suits_one_group(phase, self.target, self.optimize)
        }
    }

    /// Whether `end` is only the end of a loop's pass, and can follow the pass's last part in its one group.
    fn may_end_pass(&self, host: &Part, end: &Part) -> bool {
        let task = &end.phases[0].stages[0].task;
        let is_gate = |gate: &Gate| task.operands.last() == Some(&Operand::View(gate.flag.clone(), None));
        let has_room = || {
            let mut needs = host.needs.clone();
            needs.absorb(&end.needs);
            // The group then shares its look at the gate.
            needs.footprint.workgroup_bytes += 16;
            needs.items_per_thread = items_per_thread(host);
            self.excess(&needs, 0).is_none()
        };
        task.ends_iteration
            && end.stages().count() == 1
            && host.gate.as_ref().is_some_and(is_gate)
            && host.prologue.is_empty()
            && host.tile.is_none()
            && self.fits_one_group(host)
            && has_room()
    }

    /// It leaves parts that write their own gate, so no stage may be moved afterward.
    pub(super) fn join_ends_of_passes(&self, parts: Vec<Part>) -> Vec<Part> {
        let mut joined = Vec::<Part>::with_capacity(parts.len());
        for part in parts {
            match joined.last_mut() {
                Some(host) if self.may_end_pass(host, &part) => host.append(part),
                _ => joined.push(part),
            }
        }
        joined
    }

    pub(super) fn serialize(&mut self, parts: Vec<Part>) -> Vec<Part> {
        if parts.len() == 1 {
            return parts;
        }
        let joins = |run: &[Part], part: &Part| {
            let allowed = self.optimize != Optimize::Off || run[0].last_origin() == part.last_origin();
            allowed && self.fits_one_group(&run[0]) && self.fits_one_group(part)
        };
        let mut joined = Vec::<Part>::new();
        for run in runs(parts, &joins) {
            for (position, mut part) in run.into_iter().enumerate() {
                let Some(host) = joined.last_mut().filter(|_| position > 0) else {
                    joined.push(part);
                    continue;
                };
                let mut needs = host.needs.clone();
                needs.absorb(&part.needs);
                needs.items_per_thread = items_per_thread(host).max(items_per_thread(&part));
                match self.excess(&needs, 0) {
                    Some(why) => {
                        part.reason.iter_mut().for_each(|reason| (reason.why, reason.allocation) = (why, None));
                        joined.push(part);
                    }
                    None => {
                        host.append(part);
                        host.passes.add_if(true, Pass::Serial);
                    }
                }
            }
        }
        joined
    }
}
