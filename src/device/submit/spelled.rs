//! JavaScript spells an eager command out each time, and a loop spells the same few with other literals. One that comes
//! again needs no checking or planning: only its table is patched.

use std::rc::Rc;

use super::{bound_plan::BoundPlan, table::filled_table};
use crate::{Param, Type, Value, device::memory::is_pooled_for_good, graph::revision, ops::Given};

/// A literal of a command.
pub struct Literal {
    pub value: Value,
    /// The param that stands for it in the command, if it may go only into the table.
    pub stand_in: Option<Param>,
}

/// A command as JavaScript wrote it.
pub struct Spelling {
    /// All but the literals.
    pub numbers: Vec<u64>,
    pub literals: Vec<Literal>,
    /// It refers to a graph or an executable, either of which may change.
    pub holds_graph: bool,
}

/// What a literal means to the plan.
enum Slot {
    /// Something other than the table depends on it.
    Fixed(Value),
    /// It goes at these words of the table.
    Patched { ty: Type, words: Vec<u32> },
}

pub struct SpelledCommand {
    numbers: Vec<u64>,
    bound: Rc<BoundPlan>,
    table: Vec<u32>,
    slots: Vec<Slot>,
    /// Of all graphs, if it holds one.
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

impl SpelledCommand {
    /// `bound` and `values` were made when graphs had this revision. There is none if it would hold on to much memory.
    pub fn new(spelling: Spelling, revision: u64, bound: &Rc<BoundPlan>, values: &[Given]) -> Option<Self> {
        let plan = bound.plan();
        if bound.own_table().is_some() || !is_pooled_for_good(&plan.scratch) {
            return None;
        }
        let id_of = |literal: &Literal| literal.stand_in.as_ref().map(|param| param.0.id);
        let stand_ins: Vec<Option<u64>> = spelling.literals.iter().map(id_of).collect();
        let mut slots: Vec<Slot> = spelling.literals.into_iter().map(|literal| Slot::Fixed(literal.value)).collect();
        for (value, word) in &plan.patches {
            // A stand-in is always a whole value.
            if let [whole] = &values[*value as usize].slots[..]
                && let Some(position) = stand_ins.iter().position(|id| *id == Some(whole.param_id()))
            {
                match &mut slots[position] {
                    Slot::Patched { words, .. } => words.push(*word),
                    fixed => *fixed = Slot::Patched { ty: whole.ty.clone(), words: vec![*word] },
                }
            }
        }
        Some(Self {
            numbers: spelling.numbers,
            bound: bound.clone(),
            table: filled_table(plan, values),
            slots,
            revision: spelling.holds_graph.then_some(revision),
        })
    }

    pub fn bound(&self) -> &Rc<BoundPlan> {
        &self.bound
    }

    /// The table for a run with these literals, if the numbers are this command's and its plan still serves.
    pub fn table_for(&self, numbers: &[u64], literals: &[Value]) -> Option<Vec<u32>> {
        let has_graph_changed = self.revision.is_some_and(|known| known != revision());
        if self.numbers != numbers || has_graph_changed || self.bound.is_invalid() || self.bound.is_outdated() {
            return None;
        }
        let mut table = self.table.clone();
        for (slot, value) in self.slots.iter().zip(literals) {
            match slot {
                Slot::Fixed(fixed) if is_identical(fixed, value) => {}
                Slot::Fixed(_) => return None,
                Slot::Patched { ty, words } => {
                    for word in words {
                        value.encode_into(ty, bytemuck::cast_slice_mut(&mut table[*word as usize..])).ok()?;
                    }
                }
            }
        }
        Some(table)
    }
}
