//! One stage: a function that reads its values from the table, and calls its kernel.

use super::{
    geometry::{coordinates, narrowed, number, vec3},
    memory::{
        address::Address,
        codec::{decode, is_bulky, shifted},
    },
    module::Module,
    place::Index,
    sequence::Callee,
    state::State,
    table::{self, field},
};
use crate::{
    Type,
    kernel::Role,
    plan::{
        program::{ItemIndex, LoopSchedule, Sequence, Slot, Space, StageCode, TileCode, Work},
        table::{
            ROW_BYTES,
            phase::{GRID, ITEMS, RANGE},
        },
    },
    util::put,
};

/// What a call of a kernel takes.
pub struct Arguments {
    /// Statements that must come first.
    pub setup: String,
    /// One for each parameter that is not memory.
    pub values: Vec<String>,
}

impl Module<'_> {
    /// Calls stages whose records start at `first_row`, for the phase whose record starts at `phase_row`.
    pub(super) fn stage_calls(&mut self, calls: &Sequence, first_row: &str, phase_row: &str) -> String {
        self.sequence(calls, first_row, &mut |module, stage| {
            let stage = &module.body.stages[stage];
            let name = module.stage(stage);
            Callee {
                call: format!("{name}(next, first, {phase_row}, group{});", module.passed_arguments()),
                rows: stage.rows,
            }
        })
    }

    /// A function of the call's row and that row's contents, the phase's row and the workgroup.
    fn stage(&mut self, stage: &StageCode) -> String {
        let body = if stage.work == Work::Items { self.run_kernel(stage) } else { self.finish_reduction(stage) };
        let passed = self.passed_parameters();
        self.function("stage", format!("(row: u32, first: vec4u, phase: u32, group: vec3u{passed}) {{ {body} }}"))
    }

    /// For the current item.
    pub(super) fn arguments(&mut self, stage: &StageCode) -> Arguments {
        let mut body = String::new();
        let mut values = Vec::new();
        for (position, slot) in stage.slots.iter().enumerate() {
            let ty = &stage.instance.uses[position].ty;
            let role = stage.instance.parameters[position].role;
            match *slot {
                Slot::Value(word) => values.push(self.table_value(ty, word)),
                Slot::Size(size) => values.push(narrowed(&vec3(size), ty)),
                Slot::Loaded(place) => values.push(self.load_element_as(ty, place, &Index::first())),
                Slot::Memory { place, .. } if matches!(self.place(place).space, Space::Call { .. }) => {
                    put!(body, "{} = row; ", self.state(State::CallRow))
                }
                Slot::Constant { word, .. } => {
                    put!(body, "{} = {}; ", self.constant(stage, position), self.table_value(ty, word))
                }
                _ if !role.is_memory() => values.push(self.launch_value(stage, role, ty)),
                _ => {}
            }
        }
        Arguments { setup: body, values }
    }

    fn run_kernel(&mut self, stage: &StageCode) -> String {
        let Arguments { setup, mut values } = self.arguments(stage);
        match stage.loops {
            LoopSchedule::Whole => {
                values.extend(stage.schedule.predicates.then(|| self.state(State::Inside).to_string()))
            }
            LoopSchedule::Split(_) => values.push(self.state(State::Way).to_string()),
            LoopSchedule::Blocked(blocks) => {
                values.push(format!("{}[{}]", self.block_results(stage, &blocks), self.state(State::Member)))
            }
        }
        let body = format!("{setup}{}({});", self.kernel_entry(stage), values.join(", "));

        let is_in_tile = self.body.tile.is_some() && stage.index.is_some();
        match (is_in_tile, stage.schedule.predicates) {
            (false, _) => self.in_first_thread_if_asked(stage, body),
            (true, true) => body,
            (true, false) => format!("if ({}) {{ {body} }}", self.state(State::Inside)),
        }
    }

    /// A value that starts at this word of the call.
    fn table_value(&mut self, ty: &Type, word: u32) -> String {
        self.spell(ty);
        if is_bulky(ty) {
            let at = Address::new("0u").plus("row", ROW_BYTES).plus(&format!("{word}u"), 4);
            return self.load(Space::Table, ty, 4, &at);
        }
        decode(ty, 4 * word, &|offset| {
            let row = if offset < ROW_BYTES { "first".into() } else { table::row("row", offset / ROW_BYTES) };
            shifted(format!("{row}[{}]", offset % ROW_BYTES / 4), offset)
        })
    }

    /// What the runtime passes for a parameter that describes the launch.
    fn launch_value(&mut self, stage: &StageCode, role: Role, ty: &Type) -> String {
        let workgroup_size = vec3(stage.workgroup.unwrap_or([1; 3]));
        let workgroups = self.counted_grid(stage).unwrap_or_else(|| field("phase", GRID));
        let vector = match role {
            Role::Index | Role::Builtin("global_invocation_id") => match stage.index {
                None => "vec3u()".into(),
                Some(ItemIndex::Number) => format!("vec3u({}, 0, 0)", self.state(State::Item)),
                Some(ItemIndex::Coordinates) => self.state(State::At).to_string(),
            },
            Role::Range => self.range(stage),
            Role::Builtin("local_invocation_index") => return self.state(State::Thread).to_string(),
            Role::Builtin("local_invocation_id") => coordinates(self.state(State::Thread), &workgroup_size),
            Role::Builtin("workgroup_id") => "group".into(),
            Role::Builtin("num_workgroups") => workgroups,
            Role::Builtin("workgroup_index") => return number("group", &workgroups),
            Role::Builtin("global_invocation_index") => {
                return number(self.state(State::At), &format!("({workgroups} * {workgroup_size})"));
            }
            Role::Builtin(name) => return self.subgroup_builtin(name),
            _ => workgroup_size,
        };
        narrowed(&vector, ty)
    }

    fn range(&mut self, stage: &StageCode) -> String {
        match (stage.index, stage.end, &self.body.tile) {
            (None, ..) => "vec3u(1)".into(),
            (_, Some(end), _) => self.shape(end),
            (Some(ItemIndex::Number), _, Some(TileCode { tile, .. })) => vec3([tile.range.iter().product(), 1, 1]),
            (Some(ItemIndex::Coordinates), _, Some(TileCode { tile, .. })) => vec3(tile.range),
            (Some(ItemIndex::Number), ..) => format!("vec3u({}, 1, 1)", field("phase", ITEMS)),
            (Some(ItemIndex::Coordinates), ..) => field("phase", RANGE),
        }
    }
}
