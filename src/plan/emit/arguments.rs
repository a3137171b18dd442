//! Finds where each argument of a stage lives: in the table, in a register or in memory.

use super::{
    places::Places,
    program::{Exchange, ItemIndex, LoopSchedule, Neighbours, Recomputed, ReductionCode, Slot},
    table::{Patch, Rows},
};
use crate::{
    Shape, Type,
    kernel::{Reach, Role},
    layout::View,
    plan::form::{
        phase::Register,
        producer::Producer,
        stage::{Stage, Work},
    },
    task::{Access, End, Operand, Task},
    tuning::DeviceModel,
};

/// What a stage has around it.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub range: Shape,
    pub registers: &'a [Register],
    /// The number of the first of those.
    pub first_register: usize,
    pub exchanges: &'a [Exchange],
    /// Each with the number of its first register.
    pub producers: &'a [(&'a Producer, usize)],
    pub adjacent_items: u32,
    pub in_prologue: bool,
    pub first_thread_only: bool,
}

/// Finding an element of a region by its number takes divisions, which the item's coordinates save.
pub fn own_index(view: &View, range: Shape) -> ItemIndex {
    if !view.is_dense() && view.shape.size == range.size { ItemIndex::Coordinates } else { ItemIndex::Number }
}

pub struct Arguments<'a, 'p> {
    pub stage: &'a Stage,
    pub around: Surroundings<'a>,
    pub model: &'a DeviceModel,
    pub places: &'a mut Places<'p>,
    /// The record of the stage's call, which gets its values.
    pub call: &'a mut Rows,
}

impl Arguments<'_, '_> {
    pub fn slot(&mut self, position: usize) -> Slot {
        let stage = self.stage;
        let ty = &stage.task.instance.uses[position].ty;
        let role = stage.task.instance.parameters[position].role;
        match &stage.task.operands[position] {
            Operand::Target { view, .. } => self.reduction(position, view),
            _ if stage.work != Work::Items => Slot::None,
            Operand::None => Slot::None,
            Operand::Texture(texture, _) => Slot::Texture(self.places.bind_texture(*texture)),
            // A tile has its sizes in the code as it is.
            &Operand::Words([x, y, z, _]) if self.is_size_in_tile(position) => Slot::Size([x, y, z]),
            value @ (Operand::Value(_) | Operand::Words(_)) if role == Role::Uniform => self.read_in_place(value, ty),
            value @ (Operand::Value(_) | Operand::Words(_)) => Slot::Value(put_value(self.call, value, ty)),
            Operand::Constant(view, value) => {
                let place = self.places.of_shape(&view.ty, view.shape, None);
                Slot::Constant { place, word: put_value(self.call, value, ty) }
            }
            Operand::Local(shape) => checked(self.places.in_local_memory(position, ty, *shape)),
            Operand::View(view, _) if role == Role::Value => Slot::Loaded(self.places.of_view(view, None)),
            Operand::View(view, end) => match stage.accesses.iter().find(|access| access.operand == Some(position)) {
                Some(access) => self.buffer(position, view, end.as_ref(), access),
                None => checked(self.places.of_shape(&view.ty, view.shape, end.as_ref())),
            },
        }
    }

    fn is_size_in_tile(&self, position: usize) -> bool {
        let task = &self.stage.task;
        let is_size =
            task.instance.parameters[position].role == Role::Value && task.analysis.shapes[position].is_some();
        is_size && !self.around.exchanges.is_empty()
    }

    /// A stage that finishes one target has no slot for the others.
    fn reduction(&mut self, position: usize, view: &View) -> Slot {
        let mut reductions = self.stage.reductions.iter();
        let Some(reduction) = reductions.find(|reduction| reduction.reducer.operand == position) else {
            return Slot::None;
        };
        let target = match self.stage.work {
            Work::Items => self.places.of_shape(&view.ty, view.shape, None),
            Work::FinishEach | Work::FinishTogether => self.places.of_view(view, None),
        };
        let partials = self.places.of_view(&reduction.partials, None);
        Slot::Reduce(ReductionCode { reducer: reduction.reducer.clone(), partials, target })
    }

    /// A value that the kernel reads from the table piece by piece, as it would from a buffer.
    fn read_in_place(&mut self, value: &Operand, ty: &Type) -> Slot {
        // The row of a call is in a private variable, on which no barrier may depend.
        if self.stage.task.instance.cooperates {
            let mut rows = Rows::default();
            put_value(&mut rows, value, ty);
            return checked(self.places.in_table(ty, rows));
        }
        self.call.end_row();
        let row = self.call.len();
        put_value(self.call, value, ty);
        checked(self.places.in_call(ty, row))
    }

    fn recomputed(&mut self, position: usize, view: &View, access: &Access) -> Option<Slot> {
        self.around.producers.iter().enumerate().find_map(|(number, (producer, first_register))| {
            Some(Slot::Recomputed(Recomputed {
                producer: number,
                register: first_register + producer.register_for(&access.view)?,
                place: self.places.of_shape(&view.ty, view.shape, None),
                has_range_shape: view.shape.size == producer.phase.range().size,
                stays_inside: self.stage.task.analysis.touches[position].stays_inside,
            }))
        })
    }

    fn planes(&mut self, view: &View, access: &Access) -> Option<Slot> {
        let is_ours = |register: &Register| access.reach == Reach::Planes && register.view == access.view;
        let number = self.around.first_register + self.around.registers.iter().position(is_ours)?;
        let axis = self.stage.task.range.rank as usize;
        let place = self.places.of_shape(&view.ty, view.shape, None);
        Some(Slot::Planes { number, planes: view.shape.size[axis], axis, place })
    }

    fn buffer(&mut self, position: usize, view: &View, end: Option<&End>, access: &Access) -> Slot {
        let task = &self.stage.task;
        let parameter = &task.instance.uses[position];
        let leader_stores = self.around.in_prologue;
        if let Some(slot) = self.recomputed(position, view, access).or_else(|| self.planes(view, access)) {
            return slot;
        }
        let mut shape = || parameter.measured.then(|| self.places.of_shape(&view.ty, view.shape, None));
        if let Some((number, neighbours)) = register_for(task, access, self.around) {
            return Slot::Register { number: self.around.first_register + number, neighbours, shape: shape() };
        }
        // A block's nest loads for other items than the current one.
        let is_for_other_items = matches!(self.stage.loops, LoopSchedule::Blocked(_)) && !parameter.writes;
        if access.reach == Reach::Own && parameter.plain && !is_for_other_items {
            let shape = shape();
            let own = self.places.of_view(&access.view, None);
            return Slot::Own { own, found_by: own_index(&access.view, self.around.range), shape, leader_stores };
        }
        let place = self.places.of_view(view, end);
        let tuned = &self.model.kernels;
        // With either, many checks and products fold away.
        let writes_planes = self.stage.accesses.iter().any(|access| access.writes && access.reach == Reach::Planes);
        if (view.len() <= tuned.small_table_length || writes_planes)
            && self.around.range.count() >= tuned.fixed_shape_items
        {
            self.places.fix_shape(place);
        }
        Slot::Memory { place, leader_stores, stays_inside: task.analysis.touches[position].stays_inside }
    }
}

fn checked(place: usize) -> Slot {
    Slot::Memory { place, leader_stores: false, stays_inside: false }
}

/// The register that serves the access, and in a tile how it reaches that of other cells.
fn register_for(task: &Task, access: &Access, around: Surroundings) -> Option<(usize, Option<Neighbours>)> {
    let number = around.registers.iter().position(|register| register.view == access.view)?;
    match access.reach {
        Reach::Own => Some((number, None)),
        Reach::Near(_) => {
            let exchange = around.exchanges.iter().find(|exchange| exchange.register == number)?;
            Some((number, Some(Neighbours { taps: task.taps(access), exchange: *exchange })))
        }
        _ => None,
    }
}

/// Appends room for a value, and gives its first word.
fn put_value(rows: &mut Rows, value: &Operand, ty: &Type) -> u32 {
    let word = rows.words.len();
    let words = ty.stride().div_ceil(4) as usize;
    match value {
        Operand::Value(number) => rows.patches.push(Patch { value: *number, word: word as u32 }),
        Operand::Words(given) => rows.words.extend(given.iter().take(words)),
        _ => {}
    }
    rows.words.resize(word + words, 0);
    word as u32
}
