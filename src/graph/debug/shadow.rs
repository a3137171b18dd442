//! Lays out the shadow in which one launch's items look for races.
//!
//! Arguments in one allocation share their cells, so a race between two of them shows. The shadows of the groups'
//! workgroup memory come last, one after another.

use crate::{
    kernel::Checked,
    layout::View,
    task::{Access, Operand, Task},
    transform::checks::{Area, Memory},
    util::common_divisor,
};

/// For the stamps of groups, or for those of the items of one.
const STAMP_WORDS: u64 = 3;
/// Groups run the same code, so the first ones stand for the rest.
const MOST_LOCAL_WORDS: u64 = 4 << 20;

/// The parameters through which two items might touch the same bytes, one of them with a store.
pub fn racy_parameters(task: &Task) -> Vec<usize> {
    let mut accesses = task.item_accesses();
    accesses.retain(|access| !task.is_to_texture(access));
    let may_race =
        |ours: &&Access| accesses.iter().any(|theirs| ours.conflicts(theirs) && !ours.meets_within_items(theirs));
    let mut racy: Vec<usize> = accesses.iter().filter(may_race).filter_map(|access| access.operand).collect();
    racy.dedup();
    racy
}

pub struct Shadow {
    /// For the parameter of each area.
    pub areas: Vec<[u32; 4]>,
    /// The words for one group's workgroup memory, and how many groups have them.
    pub local: [u32; 2],
    pub words: u32,
}

impl Shadow {
    /// What would take it past `most_words` is left unwatched.
    pub fn of(task: &Task, checked: &Checked, most_words: u32) -> Self {
        let mut shadow = Self { areas: vec![[0; 4]; checked.areas.len()], local: [0; 2], words: 0 };
        let buffer = |area: &Area| match area.memory {
            Memory::Parameter(parameter) => match &task.operands[parameter] {
                Operand::View(view, _) => Some(view),
                _ => None,
            },
            Memory::Variable(_) => None,
        };
        let buffers: Vec<Watched> = (checked.areas.iter().enumerate())
            .filter_map(|(position, area)| Some(Watched { position, view: buffer(area)?, granule: area.granule }))
            .collect();
        let cell_words = if task.instance.cooperates { 2 * STAMP_WORDS } else { STAMP_WORDS };
        for first in &buffers {
            let alike: Vec<&Watched> =
                buffers.iter().filter(|other| other.view.allocation == first.view.allocation).collect();
            if alike[0].position == first.position {
                shadow.add_allocation(&alike, cell_words, most_words);
            }
        }
        shadow.add_local(task, checked, most_words);
        shadow
    }

    fn add_allocation(&mut self, buffers: &[&Watched], cell_words: u64, most_words: u32) {
        let start = buffers.iter().map(|buffer| buffer.view.offset).min().unwrap_or(0);
        let end = buffers.iter().map(|buffer| buffer.view.span().end).max().unwrap_or(0);
        let sizes = buffers.iter().flat_map(|buffer| [buffer.granule, buffer.view.offset - start]);
        let cell = sizes.map(u64::from).fold(0, common_divisor) as u32;
        let words = u64::from(self.words) + u64::from((end - start).div_ceil(cell)) * cell_words;
        if words > most_words.into() {
            return;
        }
        for Watched { position, view, .. } in buffers {
            let first = self.words + (view.offset - start) / cell * cell_words as u32;
            self.areas[*position] = [first, cell, view.pitch[0], view.pitch[1]];
        }
        self.words = words as u32;
    }

    fn add_local(&mut self, task: &Task, checked: &Checked, most_words: u32) {
        let kernel = &checked.instance.kernel;
        let mut group_words = 0;
        for (area, words) in checked.areas.iter().zip(&mut self.areas) {
            let (ty, shape) = match area.memory {
                Memory::Parameter(parameter) => match task.operands[parameter] {
                    Operand::Local(shape) => (Some(&kernel.parameter_types[parameter]), shape),
                    _ => continue,
                },
                Memory::Variable(variable) => (kernel[variable].ty.value(), 1.into()),
            };
            let Some(view) = ty.map(|ty| View::dense(0, ty.clone(), 0, shape)) else { continue };
            *words = [self.words + group_words, area.granule, view.pitch[0], view.pitch[1]];
            group_words += view.span().end.div_ceil(area.granule) * STAMP_WORDS as u32;
        }
        let room = (most_words - self.words).min(MOST_LOCAL_WORDS as u32);
        let groups = task.range.count() / task.workgroup.map_or(1, |size| size.iter().product());
        let watched = room.checked_div(group_words).unwrap_or(0).min(groups);
        self.local = [group_words, watched];
        self.words += group_words * watched;
    }
}

/// An area that is a buffer.
struct Watched<'a> {
    position: usize,
    view: &'a View,
    granule: u32,
}
