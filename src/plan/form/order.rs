//! The order that hazards impose on parts.

use super::part::Part;
use crate::{graph::Hazards, tuning::DeviceModel};

/// For each part, the earlier parts that it must follow, ascending.
pub fn predecessors(parts: &[Part]) -> Vec<Vec<u32>> {
    let mut hazards = Hazards::default();
    parts.iter().zip(0..).map(|(part, position)| hazards.visit(position, &part.usage().accesses)).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Seat {
    run: usize,
    position: usize,
}

/// Gathers parts into runs of dependent ones, in an order that keeps every hazard. A part goes to the end of the run of
/// its latest predecessor, if that is among the run's last few and `may_join` agrees.
pub fn runs(parts: Vec<Part>, model: &DeviceModel, may_join: &dyn Fn(&[Part], &Part) -> bool) -> Vec<Vec<Part>> {
    let predecessors = predecessors(&parts);
    let mut runs = Vec::<Vec<Part>>::new();
    let mut seats = Vec::<Seat>::with_capacity(parts.len());
    for (part, earlier) in parts.into_iter().zip(predecessors) {
        let can_follow = |seat: &Seat| {
            let run = &runs[seat.run];
            run.len() - seat.position <= model.effort.run_tail && run[0].gate == part.gate && may_join(run, &part)
        };
        let latest = earlier.iter().map(|earlier| seats[*earlier as usize]).max();
        let run = latest.filter(can_follow).map_or(runs.len(), |seat| seat.run);
        if run == runs.len() {
            runs.push(Vec::new());
        }
        seats.push(Seat { run, position: runs[run].len() });
        runs[run].push(part);
    }
    runs
}
