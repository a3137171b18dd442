//! Splits one part into its body, which is code, and its rows of the table.

use super::{
    BufferId, Pass, Passes, Planner, Strategy, cost,
    dealing::Dealing,
    part::{Part, Phase, Register, Stage, Work},
    placement::Placement,
    program::*,
    sequence::{Block, sequence},
    tile,
};
use crate::{
    Shape, Type,
    kernel::{Reach, Role, Schedule},
    layout::View,
    task::{End, Operand},
    util::intern,
};

struct Layout<'a> {
    planner: &'a Planner<'a>,
    placement: &'a mut Placement,
    part: &'a Part,
    threads: u32,
    bindings: &'a mut Vec<BufferId>,
    body: Body,
    /// One for each of the body's places, with the start of a counted slice.
    views: Vec<(Place, View, u32)>,
    geometry: Block,
    /// The values that a kernel with barriers reads in place, each with its place.
    uniforms: Vec<(usize, Block)>,
    groups: u32,
    /// The groups along each axis, if the part has one for each box.
    grid: Option<[u32; 3]>,
    passes: Passes,
}

/// How a stage runs.
#[derive(Clone, Copy)]
struct Setting<'a> {
    range: Shape,
    registers: &'a [Register],
    /// The views whose neighbours are in reach, each with its area of the tile.
    shown: &'a [(&'a View, usize)],
    lanes: u32,
    in_prologue: bool,
    first_only: bool,
}

/// Finding an element of a region by its number takes divisions, which the item's coordinates save.
fn by_coordinates(view: &View, range: Shape) -> bool {
    !view.is_dense() && view.shape.size == range.size
}

fn put_value(block: &mut Block, value: &Operand, ty: &Type) -> u32 {
    let (word, words) = (block.words.len(), ty.stride().div_ceil(4) as usize);
    match value {
        Operand::Value(number) => block.patches.push((*number, word as u32)),
        Operand::Words(given) => block.words.extend(&given[..words.min(4)]),
        _ => {}
    }
    block.words.resize(word + words, 0);
    word as u32
}

impl Slot {
    fn checked(place: usize) -> Self {
        Slot::Memory { place, leader: false, stays_inside: false }
    }
}

/// A part as a dispatch holds it.
pub(super) struct Laid {
    pub body: Body,
    pub groups: u32,
    pub grid: Option<[u32; 3]>,
    pub passes: Passes,
}

/// Appends the part's rows to `table`, and its buffers to `bindings`.
pub(super) fn lay_out(
    planner: &Planner,
    placement: &mut Placement,
    part: &Part,
    threads: u32,
    bindings: &mut Vec<BufferId>,
    table: &mut Block,
) -> Laid {
    let (body, views, geometry, uniforms, grid) = Default::default();
    let passes = part.passes;
    let mut layout = Layout {
        planner,
        placement,
        part,
        threads,
        bindings,
        body,
        views,
        geometry,
        uniforms,
        groups: 1,
        grid,
        passes,
    };
    layout.part(table);
    Laid { body: layout.body, groups: layout.groups, grid: layout.grid, passes: layout.passes }
}

impl Layout<'_> {
    fn add_place(&mut self, memory: Memory, view: &View, end: Option<&End>, is_fixed: bool) -> usize {
        // A uniform starts a row of the table.
        let in_table = matches!(memory, Memory::Table | Memory::Values(_));
        let stride = if in_table { 0 } else { view.ty.stride() };
        let align = 1 << (view.offset | stride | 16).trailing_zeros();
        let (start, end) = (end.map_or(0, |end| end.start), end.map(|end| self.place(&end.count, None)));
        let shape = (is_fixed || self.part.tile.is_some()).then_some(view.shape.size);
        let at_start = view.offset == 0 && !in_table;
        let is_stored = matches!(memory, Memory::Binding(_) | Memory::Mirror(_));
        let spares_padding = is_stored && self.planner.memories.spares_padding(view);
        let place =
            Place { memory, ty: view.ty.clone(), align, dense: view.is_dense(), at_start, spares_padding, shape, end };
        let (known, position) = (self.views.len(), intern(&mut self.views, (place.clone(), view.clone(), start)));
        if position == known {
            let [width, height, depth] = view.shape.size;
            self.geometry.words.extend([
                view.offset,
                view.len(),
                view.pitch[0],
                view.pitch[1],
                width,
                height,
                depth,
                start,
            ]);
            self.body.places.push(place);
        }
        position
    }

    fn stored_place(&mut self, view: &View, end: Option<&End>) -> usize {
        let (home, view) = self.placement.locate(view, &self.planner.memories);
        let binding = intern(self.bindings, home) as u32;
        self.add_place(Memory::Binding(binding), &view, end, false)
    }

    fn place(&mut self, view: &View, end: Option<&End>) -> usize {
        match self.part.mirrors.iter().position(|mirror| mirror.view.contains(view)) {
            Some(mirror) => {
                let offset = view.offset - self.part.mirrors[mirror].view.offset;
                self.add_place(Memory::Mirror(mirror), &View { offset, ..view.clone() }, end, false)
            }
            None => self.stored_place(view, end),
        }
    }

    fn geometry(&mut self, view: &View) -> usize {
        self.add_place(Memory::None, &View::dense(0, view.ty.clone(), 0, view.shape), None, false)
    }

    fn held(&mut self, registers: &[Register], range: Shape) -> Vec<Held> {
        let held = |register: &Register| {
            let [load, store] =
                [&register.load, &register.store].map(|view| view.as_ref().map(|view| self.place(view, None)));
            Held { ty: register.view.ty.clone(), load, store, by_coordinates: by_coordinates(&register.view, range) }
        };
        registers.iter().map(held).collect()
    }

    fn slot(&mut self, stage: &Stage, position: usize, setting: Setting, block: &mut Block) -> Slot {
        let instance = &stage.task.instance;
        let (usage, role) = (&instance.uses[position], instance.parameters[position].role);
        if let Some(reduction) = stage.reductions.iter().find(|reduction| reduction.reducer.operand == position)
            && let Operand::Target { view, .. } = &stage.task.operands[position]
        {
            let target = if stage.work == Work::Items { self.geometry(view) } else { self.place(view, None) };
            return Slot::Reduce {
                reducer: reduction.reducer.clone(),
                partials: self.place(&reduction.partials, None),
                target,
            };
        }
        let access = stage.accesses.iter().find(|access| access.operand == Some(position));
        match (&stage.task.operands[position], access) {
            _ if stage.work != Work::Items => Slot::None,
            (value @ (Operand::Value(_) | Operand::Words(_)), _) if role == Role::Uniform && !instance.cooperates => {
                block.pad();
                let memory = Memory::Values(put_value(block, value, &usage.ty) / 4);
                Slot::checked(self.add_place(memory, &View::dense(0, usage.ty.clone(), 0, 1.into()), None, true))
            }
            (value @ (Operand::Value(_) | Operand::Words(_)), _) if role == Role::Uniform => {
                let mut uniform = Block::default();
                put_value(&mut uniform, value, &usage.ty);
                let view = View::dense(self.uniforms.len() as u32, usage.ty.clone(), 0, 1.into());
                let place = self.add_place(Memory::Table, &view, None, true);
                self.uniforms.push((place, uniform));
                Slot::checked(place)
            }
            (value @ (Operand::Value(_) | Operand::Words(_)), _) => Slot::Value(put_value(block, value, &usage.ty)),
            (Operand::Constant(view, value), _) => {
                Slot::Constant { place: self.geometry(view), word: put_value(block, value, &usage.ty) }
            }
            (Operand::Local(shape), _) => {
                let view = View::dense(0, usage.ty.clone(), 0, *shape);
                Slot::checked(self.add_place(Memory::Local(position, view.span().end), &view, None, true))
            }
            (Operand::View(view, _), _) if role == Role::Value => Slot::Loaded(self.place(view, None)),
            (Operand::View(view, end), None) => {
                let view = View { allocation: 0, ..view.clone() };
                Slot::checked(self.add_place(Memory::None, &view, end.as_ref(), false))
            }
            (Operand::View(view, end), Some(access)) => {
                let area = setting.shown.iter().find(|entry| *entry.0 == access.view).map(|entry| entry.1);
                let near = if let Reach::Near(near) = access.reach { area.map(|area| (near, area)) } else { None };
                let is_held = |register: &Register| {
                    register.view == access.view && (access.reach == Reach::Own || near.is_some())
                };
                let (register, leader) = (setting.registers.iter().position(is_held), setting.in_prologue);
                if register.is_none() && (access.reach != Reach::Own || !usage.plain) {
                    let place = self.place(view, end.as_ref());
                    if cost::suits_fixed_shape(view, setting.range.count(), self.planner.optimize) {
                        self.body.places[place].shape = Some(view.shape.size);
                    }
                    return Slot::Memory {
                        place,
                        leader,
                        stays_inside: stage.task.analysis.touches[position].stays_inside,
                    };
                }
                let place = usage.measured.then(|| self.geometry(view));
                match register {
                    Some(number) => Slot::Register { number, near, place },
                    None => Slot::Own {
                        own: self.place(&access.view, None),
                        by_coordinates: by_coordinates(&access.view, setting.range),
                        place,
                        leader,
                    },
                }
            }
            _ => Slot::None,
        }
    }

    fn end(&mut self, stage: &Stage) -> Option<usize> {
        let end = stage.task.end.as_ref().filter(|_| stage.work == Work::Items)?;
        Some(self.add_place(Memory::None, &View::dense(0, Type::U32, 0, stage.task.range), Some(end), false))
    }

    fn calls(&mut self, stages: &[Stage], setting: Setting, table: &mut Block) -> Sequence {
        let mut calls = Vec::with_capacity(stages.len());
        for stage in stages {
            let (task, mut block) = (&stage.task, Block::default());
            if stage.work != Work::Items {
                block.words.push(self.placement.copies[&stage.reductions[0].partials.allocation]);
            }
            let slots =
                (0..task.operands.len()).map(|position| self.slot(stage, position, setting, &mut block)).collect();
            block.words.push(0);
            block.pad();
            let index = match task.range.rank {
                _ if setting.in_prologue => Index::Zero,
                1 => Index::Number,
                _ => Index::Coordinates,
            };
            let Setting { lanes, first_only, .. } = setting;
            let in_tile = self.part.tile.is_some() && !setting.in_prologue;
            let schedule = Schedule {
                unrolling: if self.planner.as_written { 1 } else { cost::UNROLLED_PASSES },
                clamps_indices: in_tile,
                predicates: in_tile && cost::suits_predication(task),
            };
            let form = StageCode {
                instance: task.instance.clone(),
                work: stage.work,
                slots,
                index,
                end: self.end(stage),
                workgroup: task.group,
                lanes,
                first_only,
                schedule,
                rows: block.rows(),
            };
            calls.push((intern(&mut self.body.stages, form), block));
        }
        sequence(&calls, table)
    }

    fn phase(&mut self, phase: &Phase, shown: &[(&View, usize)]) -> (usize, Block) {
        let part = self.part;
        let (Dealing { style, range, grid, steps }, registers, lanes) = match &part.tile {
            Some((tile, registers)) => {
                let number =
                    |(view, area): &(&View, usize)| Some((registers.iter().position(|r| r.view == **view)?, *area));
                let style = Style::Cells { shown: shown.iter().filter_map(number).collect() };
                (Dealing { style, range: tile.range.into(), grid: tile.groups(), steps: 1 }, &registers[..], tile.lanes)
            }
            _ => {
                let dealing = self.planner.deal(phase, self.threads);
                let lanes = if let Style::Line { lanes } = dealing.style { lanes } else { 1 };
                self.passes.add_if(lanes > 1, Pass::Vectorize);
                (dealing, &phase.registers[..], lanes)
            }
        };
        let needed: u32 = grid.iter().product();
        let reductions = || phase.stages.iter().filter(|stage| stage.reduces()).flat_map(|stage| &stage.reductions);
        let folds = !part.mirrors.is_empty() && part.tile.is_none();
        let most = if part.is_serial() {
            Some(1)
        } else {
            let loads_ahead = lanes > 1 && steps > 1;
            let most = (loads_ahead || folds)
                .then(|| cost::striding_groups(range.count(), loads_ahead, self.planner.optimize));
            reductions().map(|reduction| reduction.groups).chain(most).min()
        };
        let strided = most.is_some_and(|most| needed > most || reductions().next().is_some());
        self.groups = needed.clamp(1, most.unwrap_or(u32::MAX));
        self.grid = (!strided && needed > 0 && !part.is_serial() && part.prologue.is_empty() && grid[1..] != [1, 1])
            .then_some(grid);
        for reduction in reductions() {
            let copies = match reduction.reducer.strategy {
                Strategy::Atomic => 1,
                Strategy::PerItem => self.groups * self.threads,
                _ => self.groups,
            };
            self.placement.copies.insert(reduction.partials.allocation, copies);
        }

        let mut block = Block::default();
        block.words.extend(range.size.into_iter().chain([range.count()]).chain(grid).chain([needed]));
        let setting =
            Setting { range, registers, shown, lanes, in_prologue: false, first_only: style == Style::Together };
        let calls = self.calls(&phase.stages, setting, &mut block);
        let mut reducing = Vec::new();
        for form in calls.iter().flat_map(|(Run::Repeat(forms, _) | Run::Choose(forms, _))| forms) {
            let StageCode { work, slots, .. } = &self.body.stages[*form];
            if *work == Work::Items && slots.iter().any(|slot| matches!(slot, Slot::Reduce { .. })) {
                intern(&mut reducing, *form);
            }
        }
        let registers = if part.tile.is_some() { Vec::new() } else { self.held(registers, range) };
        let code = Loop {
            style,
            strided,
            steps,
            registers,
            calls,
            reducing,
            end: self.end(&phase.stages[0]),
            rows: block.rows(),
        };
        (intern(&mut self.body.phases, code), block)
    }

    fn part(&mut self, table: &mut Block) {
        let (part, mut blocks) = (self.part, Block::default());
        for mirror in &part.mirrors {
            let from = mirror.snapshot.as_ref().map(|snapshot| self.stored_place(snapshot, None));
            let to = self.stored_place(&mirror.view, None);
            self.body.mirrors.push((mirror.view.len(), from, to));
        }
        let setting =
            Setting { range: 1.into(), registers: &[], shown: &[], lanes: 1, in_prologue: true, first_only: false };
        self.body.prologue = self.calls(&part.prologue, setting, &mut blocks);
        self.body.prologue_rows = blocks.rows();
        let mut exchanges = part.tile.iter().flat_map(|_| tile::exchanges(&part.phases, &tile::held(&part.needs)));
        let phases: Vec<_> =
            part.phases.iter().map(|phase| self.phase(phase, &exchanges.next().unwrap_or_default())).collect();
        self.body.order = sequence(&phases, &mut blocks);
        self.body.tile =
            part.tile.as_ref().map(|(tile, registers)| (tile.clone(), self.held(registers, tile.range.into())));
        for (place, mut uniform) in std::mem::take(&mut self.uniforms) {
            self.geometry.words[8 * place] = 16 * (table.rows() + self.geometry.rows() + blocks.rows());
            uniform.pad();
            blocks.append(&uniform);
        }
        table.append(&self.geometry);
        table.append(&blocks);
    }
}
