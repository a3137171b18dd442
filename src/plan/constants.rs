//! Whatever reads a filled buffer takes the fill's value directly, and no longer waits for the fill.

use super::{Pass, Planner, part::Planned, registers::suits_register};
use crate::{
    kernel::{Reach, Role},
    layout::View,
    task::{Gate, Operand, Transfer},
    util::Map,
};

impl Planner<'_> {
    pub(super) fn forward_constants(&mut self, tasks: &mut [Planned]) {
        let mut filled = Map::<u32, (View, Operand, Option<Gate>)>::default();
        // For each flag, the allocations that were filled under it.
        let mut flags = Map::<u32, Vec<u32>>::default();
        for Planned { task, passes, .. } in tasks {
            if !filled.is_empty() {
                let accesses = task.accesses();
                for access in accesses.iter().filter(|access| access.writes) {
                    filled.remove(&access.view.allocation);
                    // The same gate may not pass again.
                    flags.remove(&access.view.allocation).iter().flatten().for_each(|gated| drop(filled.remove(gated)));
                }
                // Reads of an item's own element are left to fusion, which keeps them in a register.
                for access in accesses.iter().filter(|access| access.reach != Reach::Own && task.group.is_none()) {
                    let (Some(position), Some((view, value, gate))) =
                        (access.operand, filled.get(&access.view.allocation))
                    else {
                        continue;
                    };
                    let Operand::View(read, None) = &task.operands[position] else { continue };
                    let in_step = view.contains(read)
                        && view.ty == read.ty
                        && (read.offset - view.offset).is_multiple_of(view.ty.stride());
                    let parameter = &task.instance.parameters[position];
                    if in_step && (gate.is_none() || *gate == task.gate) && task.instance.uses[position].plain {
                        task.operands[position] = match parameter.role {
                            Role::Value => value.clone(),
                            _ if parameter.indexed && suits_register(&read.ty) => {
                                Operand::Constant(read.clone(), Box::new(value.clone()))
                            }
                            _ => continue,
                        };
                        passes.add_if(true, Pass::Constant);
                    }
                }
            }
            if let Some((value @ (Operand::Value(_) | Operand::Words(_)), view)) = task.transfers(Transfer::Fill) {
                task.gate.iter().for_each(|gate| flags.entry(gate.flag.allocation).or_default().push(view.allocation));
                filled.insert(view.allocation, (view.clone(), value.clone(), task.gate.clone()));
            }
        }
    }
}
