//! A tile loads its halo while its neighbours store theirs, so a tiled part must store elsewhere than it loads.
//!
//! Each such view gets a *ping-pong buffer*, and its contents alternate between the two. The pass goes backward, so
//! that the last store lands in the view itself. If the first load is then from the ping-pong buffer, a copy puts the
//! contents there.

use super::context::Context;
use crate::{
    Result,
    layout::View,
    plan::form::{part::Part, phase::Register, stage::PlannedTask},
    task::{Access, Gate, Operand, Task, Transfer},
    tuning::DeviceModel,
    util::Map,
};

pub fn run(context: &mut Context, parts: Vec<Part>) -> Result<Vec<Part>> {
    let model = context.model;
    let mut backward = Vec::with_capacity(parts.len());
    let mut expected = Vec::<Expected>::new();
    let mut buffers = Map::<View, View>::default();
    for mut part in parts.into_iter().rev() {
        for entry in expected.extract_if(.., |entry| entry.needs_copy_after(&part)) {
            backward.push(entry.copy(model)?);
        }
        let gate = part.gate.clone();
        let origin = part.first_origin();
        part.edit_tile_registers(model, &mut |registers| {
            for Register { view, load, store } in registers.iter_mut().filter(|register| register.store.is_some()) {
                if let Some(position) = expected.iter().position(|entry| entry.view == *view) {
                    *store = Some(expected.swap_remove(position).buffer);
                } else if load.is_some() {
                    let buffer = buffers.entry(view.clone()).or_insert_with(|| new_buffer(context, view));
                    *load = Some(buffer.clone());
                    expected.push(Expected { view: view.clone(), buffer: buffer.clone(), gate: gate.clone(), origin });
                }
            }
        });
        backward.push(part);
    }
    for entry in expected {
        backward.push(entry.copy(model)?);
    }
    backward.reverse();
    Ok(backward)
}

fn new_buffer(context: &mut Context, view: &View) -> View {
    let allocation = context.allocations.add_scratch(&view.ty, view.len()).allocation;
    View::dense(allocation, view.ty.clone(), 0, view.shape)
}

/// A view whose contents a later part expects in its ping-pong buffer.
struct Expected {
    view: View,
    buffer: View,
    /// Those of that part.
    gate: Option<Gate>,
    origin: u32,
}

impl Expected {
    /// Whether the part neither stores the contents there itself, nor lets the copy move up past it.
    fn needs_copy_after(&self, part: &Part) -> bool {
        let mut registers = part.tiling().into_iter().flat_map(|tiling| &tiling.registers);
        let delivers =
            part.gate == self.gate && registers.any(|register| register.view == self.view && register.store.is_some());
        let flag = self.gate.iter().map(|gate| Access::read(&gate.flag));
        let mut of_copy = flag.chain([Access::update(&self.view), Access::update(&self.buffer)]);
        !delivers && of_copy.any(|ours| part.usage().accesses.iter().any(|theirs| ours.conflicts(theirs)))
    }

    fn copy(self, model: &DeviceModel) -> Result<Part> {
        let task = Transfer::Copy.task(Operand::View(self.view, None), &self.buffer)?;
        Ok(Part::of_task(PlannedTask::new(Task { gate: self.gate, ..task }, self.origin), model))
    }
}
