//! Gathers the dispatches that do the work of the same nodes, so that a loop's body shows once.

use super::{
    data::{OutlineEntry, Reason, Repeat},
    loops::loop_note,
    names::Names,
    reasons::{at_boundary, worded},
};
use crate::{
    graph::Bindings,
    plan::{
        emit::plan::{Dispatch, Instruction, Plan},
        form::remarks::{self, Passes},
    },
    task::{Repetition, Script, Step},
    util::{Map, intern, sort_unique},
};

pub struct Explanation {
    pub outline: Vec<OutlineEntry>,
    /// For each dispatch.
    pub reasons: Vec<Vec<Reason>>,
}

/// What an entry of the outline stands for: places in the schedule, and temps.
#[derive(PartialEq, Eq, Hash)]
struct Work {
    places: Vec<u32>,
    zeroed: Vec<u32>,
}

struct Outliner<'a> {
    plan: &'a Plan,
    table: &'a [u32],
    names: Names<'a>,
    /// For each step of the script, the innermost one that begins a loop around it.
    loop_starts: Vec<Option<u32>>,
    worded: Map<remarks::Reason, Reason>,
    /// The position of each entry.
    entries: Map<Work, usize>,
    /// Of each entry.
    passes: Vec<Passes>,
    explanation: Explanation,
}

impl Explanation {
    /// `table` is the plan's, with the params as they are now.
    pub fn of(plan: &Plan, script: &Script, bindings: &Bindings, table: &[u32]) -> Self {
        let mut outliner = Outliner {
            plan,
            table,
            names: Names { script, bindings },
            loop_starts: loop_starts(script),
            worded: Map::default(),
            entries: Map::default(),
            passes: Vec::new(),
            explanation: Explanation { outline: Vec::new(), reasons: Vec::new() },
        };
        let mut iterations = vec![1u64];
        let mut host_task = None;
        for instruction in &plan.instructions {
            let count = iterations[iterations.len() - 1];
            match instruction {
                Instruction::Begin(repetition, _) => {
                    iterations.push(count.saturating_mul(repetition.iterations(table).into()))
                }
                Instruction::End => drop(iterations.pop()),
                Instruction::Host(origin, _) => host_task = Some(*origin),
                Instruction::Run(dispatches, _) => dispatches.clone().for_each(|position| {
                    outliner.add(position, count, position == dispatches.start, host_task.take());
                }),
            }
        }
        // Where a long loop is cut into rounds says little, beside what keeps its body apart.
        for entry in
            outliner.explanation.outline.iter_mut().filter(|entry| entry.repeat.is_some() && entry.reasons.len() > 1)
        {
            entry.reasons.retain(|reason| reason.kind != "control" || reason.after.is_some());
        }
        outliner.explanation
    }
}

fn loop_starts(script: &Script) -> Vec<Option<u32>> {
    let mut open = vec![None];
    let mut starts = Vec::with_capacity(script.steps.len());
    for (step, origin) in script.steps.iter().zip(0..) {
        let innermost = open[open.len() - 1];
        starts.push(innermost);
        match step {
            Step::Begin(repetition) => {
                open.push(if repetition.count > 1 || repetition.param.is_some() { Some(origin) } else { innermost })
            }
            Step::End => drop(open.pop()),
            _ => {}
        }
    }
    starts
}

impl Outliner<'_> {
    /// `starts_segment` says that the host has done something since the last dispatch, and `host_task` what.
    fn add(&mut self, position: usize, count: u64, starts_segment: bool, host_task: Option<u32>) {
        let names = self.names;
        let plan = self.plan;
        let dispatch = &plan.dispatches[position];
        let number = self.entry_for(dispatch);
        let entry = &mut self.explanation.outline[number];
        let mut reasons = Vec::new();
        for reason in &dispatch.reasons {
            let known = self.worded.entry(*reason).or_insert_with(|| worded(names, reason, plan.has_tiles));
            intern(&mut reasons, known.clone());
        }
        if starts_segment && plan.joins_commands && (position > 0 || host_task.is_some()) {
            let name = entry.nodes.first().map_or("the zeroing".into(), |node| node.name());
            reasons.push(at_boundary(entry.nodes.first(), &name, host_task.map(|origin| names.node(origin))));
        }
        for reason in &reasons {
            intern(&mut entry.reasons, reason.clone());
        }
        for note in dispatch.loops.iter().filter_map(|remark| loop_note(names, remark)) {
            intern(&mut entry.loops, note);
        }
        self.passes[number].add_all(dispatch.passes);
        entry.passes = self.passes[number].names();
        entry.dispatches.push(position);
        entry.count = entry.count.saturating_add(count);
        self.explanation.reasons.push(reasons);
    }

    /// Of a loop of the script.
    fn passes_of(&self, repetition: Repetition) -> u32 {
        let patch =
            repetition.param.and_then(|count| self.plan.patches.iter().find(|(value, _)| *value == count.value));
        patch.map_or(repetition.count, |(_, word)| self.table[*word as usize])
    }

    fn entry_for(&mut self, dispatch: &Dispatch) -> usize {
        let names = self.names;
        let mut places = dispatch.worked_origins().map(|origin| names.place(origin)).collect();
        sort_unique(&mut places);
        let work = Work { places, zeroed: dispatch.zeroed.clone() };
        if let Some(known) = self.entries.get(&work) {
            return *known;
        }
        let start = dispatch.origins.iter().filter_map(|origin| self.loop_starts[*origin as usize]).max();
        let repeat = start.and_then(|start| match names.script.steps[start as usize] {
            Step::Begin(repetition) => {
                Some(Repeat { node: names.node(start).clone(), count: self.passes_of(repetition) })
            }
            _ => None,
        });
        self.explanation.outline.push(OutlineEntry {
            dispatches: Vec::new(),
            count: 0,
            nodes: work.places.iter().map(|place| names.bindings.schedule[*place as usize].clone()).collect(),
            zeroes: work.zeroed.iter().map(|temp| names.allocation(*temp)).collect(),
            passes: Vec::new(),
            repeat,
            reasons: Vec::new(),
            loops: Vec::new(),
        });
        self.passes.push(Passes::default());
        self.entries.insert(work, self.passes.len() - 1);
        self.passes.len() - 1
    }
}
