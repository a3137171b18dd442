//! Splits one dispatch into its program, its table and its bindings.

use super::{
    part::{self, Copies, mapping_of},
    placement::{BufferId, Placement},
    places::{Bound, Places},
    program::{GateCode, Grid, Program, UniformBinding},
    table::{MAX_UNIFORM_BYTES, ROW_BYTES, Rows, directory, header},
};
use crate::{
    Result,
    error::ensure,
    kernel::Role,
    layout::View,
    plan::{
        form::{part::Part, stage::Stage},
        passes::context::Context,
    },
    resource::Life,
    task::{Access, CountedGroups, Gate, Storage},
    util::intern,
};

/// Every device allows this many workgroups along an axis.
const MAX_WORKGROUPS: u32 = 65_535;
/// A gate's value goes in the code if it is less than this. So `when` and `loop` have theirs there.
const GATE_VALUES_IN_CODE: u32 = 4;

pub struct Emitted {
    pub program: Program,
    pub table: Rows,
    pub bindings: Vec<BufferId>,
    pub textures: Vec<u32>,
    pub workgroups: [u32; 3],
    pub indirect: Option<(BufferId, View)>,
}

pub fn emit(context: &Context, parts: &[Part], placement: &mut Placement, copies: &mut Copies) -> Result<Emitted> {
    let count = parts.len() as u32;
    let mut emitter =
        DispatchEmitter { context, placement, table: Rows::zeros(directory::row(count)), bound: Bound::default() };
    let mut bodies = Vec::new();
    let mut total_workgroups = 0;
    for (part, entry) in parts.iter().zip((0..).map(directory::row)) {
        let DispatchEmitter { placement, table, bound, .. } = &mut emitter;
        let workgroups = mapping_of(part.first_phase()).workgroups;
        table.set(directory::FIRST_WORKGROUP.at(entry), &[total_workgroups]);
        table.set(directory::WORKGROUPS.at(entry), &[workgroups]);
        table.set(directory::FIRST_ROW.at(entry), &[table.len()]);
        let places = Places::new(part, &context.allocations, placement, bound);
        let body = part::emit(part, places, copies, context.model, table);
        table.set(directory::BODY.at(entry), &[intern(&mut bodies, body) as u32]);
        total_workgroups += workgroups;
    }
    let gate = parts[0].gate.as_ref().map(|gate| emitter.gate(gate));
    let uniform = emitter.check_limits(&parts[0])?;

    let indirect = emitter.indirect(&parts[0]);
    let (grid, workgroups) = if indirect.is_some() { (Grid::Shaped, [0; 3]) } else { grid(parts, total_workgroups) };
    let DispatchEmitter { table, bound: Bound { buffers: bindings, textures }, .. } = emitter;
    let unit = |buffer: &BufferId| match buffer {
        BufferId::Given(allocation) => context.allocations[*allocation].unit,
        BufferId::Scratch(_) => Storage::WIDEST_UNIT,
    };
    let program = Program {
        workgroup_size: parts[0].workgroup_size,
        rows: table.len(),
        parts: count,
        bodies,
        gate,
        units: bindings.iter().map(unit).collect(),
        textures: textures.iter().map(|texture| texture.binding).collect(),
        uniform,
        grid,
    };
    let textures = textures.iter().map(|texture| texture.number).collect();
    Ok(Emitted { program, table, bindings, textures, workgroups, indirect })
}

struct DispatchEmitter<'a> {
    context: &'a Context<'a>,
    placement: &'a mut Placement,
    table: Rows,
    bound: Bound,
}

impl DispatchEmitter<'_> {
    /// The three words that count the part's workgroups, unless those take turns.
    fn indirect(&mut self, part: &Part) -> Option<(BufferId, View)> {
        let phase = part.first_phase();
        let task = &phase.stages()[0].task;
        let is_indirect = task.counted_groups == Some(CountedGroups::InGrid) && !mapping_of(phase).is_strided;
        let end = task.end.as_ref().filter(|_| is_indirect)?;
        Some(self.placement.locate(&end.count, &self.context.allocations))
    }

    fn gate(&mut self, Gate { flag, test }: &Gate) -> GateCode {
        let (buffer, flag) = self.placement.locate(flag, &self.context.allocations);
        self.table.set(header::GATE_OFFSET, &[flag.offset]);
        self.table.set(header::GATE_VALUE, &[test.value]);
        GateCode {
            binding: intern(&mut self.bound.buffers, buffer) as u32,
            is_at_start: flag.offset == 0,
            value: Some(test.value).filter(|value| *value < GATE_VALUES_IN_CODE),
            differs: test.differs,
        }
    }

    /// No pass goes past a limit, so only one kernel alone can. Gives the binding that must be a uniform to keep to them.
    fn check_limits(&mut self, part: &Part) -> Result<Option<UniformBinding>> {
        let stage = &part.first_phase().stages()[0];
        let name = stage.task.instance.name();
        let limit = self.context.limits.buffers_per_kernel as usize;
        let uniform = if self.bound.buffers.len() > limit { self.gathered_uniforms(stage) } else { None };
        let count = self.bound.buffers.len() - usize::from(uniform.is_some());
        ensure!(
            count <= limit,
            Limit,
            "kernel '{name}' needs {count} buffers with its flag and partial results, and this device's limit is {limit}"
        );
        ensure!(
            self.table.len() <= MAX_UNIFORM_BYTES / ROW_BYTES,
            Limit,
            "the values of kernel '{name}' take more than 64 KiB; pass large ones as buffers"
        );
        Ok(uniform)
    }

    /// The scratch into which `ops/` has copied the stage's uniforms, if it has. Nothing else lies in that.
    fn gathered_uniforms(&mut self, stage: &Stage) -> Option<UniformBinding> {
        let allocations = &self.context.allocations;
        let is_gathered = |access: &&Access| {
            access.operand.is_some_and(|operand| stage.task.instance.parameters[operand].role == Role::Uniform)
                && allocations[access.view.allocation].life == Life::Scratch
        };
        let view = &stage.accesses.iter().find(is_gathered)?.view;
        let bytes = allocations[view.allocation].bytes.next_multiple_of(ROW_BYTES);
        let (buffer, _) = self.placement.locate(view, allocations);
        let binding = self.bound.buffers.iter().position(|bound| *bound == buffer)? as u32;
        (bytes <= MAX_UNIFORM_BYTES).then_some(UniformBinding { binding, bytes })
    }
}

/// How the workgroups are laid out, and their number along each axis.
fn grid(parts: &[Part], workgroups: u32) -> (Grid, [u32; 3]) {
    let rows = workgroups.div_ceil(MAX_WORKGROUPS);
    match parts {
        [part] if has_shaped_grid(part) => (Grid::Shaped, mapping_of(part.first_phase()).grid),
        [_] if rows == 1 => (Grid::Line, [workgroups, 1, 1]),
        _ => (Grid::Rows, [workgroups.div_ceil(rows), rows, 1]),
    }
}

/// Whether a workgroup's own coordinates can be those of its share, which saves divisions.
fn has_shaped_grid(part: &Part) -> bool {
    let mapping = mapping_of(part.first_phase());
    !mapping.is_strided
        && !part.is_serial()
        && part.prologue().is_empty()
        && mapping.grid[1..] != [1, 1]
        && mapping.grid.iter().all(|shares| (1..=MAX_WORKGROUPS).contains(shares))
}
