//! Constant forwarding: whatever reads a filled buffer takes the fill's value, and no longer waits for the fill.

use super::context::Context;
use crate::{
    kernel::{Reach, Role},
    layout::View,
    plan::form::{footprint::suits_register, remarks::Pass, stage::PlannedTask},
    task::{Gate, Operand, Task, Transfer},
    tuning::DeviceModel,
    util::Map,
};

struct Fill {
    view: View,
    value: Operand,
    gate: Option<Gate>,
}

/// The fills whose values still stand.
#[derive(Default)]
struct Fills {
    by_allocation: Map<u32, Fill>,
    /// For each flag's allocation, the allocations that were filled under it.
    under_flag: Map<u32, Vec<u32>>,
}

pub fn run(context: &mut Context, tasks: &mut Vec<PlannedTask>) {
    let mut fills = Fills::default();
    for PlannedTask { task, passes, .. } in tasks {
        if !fills.by_allocation.is_empty() {
            let accesses = task.accesses();
            accesses.iter().filter(|access| access.writes).for_each(|access| fills.forget(access.view.allocation));
            // Reads of an item's own element are left to fusion, which keeps them in a register.
            let scattered = accesses.iter().filter(|access| access.reach != Reach::Own);
            for position in scattered.filter_map(|access| access.operand) {
                if let Some(constant) = fills.constant_for(task, position, context.model) {
                    task.operands[position] = constant;
                    passes.add(Pass::Constant);
                }
            }
        }
        fills.note(task);
    }
}

impl Fills {
    fn note(&mut self, task: &Task) {
        let Some((value @ (Operand::Value(_) | Operand::Words(_)), view)) = task.transfers(Transfer::Fill) else {
            return;
        };
        if let Some(gate) = &task.gate {
            self.under_flag.entry(gate.flag.allocation).or_default().push(view.allocation);
        }
        let fill = Fill { view: view.clone(), value: value.clone(), gate: task.gate.clone() };
        self.by_allocation.insert(view.allocation, fill);
    }

    fn forget(&mut self, written: u32) {
        self.by_allocation.remove(&written);
        // A gate on it may now pass where it did not before.
        for gated in self.under_flag.remove(&written).unwrap_or_default() {
            self.by_allocation.remove(&gated);
        }
    }

    /// What can stand for the task's operand, if a fill has settled all that it reads.
    fn constant_for(&self, task: &Task, position: usize, model: &DeviceModel) -> Option<Operand> {
        let Operand::View(read, None) = &task.operands[position] else { return None };
        let Fill { view, value, gate } = self.by_allocation.get(&read.allocation)?;
        let reads_filled_elements =
            view.contains(read) && view.ty == read.ty && (read.offset - view.offset).is_multiple_of(view.ty.stride());
        let has_run = gate.is_none() || *gate == task.gate;
        if !reads_filled_elements || !has_run || task.workgroup.is_some() || !task.instance.uses[position].plain {
            return None;
        }
        let parameter = &task.instance.parameters[position];
        if parameter.role == Role::Value {
            Some(value.clone())
        } else if parameter.indexed && suits_register(&read.ty, model) {
            Some(Operand::Constant(read.clone(), Box::new(value.clone())))
        } else {
            None
        }
    }
}
