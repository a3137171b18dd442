//! One phase: how a group finds its items, and what it loads and stores around their stages.

use std::fmt::Display;

use super::{
    Module, coordinates,
    memory::{Address, Destination},
    number,
    place::own,
    vec3,
};
use crate::{
    Type,
    plan::program::{Grid, ItemIndex, PhaseCode, RegisterCode, Space, Style, Work},
    plan::table::phase::HEADER_ROWS,
    util::{commas, put},
};

impl Module<'_> {
    /// The load and the store of a register's current lane.
    pub(super) fn transfer(&mut self, number: usize, held: &RegisterCode, lanes: u32) -> (String, String) {
        let (lane, index) =
            (self.register(number, &held.ty, lanes) + "[kg_lane]", own(held.found_by == ItemIndex::Coordinates));
        let ty = held.ty.held();
        let load = held.load.map(|place| {
            let value = self.load_element_as(&ty, place, index, held.found_by == ItemIndex::Coordinates);
            format!("{lane} = {value}; ")
        });
        let store = held.store.map(|place| {
            let at = self.address(place, index, held.found_by == ItemIndex::Coordinates);
            self.store(self.destination(place), &ty, &at, &lane) + " "
        });
        (load.unwrap_or_default(), store.unwrap_or_default())
    }

    /// The block of items that a thread takes in a step of turn `g`.
    fn block_number(&self, steps: u32, step: &dyn Display) -> String {
        format!("((g * {steps} + {step}) * {} + kg_thread)", self.program.workgroup_size)
    }

    /// As `transfer`, for all lanes as one vector from item `first`. With several steps, their loads go in `ahead`.
    fn block_transfer(
        &mut self,
        number: usize,
        held: &RegisterCode,
        lanes: u32,
        steps: u32,
        ahead: &mut String,
    ) -> (String, String) {
        let (register, block) = (self.register(number, &held.ty, lanes), held.ty.held().array(lanes));
        let (mut load, mut store, bytes) = (String::new(), String::new(), block.size());
        if let Some(place) = held.load.or(held.store) {
            let within_range = |step| format!("min({}, (range.w - 1) / {lanes})", self.block_number(steps, &step));
            let blocks: Vec<String> = (0..steps).map(within_range).collect();
            let mut load_block = |index: &str| {
                let at = Address::new(&self.offset(place)).plus(index, bytes);
                self.load(self.place(place).space, &block, bytes, &at)
            };
            let value = if steps > 1 {
                let each = &mut |step: usize| load_block(&blocks[step]);
                put!(*ahead, " let ahead{number} = array({});", commas(steps as usize, each));
                format!("ahead{number}[step]")
            } else {
                load_block("block")
            };
            // The last block may have lanes that no item overwrites.
            let needed = if held.load.is_some() { "true".into() } else { format!("count - first < {lanes}") };
            put!(load, "if ({needed}) {{ {register} = {value}; }} ");
        }
        if let Some(place) = held.store {
            let at = Address::new(&self.offset(place)).plus("block", bytes);
            let to = Destination { align: bytes, bytes, ..self.destination(place) };
            put!(store, "{} ", self.store(to, &block, &at, &register));
        }
        (load, store)
    }

    /// A call that runs the phase's stages for the current item.
    pub(super) fn item(&mut self, phase: &PhaseCode, group: &str) -> String {
        let calls = self.calls(&phase.calls, &format!("row + {HEADER_ROWS}"), "row", "group");
        let rest = format!("(row: u32, group: vec3u{}) {calls}", self.passed(": u32"));
        format!("{}(row, {group}{});", self.function("item", rest), self.passed(""))
    }

    fn reducing_stages(&self, phase: &PhaseCode) -> Vec<usize> {
        let reduces = |stage: &usize| {
            self.body.stages[*stage].work == Work::Items && self.body.stages[*stage].reductions().next().is_some()
        };
        phase.stages.iter().copied().filter(reduces).collect()
    }

    /// Workgroup memory starts at zero only for a group's first turn.
    fn clear_workgroup_memory(&mut self, phase: &PhaseCode) -> String {
        let (threads, mut text) = (self.program.workgroup_size, String::new());
        for place in &self.body.places {
            if let Space::Local { bytes, .. } = place.space {
                let (name, demand) = self.open(place.space, 16, false, true);
                let clear = if demand.atomic {
                    format!("atomicStore(&{name}[k], 0);")
                } else {
                    format!("{name}[k] = {}();", Type::of_width(crate::Scalar::U32, demand.unit / 4))
                };
                put!(
                    text,
                    "for (var k = kg_thread; k < {}; k += {threads}) {{ {clear} }} ",
                    bytes.div_ceil(demand.unit)
                );
            }
        }
        for form in &self.reducing_stages(phase) {
            for (name, ty) in self.workgroup_variables(&self.body.stages[*form]) {
                put!(text, "if (kg_thread == 0) {{ {} }} ", self.clear(&name, &ty, 0));
            }
        }
        if text.is_empty() {
            text
        } else {
            format!("if (g != group.x) {{ workgroupBarrier(); {text}workgroupBarrier(); }} ")
        }
    }

    fn clear(&mut self, place: &str, ty: &Type, depth: u32) -> String {
        match ty {
            Type::Atomic(_) => format!("atomicStore(&{place}, 0);"),
            Type::Array(element, length) => {
                format!(
                    "for (var k{depth} = 0u; k{depth} < {length}; k{depth}++) {{ {} }}",
                    self.clear(&format!("{place}[k{depth}]"), element, depth + 1)
                )
            }
            Type::Struct(structure) => {
                structure.members.iter().map(|m| self.clear(&format!("{place}.{}", m.name), &m.ty, depth)).collect()
            }
            _ => format!("{place} = {}();", ty.wgsl()),
        }
    }

    /// The coordinates of turn `g` in the phase's grid of groups.
    pub(super) fn group_coordinates(&self, grid: &str) -> String {
        if self.program.grid == Grid::Shaped { "group".into() } else { coordinates("g", grid) }
    }

    /// A thread's items, from `first` on, which is inside the range.
    fn items_in_line(&mut self, phase: &PhaseCode, lanes: u32, loads: &str, stores: &str) -> String {
        let item = self.item(phase, "group");
        // The divisions take long to compile, even where they are then dropped.
        let has_coordinates = [&self.text, loads, stores].iter().any(|text| text.contains("kg_at"));
        let at = if has_coordinates { format!(" kg_at = {};", coordinates("kg_item", "range")) } else { String::new() };
        let enter = |lane| format!("kg_lane = {lane}; kg_item = first + {lane};{at}");
        let mut text = format!("\n      {} {loads}", enter(0));
        if lanes > 1 && stores.is_empty() {
            // With nothing to store, the last few items can take turns in the first lane, and others need no checks.
            put!(text, "if (count - first >= {lanes}) {{ {item}");
            (1..lanes).for_each(|lane| put!(text, "\n      {} {item}", enter(lane)));
            put!(text, "\n      }} else {{ for (; kg_item < count; kg_item++) {{{at} {item}");
            for (number, held) in phase.registers.iter().enumerate() {
                let register = self.register(number, &held.ty, lanes);
                (1..lanes).for_each(|lane| put!(text, " {register}[{}] = {register}[{lane}];", lane - 1));
            }
            return text + " } }";
        }
        text += &item;
        // Nested, so that the driver can reuse what an earlier lane has loaded or worked out.
        (1..lanes).for_each(|lane| put!(text, "\n      if (first + {lane} < count) {{ {} {item}", enter(lane)));
        text + &" }".repeat(lanes as usize - 1) + "\n      " + stores
    }

    /// What one group does in each step of turn `g`. What it does before them goes in `ahead`.
    fn turn(&mut self, phase: &PhaseCode, ahead: &mut String) -> String {
        let lanes = phase.items_per_thread.adjacent;
        let (mut loads, mut stores) = (String::new(), String::new());
        for (number, held) in phase.registers.iter().enumerate() {
            let (load, store) = if lanes > 1 {
                self.block_transfer(number, held, lanes, phase.items_per_thread.rounds, ahead)
            } else {
                self.transfer(number, held, 1)
            };
            loads += &load;
            stores += &store;
        }
        let count = phase.end.map_or("range.w".into(), |end| self.length(end));
        match &phase.style {
            Style::Line => {
                let block = self.block_number(phase.items_per_thread.rounds, &"step");
                format!(
                    "let count = {count}; let block = {block}; let first = block * {lanes};\n    if (first < count) {{ {} }}",
                    self.items_in_line(phase, lanes, &loads, &stores)
                )
            }
            Style::Boxes { size, fills_range: whole, is_one_row: in_line } => {
                let clear = if phase.is_strided { self.clear_workgroup_memory(phase) } else { String::new() };
                let corner =
                    if *in_line { "vec3u(g, 0, 0)".into() } else { self.group_coordinates("kg_table[row + 1]") };
                let (size, steps, item) = (vec3(*size), phase.items_per_thread.rounds, self.item(phase, "corner"));
                let inside =
                    if *whole { "true".into() } else { format!("all(kg_at < range.xyz) && kg_item < {count}") };
                format!(
                    "{clear}let corner = {corner} * vec3u(1, {steps}, 1) + vec3u(0, step, 0); kg_lane = 0; kg_at = corner * {size} + {}; kg_item = {};\n    if ({inside}) {{ {loads}{item} {stores}}}",
                    coordinates("kg_thread", &size),
                    number("kg_at", "range"),
                )
            }
            Style::Together => {
                format!("kg_item = g; kg_at = {}; {}", coordinates("g", "range"), self.item(phase, "group"))
            }
            Style::Tile { exchanges: shown } => self.sweep(phase, shown),
        }
    }

    /// A function of the phase's row, the group and the number of groups.
    pub(super) fn phase(&mut self, phase: &PhaseCode) -> String {
        let (mut before, mut after) = (String::new(), String::new());
        for form in &self.reducing_stages(phase) {
            self.reduction_frame(&self.body.stages[*form], &mut before, &mut after);
        }
        let turns = if phase.is_strided {
            "for (var g = group.x; g < kg_table[row + 1].w; g += groups) {"
        } else {
            "{ let g = group.x;"
        };
        let mut steps = String::new();
        let (turn, passed) = (self.turn(phase, &mut steps), self.passed(": u32"));
        if phase.items_per_thread.rounds > 1 && steps.is_empty() {
            put!(steps, " for (var step = 0u; step < {}; step++) {{\n    {turn}\n  }}", phase.items_per_thread.rounds);
        } else {
            // Written out, so that what was loaded ahead stays in registers.
            (0..phase.items_per_thread.rounds)
                .for_each(|step| put!(steps, " {{ const step = {step}u;\n    {turn}\n  }}"));
        }
        let rest = format!(
            "(row: u32, group: vec3u, groups: u32{passed}) {{\n  let range = kg_table[row];{before}\n  {turns}{steps} }}{after}\n}}"
        );
        self.function("phase", rest)
    }
}
