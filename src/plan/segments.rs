//! Cuts a script at its loops and host tasks, and unrolls loops so that passes can work across their bodies.

use super::{Optimize, part::Planned};
use crate::task::{Repetition, Script, Step};

/// The tasks that one loop is unrolled to. The time to plan does not grow with a count past this.
const UNROLLED_TASKS: u32 = 1024;
/// Once this many tasks have come from unrolling, loops are unrolled only a little.
const UNROLLED_IN_ALL: u32 = 1 << 15;

pub enum Segment {
    Tasks(Vec<Planned>),
    Begin(Repetition),
    End,
    Host(u32),
}

fn extend(segments: &mut Vec<Segment>, tasks: &[Planned], times: u32) {
    for _ in 0..times {
        match segments.last_mut() {
            Some(Segment::Tasks(last)) => last.extend_from_slice(tasks),
            _ => segments.push(Segment::Tasks(tasks.into())),
        }
    }
}

pub fn split(script: &Script, optimize: Optimize) -> Vec<Segment> {
    let (mut segments, mut open, mut unrolled) = (Vec::new(), Vec::new(), 0);
    for (step, origin) in script.steps.iter().zip(0..) {
        match step {
            Step::Task(task)
                if task.range.count() == 0 && (0..task.operands.len()).all(|k| task.target(k).is_none()) => {}
            Step::Task(task) => extend(&mut segments, &[Planned::new(task.clone(), origin)], 1),
            Step::Host { .. } => segments.push(Segment::Host(origin)),
            Step::Begin(passes) => open.push((*passes, std::mem::take(&mut segments))),
            Step::End => {
                let Some((passes, outer)) = open.pop() else { continue };
                let mut body = std::mem::replace(&mut segments, outer);
                match &body[..] {
                    _ if passes.count == 0 || body.is_empty() => {}
                    [Segment::Tasks(tasks)] if optimize != Optimize::Off && passes.condition.is_none() => {
                        let budget = if unrolled < UNROLLED_IN_ALL { UNROLLED_TASKS } else { 16 };
                        // Swaps and twins come in pairs.
                        let times = ((budget / tasks.len() as u32) & !1).max(1);
                        let blocks = if passes.count > times { passes.count / times } else { 0 };
                        if blocks > 0 {
                            segments.push(Segment::Begin(Repetition { count: blocks, ..passes }));
                            extend(&mut segments, tasks, times);
                            segments.push(Segment::End);
                        }
                        extend(&mut segments, tasks, passes.count - blocks * times);
                        unrolled += passes.count.min(2 * times) * tasks.len() as u32;
                    }
                    _ => {
                        segments.push(Segment::Begin(passes));
                        segments.append(&mut body);
                        segments.push(Segment::End);
                    }
                }
            }
        }
    }
    segments
}
