//! Cuts a script into *segments* at its loops and host tasks. The other passes work on one segment of tasks at a time,
//! so loops are unrolled first.

use crate::{
    plan::form::stage::PlannedTask,
    task::{ParamCount, Repetition, Script, Step},
    tuning::{DeviceModel, Scope},
};

pub enum Segment {
    Tasks(Vec<PlannedTask>),
    Begin(Repetition),
    End,
    /// With its step of the script.
    Host(u32),
}

pub fn split(script: &Script, model: &DeviceModel) -> Vec<Segment> {
    let mut splitter = Splitter { model, segments: Vec::new(), open: Vec::new(), unrolled_tasks: 0 };
    for (step, origin) in script.steps.iter().zip(0..) {
        match step {
            // A reduction of no items still stores its identity.
            Step::Task(task) if task.range.count() == 0 && !task.reduces() => {}
            Step::Task(task) => splitter.add_tasks(&[PlannedTask::new(task.clone(), origin)], 1),
            Step::Host { .. } => splitter.segments.push(Segment::Host(origin)),
            Step::Begin(repetition) => splitter.begin_loop(*repetition),
            Step::End => splitter.end_loop(),
        }
    }
    splitter.segments
}

struct Splitter<'a> {
    model: &'a DeviceModel,
    /// Those of the innermost open loop, or else of the script.
    segments: Vec<Segment>,
    open: Vec<OpenLoop>,
    unrolled_tasks: u32,
}

struct OpenLoop {
    repetition: Repetition,
    before: Vec<Segment>,
}

impl Splitter<'_> {
    fn add_tasks(&mut self, tasks: &[PlannedTask], times: u32) {
        for _ in 0..times {
            match self.segments.last_mut() {
                Some(Segment::Tasks(last)) => last.extend_from_slice(tasks),
                _ => self.segments.push(Segment::Tasks(tasks.into())),
            }
        }
    }

    fn begin_loop(&mut self, repetition: Repetition) {
        self.open.push(OpenLoop { repetition, before: std::mem::take(&mut self.segments) });
    }

    fn end_loop(&mut self) {
        let Some(OpenLoop { repetition, before }) = self.open.pop() else { return };
        let mut body = std::mem::replace(&mut self.segments, before);
        match &body[..] {
            _ if repetition.count == 0 || body.is_empty() => {}
            [Segment::Tasks(tasks)] if self.model.scope == Scope::Graph && repetition.condition.is_none() => {
                match repetition.param {
                    Some(count) => self.unroll_by_param(tasks, count),
                    None => self.unroll(tasks, repetition.count),
                }
            }
            _ => {
                self.segments.push(Segment::Begin(repetition));
                self.segments.append(&mut body);
                self.segments.push(Segment::End);
            }
        }
    }

    fn add_loop(&mut self, repetition: Repetition, body: &[PlannedTask], times: u32) {
        self.segments.push(Segment::Begin(repetition));
        self.add_tasks(body, times);
        self.segments.push(Segment::End);
    }

    /// Leaves a loop over runs of several iterations, and one over those that remain, so that one plan has any count.
    fn unroll_by_param(&mut self, body: &[PlannedTask], count: ParamCount) {
        let effort = &self.model.effort;
        let counted = |count| Repetition { param: Some(count), ..Repetition::fixed(1) };
        let factor = effort.unrolled_by_param;
        if factor * body.len() as u32 > effort.unrolled_tasks {
            return self.add_loop(counted(count), body, 1);
        }
        self.add_loop(counted(ParamCount { divisor: factor, ..count }), body, factor);
        self.add_loop(counted(ParamCount { modulus: Some(factor), ..count }), body, 1);
    }

    /// Leaves a shorter loop with a longer body, and then the iterations that remain.
    fn unroll(&mut self, body: &[PlannedTask], iterations: u32) {
        let effort = &self.model.effort;
        let is_early = self.unrolled_tasks < effort.unrolled_tasks_in_all;
        let budget = if is_early { effort.unrolled_tasks } else { effort.late_unrolled_tasks };
        // It is even where it can be, as swaps and ping-pong buffers work in pairs.
        let factor = (budget / body.len() as u32 / 2 * 2).max(1);
        let count = if iterations > factor { iterations / factor } else { 0 };
        if count > 0 {
            self.add_loop(Repetition::fixed(count), body, factor);
        }
        self.add_tasks(body, iterations - count * factor);
        self.unrolled_tasks += iterations.min(2 * factor) * body.len() as u32;
    }
}
