//! What the numbers of a plan stand for.

use super::data::Fault;
use crate::{
    Node, Shape,
    graph::Bindings,
    plan::form::remarks::Party,
    syntax::Span,
    task::{Operand, Script, Step, Task},
};

/// The characters of code that a sentence quotes.
const QUOTED: usize = 80;

#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub script: &'a Script,
    pub bindings: &'a Bindings,
}

impl<'a> Names<'a> {
    /// That of a step in the schedule.
    pub fn place(self, origin: u32) -> u32 {
        self.bindings.origins[origin as usize]
    }

    pub fn node(self, origin: u32) -> &'a Node {
        &self.bindings.schedule[self.place(origin) as usize]
    }

    pub fn node_of(self, party: Party) -> Option<&'a Node> {
        if party.zeroes.is_some() { None } else { Some(self.node(party.origin)) }
    }

    pub fn name(self, party: Party) -> String {
        match party.zeroes {
            Some(temp) => format!("the zeroing of {}", self.allocation(temp)),
            None => self.node(party.origin).name(),
        }
    }

    pub fn allocation(self, allocation: u32) -> String {
        self.bindings.allocations[allocation as usize].name()
    }

    /// The step's task, if it runs a kernel or a shader of the user's.
    pub fn users_task(self, origin: u32) -> Option<&'a Task> {
        let Step::Task(task) = &self.script.steps[origin as usize] else { return None };
        let is_users = matches!(self.node(origin).kind(), "kernel" | "shader") && task.transfer.is_none();
        is_users.then_some(task)
    }

    /// The same for a stage, which may be a copy that a pass has added for the step.
    pub fn task_of(self, party: Party) -> Option<&'a Task> {
        self.users_task(party.origin).filter(|_| !party.is_transfer)
    }

    /// That of the operand as the user gave it. A pass may have put another in its place.
    pub fn given_allocation(self, party: Party) -> Option<u32> {
        match self.task_of(party)?.operands.get(party.operand?)? {
            Operand::View(view, _) | Operand::Target { view, .. } => Some(view.allocation),
            _ => None,
        }
    }

    /// That of the step's task, whoever wrote its kernel.
    pub fn range(self, party: Party) -> Option<Shape> {
        match &self.script.steps[party.origin as usize] {
            Step::Task(task) if task.transfer.is_some() == party.is_transfer && party.zeroes.is_none() => {
                Some(task.range)
            }
            _ => None,
        }
    }

    pub fn parameter(self, party: Party) -> Option<&'a str> {
        Some(&self.task_of(party)?.instance.parameters.get(party.operand?)?.name)
    }

    pub fn fault(self, origin: u32, task: &Task, span: Span) -> Fault {
        let source = &task.instance.kernel.source;
        let code = source.slice(span).lines().next().unwrap_or_default().trim_end_matches([' ', ';', '{']);
        Fault { node: self.node(origin).clone(), location: source.locate(span), code: format!("{code:.QUOTED$}") }
    }
}
