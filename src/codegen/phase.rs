//! One phase: how a workgroup finds its items, as its thread mapping says.
//!
//! Within a phase's function, `row` is its first row in the table and `header` that row's contents. `share` is the
//! number of the share that the workgroup takes in this turn, and `round` that of the thread's round within it.

use super::{
    geometry::{coordinates, coordinates_along, number, vec3},
    module::Module,
    reduce::ReductionFrame,
    register::Transfers,
    split::Seat,
    state::State,
    table::{self, field, within},
};
use crate::{
    Type,
    plan::{
        program::{Blocks, ItemsPerThread, PhaseCode, Space, Split, StageCode, Style, Work},
        table::phase::{GRID, HEADER_ROWS, ITEMS, RANGE, SHARES},
    },
    util::put,
};

impl<'a> Module<'a> {
    /// A function of the phase's row, the workgroup and the number of workgroups.
    pub(super) fn phase(&mut self, phase: &PhaseCode) -> String {
        let mut frame = ReductionFrame::default();
        for stage in self.reducing_stages(phase) {
            self.add_to_frame(stage, &mut frame);
        }
        let turns = if phase.is_strided {
            format!("for (var share = group.x; share < {}; share += groups) {{", self.share_count(phase))
        } else if self.counted_grid_of(phase).is_some() {
            format!("if ({} > 0) {{ let share = group.x;", self.share_count(phase))
        } else {
            "{ let share = group.x;".into()
        };
        let turn = self.turn(phase);
        let ReductionFrame { start, end } = frame;
        let header = table::row("row", 0);
        let passed = self.passed_parameters();
        let body = format!("let header = {header};{start}\n  {turns}{turn} }}{end}");
        self.function("phase", format!("(row: u32, group: vec3u, groups: u32{passed}) {{\n  {body}\n}}"))
    }

    fn reducing_stages(&self, phase: &PhaseCode) -> Vec<&'a StageCode> {
        let stages = phase.stages.iter().map(|stage| &self.body.stages[*stage]);
        stages.filter(|stage| stage.work == Work::Items && stage.reductions().next().is_some()).collect()
    }

    /// What a workgroup does with one share.
    fn turn(&mut self, phase: &PhaseCode) -> String {
        let ItemsPerThread { adjacent, rounds } = phase.items_per_thread;
        let transfers = if adjacent > 1 {
            self.vector_transfers(&phase.registers, phase.items_per_thread)
        } else {
            self.lane_transfers(&phase.registers, 1)
        };
        let round = match &phase.style {
            Style::Line => self.round_in_line(phase, &transfers),
            Style::Boxes { .. } => self.round_in_box(phase, &transfers),
            Style::Rows { .. } => self.round_in_rows(phase, &transfers),
            Style::Split(split) => self.round_of_ways(phase, *split, &transfers),
            Style::Blocked(blocks) => self.round_of_blocks(phase, blocks, &transfers),
            Style::Together => self.round_together(phase),
            Style::Tile(sweep) => {
                let run = self.run_item(phase, "group");
                self.sweep(sweep, &run)
            }
        };
        if rounds > 1 && transfers.loads_ahead.is_empty() {
            return format!(" for (var round = 0u; round < {rounds}; round++) {{\n    {round}\n  }}");
        }
        // Written out, so that what was loaded ahead stays in registers.
        let rounds = (0..rounds).map(|number| format!(" {{ const round = {number}u;\n    {round}\n  }}"));
        transfers.loads_ahead + &rounds.collect::<String>()
    }

    fn counted_grid_of(&mut self, phase: &PhaseCode) -> Option<String> {
        self.counted_grid(&self.body.stages[phase.stages[0]])
    }

    /// How many of the range's items run.
    fn item_count(&mut self, phase: &PhaseCode) -> String {
        phase.end.map_or_else(|| within("header", ITEMS), |end| self.length(end))
    }

    /// How many of the shares have an item that runs.
    fn share_count(&mut self, phase: &PhaseCode) -> String {
        if let Some(grid) = self.counted_grid_of(phase) {
            return format!("{grid}.x * {grid}.y * {grid}.z");
        }
        let Some(end) = phase.end.filter(|_| phase.style == Style::Line) else { return field("row", SHARES) };
        let share = self.program.workgroup_size * phase.items_per_thread.adjacent * phase.items_per_thread.rounds;
        format!("({} + {share} - 1) / {share}", self.length(end))
    }

    fn round_in_line(&mut self, phase: &PhaseCode, transfers: &Transfers) -> String {
        let ItemsPerThread { adjacent, rounds } = phase.items_per_thread;
        let count = self.item_count(phase);
        let block = self.block_number(rounds, "round");
        let items = self.adjacent_items(phase, transfers);
        format!(
            "let count = {count}; let block = {block}; let first = block * {adjacent};\n    if (first < count) {{ {items} }}"
        )
    }

    /// A thread's items from `first` on, which is inside the range.
    fn adjacent_items(&mut self, phase: &PhaseCode, Transfers { loads, stores, .. }: &Transfers) -> String {
        let lanes = phase.items_per_thread.adjacent;
        let run = self.run_item(phase, "group");
        let [lane, item] = [State::Lane, State::Item].map(|state| self.state(state));
        let find_coordinates = self.find_coordinates();
        let enter = |number| format!("{lane} = {number}; {item} = first + {number};{find_coordinates}");
        let mut text = format!("\n      {} {loads}", enter(0));
        if lanes > 1 && stores.is_empty() {
            // With nothing to store, the last few items can take turns in the first lane, and others need no checks.
            put!(text, "if (count - first >= {lanes}) {{ {run}");
            (1..lanes).for_each(|number| put!(text, "\n      {} {run}", enter(number)));
            let shift = self.shift_lanes(&phase.registers, lanes);
            put!(text, "\n      }} else {{ for (; {item} < count; {item}++) {{{find_coordinates} {run}{shift} }} }}");
            return text;
        }
        text += &run;
        // Nested, so that the driver can reuse what an earlier lane has loaded or worked out.
        (1..lanes).for_each(|number| put!(text, "\n      if (first + {number} < count) {{ {} {run}", enter(number)));
        text + &" }".repeat(lanes as usize - 1) + "\n      " + stores
    }

    fn round_in_box(&mut self, phase: &PhaseCode, Transfers { loads, stores, .. }: &Transfers) -> String {
        let Style::Boxes { size, fills_range, is_one_row, fastest_axis } = phase.style else {
            unreachable!("the caller has checked")
        };
        let range = within("header", RANGE);
        let [thread, lane, item, at] =
            [State::Thread, State::Lane, State::Item, State::At].map(|state| self.state(state));
        let grid = self.counted_grid_of(phase).unwrap_or_else(|| field("row", GRID));
        let share = if is_one_row { "vec3u(share, 0, 0)".into() } else { self.share_coordinates(&grid) };
        let is_item = match fills_range {
            true => "true".into(),
            false => format!("all({at} < {range}) && {item} < {}", self.item_count(phase)),
        };
        let mut text = if phase.is_strided { self.clear_workgroup_memory(phase) } else { String::new() };
        put!(text, "let corner = {share} * vec3u(1, {}, 1) + vec3u(0, round, 0); ", phase.items_per_thread.rounds);
        put!(text, "{lane} = 0; {at} = corner * {} + {}; ", vec3(size), coordinates_along(thread, size, fastest_axis));
        put!(text, "{item} = {};\n    ", number(at, &range));
        text + &format!("if ({is_item}) {{ {loads}{} {stores}}}", self.run_item(phase, "corner"))
    }

    fn round_together(&mut self, phase: &PhaseCode) -> String {
        let [item, at] = [State::Item, State::At].map(|state| self.state(state));
        let coordinates = coordinates("share", &within("header", RANGE));
        let way = format!("{} = {};", self.state(State::Way), self.state(State::Thread));
        format!("{way} {item} = share; {at} = {coordinates}; {}", self.run_item(phase, "group"))
    }

    fn round_of_ways(
        &mut self,
        phase: &PhaseCode,
        split: Split,
        Transfers { loads, stores, .. }: &Transfers,
    ) -> String {
        let [way, item] = [State::Way, State::Item].map(|state| self.state(state));
        let Seat { item: within_share, way: own_way } = self.seat(split);
        let run = self.run_item(phase, "group");
        let mut text =
            format!("{item} = share * {} + {within_share};{} ", split.items_per_workgroup(), self.find_coordinates());
        put!(text, "{way} = select({}u, {own_way}, {item} < {});", split.ways, self.item_count(phase));
        text + &format!("\n    if ({way} == 0) {{ {loads}}} {run} if ({way} == 0) {{ {stores}}}")
    }

    fn round_of_blocks(
        &mut self,
        phase: &PhaseCode,
        blocks: &Blocks,
        Transfers { loads, stores, .. }: &Transfers,
    ) -> String {
        let [member, item, at] = [State::Member, State::Item, State::At].map(|state| self.state(state));
        let nest = self.block_nest(&self.body.stages[phase.stages[0]], blocks);
        let record = format!("row + {HEADER_ROWS}, {}", table::row("row", HEADER_ROWS));
        let share = self.share_coordinates(&field("row", GRID));
        let enter = format!("{member} = lane; {at} = item; {item} = {};", number("item", "range"));
        let rest = format!("{enter} {loads}{} {stores}", self.run_item(phase, "group"));
        let mut text =
            format!("let range = {}; let corner = {share} * {};", within("header", RANGE), vec3(blocks.size()));
        put!(text, "\n    {nest}({record}, row, group, corner);\n    ");
        text + &self.for_each_block_item(blocks, &rest)
    }

    /// Sets the item's coordinates from its number, if any code so far looks at them. The divisions take long to
    /// compile, even where they are then dropped.
    fn find_coordinates(&self) -> String {
        if !self.states.contains(&State::At) {
            return String::new();
        }
        format!(" {} = {};", State::At, coordinates(State::Item, &within("header", RANGE)))
    }

    /// A call that runs the phase's stages for the current item. `workgroup` is where a kernel sees its workgroup.
    pub(super) fn run_item(&mut self, phase: &PhaseCode, workgroup: &str) -> String {
        let calls = self.stage_calls(&phase.calls, &format!("row + {HEADER_ROWS}"), "row");
        let name = self.function("item", format!("(row: u32, group: vec3u{}) {calls}", self.passed_parameters()));
        format!("{name}(row, {workgroup}{});", self.passed_arguments())
    }

    /// Workgroup memory starts at zero only for a workgroup's first turn.
    fn clear_workgroup_memory(&mut self, phase: &PhaseCode) -> String {
        let mut text = String::new();
        for place in self.body.places.iter().filter(|place| matches!(place.space, Space::Local { .. })) {
            text += &self.clear(place.space);
        }
        let stages = phase.stages.iter().map(|stage| &self.body.stages[*stage]);
        for stage in stages.filter(|stage| stage.work == Work::Items).collect::<Vec<_>>() {
            for (name, ty) in self.workgroup_variables(stage) {
                text += &self.zero_together(&name, &ty);
            }
        }
        if text.is_empty() {
            return text;
        }
        format!("if (share != group.x) {{ workgroupBarrier(); {text}workgroupBarrier(); }} ")
    }

    /// The threads share out the elements of an array.
    fn zero_together(&mut self, variable: &str, ty: &Type) -> String {
        let thread = self.state(State::Thread);
        let Type::Array(element, length) = ty else {
            return format!("if ({thread} == 0) {{ {} }} ", zero(variable, ty, 0));
        };
        let each = zero(&format!("{variable}[k]"), element, 0);
        format!("for (var k = {thread}; k < {length}; k += {}) {{ {each} }} ", self.program.workgroup_size)
    }
}

/// Sets a variable to zero. `depth` counts the loops around it.
fn zero(variable: &str, ty: &Type, depth: u32) -> String {
    match ty {
        Type::Atomic(_) => format!("atomicStore(&{variable}, 0);"),
        Type::Array(element, length) => {
            let each = zero(&format!("{variable}[k{depth}]"), element, depth + 1);
            format!("for (var k{depth} = 0u; k{depth} < {length}; k{depth}++) {{ {each} }}")
        }
        Type::Struct(structure) => {
            let members = structure.members.iter();
            members.map(|member| zero(&format!("{variable}.{}", member.name), &member.ty, depth)).collect()
        }
        _ => format!("{variable} = {}();", ty.wgsl()),
    }
}
