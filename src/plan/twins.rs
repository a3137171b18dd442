//! A tile reads its halo while its neighbours store theirs, so a tiled dispatch must store elsewhere than it loads.
//!
//! Each such view gets a twin, and its contents alternate between the two. Going backward, the last store lands at
//! home; where the first load would then be from the twin, a copy puts the contents there.

use super::{
    Planner,
    part::{Part, Planned},
};
use crate::{
    Result,
    layout::View,
    task::{Access, Gate, Operand, Task, Transfer},
};

/// A view whose contents the later parts expect in its twin.
struct Away {
    view: View,
    twin: View,
    gate: Option<Gate>,
    origin: u32,
}

impl Away {
    fn copy(self) -> Result<Part> {
        let task = Transfer::Copy.task(Operand::View(self.view, None), &self.twin)?;
        Ok(Part::plain(Planned::new(Task { gate: self.gate, ..task }, self.origin)))
    }
}

impl Planner<'_> {
    pub(super) fn add_twins(&mut self, parts: Vec<Part>) -> Result<Vec<Part>> {
        let (mut backward, mut away, mut twins) =
            (Vec::with_capacity(parts.len()), Vec::<Away>::new(), Vec::<(View, View)>::new());
        for mut part in parts.into_iter().rev() {
            let origin = part.phases[0].stages[0].origin;
            let registers = part.tile.as_mut().map_or(&mut [][..], |tile| &mut tile.1);
            // Only a tile that stores the view itself, under the same gate, can deliver it to the twin.
            let needs_copy = |entry: &mut Away| {
                let delivers =
                    entry.gate == part.gate && registers.iter().any(|r| r.view == entry.view && r.store.is_some());
                let flag = entry.gate.iter().map(|gate| Access::read(&gate.flag));
                let mut ours = flag.chain([Access::update(&entry.view), Access::update(&entry.twin)]);
                !delivers && ours.any(|ours| part.needs.accesses.iter().any(|theirs| ours.conflicts(theirs)))
            };
            for entry in away.extract_if(.., needs_copy) {
                backward.push(entry.copy()?);
            }
            for register in registers.iter_mut().filter(|register| register.store.is_some()) {
                if let Some(position) = away.iter().position(|entry| entry.view == register.view) {
                    let twin = away.swap_remove(position).twin;
                    part.needs.add(&Access::update(&twin), 1);
                    register.store = Some(twin);
                } else if register.load.is_some() {
                    let known = twins.iter().find(|entry| entry.0 == register.view).map(|entry| entry.1.clone());
                    let twin = known.unwrap_or_else(|| {
                        let View { ty, shape, .. } = &register.view;
                        let allocation = self.memories.add(ty, shape.count(), false).allocation;
                        twins.push((register.view.clone(), View::dense(allocation, ty.clone(), 0, *shape)));
                        twins[twins.len() - 1].1.clone()
                    });
                    part.needs.add(&Access::read(&twin), 1);
                    register.load = Some(twin.clone());
                    away.push(Away { view: register.view.clone(), twin, gate: part.gate.clone(), origin });
                }
            }
            backward.push(part);
        }
        for entry in away {
            backward.push(entry.copy()?);
        }
        backward.reverse();
        Ok(backward)
    }
}
