//! An eager command that can go again with other literals, and with no need to check or plan it afresh.

use std::rc::Rc;

use super::{Runtime, run::Bound, spares};
use crate::{Command, Param, Result, Type, Value, graph::REVISION};

enum Literal {
    /// Something other than the table depends on it.
    Fixed(Value),
    /// It goes at these words of the table.
    Patched(Type, Vec<u32>),
}

pub(crate) struct Repeatable {
    bound: Rc<Bound>,
    words: Vec<u32>,
    literals: Vec<Literal>,
    /// Set if it holds a graph or an executable.
    revision: Option<u64>,
}

/// `==` would take -0 for 0.
fn is_identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.to_bits() == b.to_bits(),
        (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_identical(a, b)),
        (Value::Record(a), Value::Record(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && is_identical(&a.1, &b.1))
        }
        _ => a == b,
    }
}

impl Runtime {
    /// A param may stand in the command for each literal.
    pub(crate) fn run_repeatable(
        &self,
        command: Command,
        holds_graph: bool,
        literals: Vec<(Value, Option<Param>)>,
    ) -> Result<(u64, Option<Repeatable>)> {
        let revision = holds_graph.then(|| REVISION.get());
        let (ticket, prepared) = self.run_now(command)?;
        let (bound, values) = (prepared[0].bound.clone(), prepared[0].values());
        let plan = &bound.compiled.plan;
        if prepared.len() > 1 || bound.table.is_some() || !spares::are_lasting(&plan.scratch) {
            return Ok((ticket, None));
        }
        let (stand_ins, mut literals): (Vec<_>, Vec<_>) =
            literals.into_iter().map(|(value, param)| (param.map(|param| param.0.id), Literal::Fixed(value))).unzip();
        for (value, word) in &plan.patches {
            if let Some((param, ty)) = &values[*value as usize].param
                && let Some(position) = stand_ins.iter().position(|id| *id == Some(param.0.id))
            {
                match &mut literals[position] {
                    Literal::Patched(_, words) => words.push(*word),
                    fixed => *fixed = Literal::Patched(ty.clone(), vec![*word]),
                }
            }
        }
        Ok((ticket, Some(Repeatable { words: bound.words_with(values), bound, literals, revision })))
    }

    /// Gives the submission's number. If anything is amiss it runs nothing, and leaves the error to the usual way.
    pub(crate) fn run_again(&self, known: &Repeatable, literals: &[Value]) -> Option<u64> {
        let (bound, mut words) = (&known.bound, known.words.clone());
        for (literal, value) in known.literals.iter().zip(literals) {
            match literal {
                Literal::Fixed(fixed) => is_identical(fixed, value).then_some(())?,
                Literal::Patched(ty, places) => {
                    for word in places {
                        value.encode_into(ty, bytemuck::cast_slice_mut(&mut words[*word as usize..])).ok()?;
                    }
                }
            }
        }
        if bound.has_failed() || bound.is_outdated() || known.revision.is_some_and(|known| known != REVISION.get()) {
            return None;
        }
        let written = self.reclaim_all(std::slice::from_ref(bound)).ok()?;
        Some(self.enqueue(vec![Self::eager_run(bound.clone(), words)], written))
    }
}
