//! A part that runs in rows: each workgroup's share of the items, and its areas of workgroup memory.

use super::{
    geometry::{coordinates, vec3},
    module::Module,
    place::Index,
    register::Transfers,
    state::State,
};
use crate::{
    plan::program::{AreaTransfer, PhaseCode, RowsCode, Space, Style},
    util::put,
};

impl Module<'_> {
    /// What a workgroup does before its first phase.
    pub(super) fn start_rows(&mut self, rows: &RowsCode) -> String {
        let mut text = format!("\n  {} = group.x;", self.state(State::Share));
        for &AreaTransfer { area, buffer } in &rows.loads {
            text += &self.copy_rows(area, buffer, area);
        }
        if rows.loads.is_empty() { text } else { text + " workgroupBarrier();" }
    }

    /// What it does after its last.
    pub(super) fn end_rows(&mut self, rows: &RowsCode) -> String {
        rows.stores.iter().map(|&AreaTransfer { area, buffer }| self.copy_rows(area, area, buffer)).collect()
    }

    /// Copies the bits of the workgroup's elements. `area` is one of the two places.
    fn copy_rows(&mut self, area: usize, from: usize, to: usize) -> String {
        let elements = self.area_length(area);
        let bits = self.place(area).ty.held();
        let index = Index::number("element");
        let value = self.load_element_as(&bits, from, &index);
        let at = self.address(to, &index);
        let store = self.store(self.destination(to), &bits, &at, &value);
        let [thread, share] = [State::Thread, State::Share].map(|state| self.state(state));
        let threads = self.program.workgroup_size;
        format!(
            "\n  for (var round = 0u; round < {}; round++) {{ let local = round * {threads} + {thread}; \
             let element = {share} * {elements} + local; if (local < {elements} && element < {}) {{ {store} }} }}",
            elements.div_ceil(threads),
            self.length(area)
        )
    }

    /// The elements of a place that one workgroup holds.
    fn area_length(&self, place: usize) -> u32 {
        let place = self.place(place);
        let Space::Area { bytes, .. } = place.space else { unreachable!("the caller has checked") };
        bytes / place.ty.stride()
    }

    /// From an element's distance within a place in an area, that within the workgroup's rows.
    pub(super) fn distance_in_area(&mut self, place: usize, distance: &str) -> String {
        format!("({distance} - {} * {})", self.state(State::Share), self.area_length(place))
    }

    pub(super) fn round_in_rows(&mut self, phase: &PhaseCode, Transfers { loads, stores, .. }: &Transfers) -> String {
        let Style::Rows { items, range } = phase.style else { unreachable!("the caller has checked") };
        let threads = self.program.workgroup_size;
        let count: u32 = range.iter().product();
        let [thread, lane, item, at] =
            [State::Thread, State::Lane, State::Item, State::At].map(|state| self.state(state));
        let mut text =
            format!("let local = round * {threads} + {thread}; {lane} = 0; {item} = share * {items} + local; ");
        // The driver cannot see that a workgroup's lines start at x = 0, as a product may overflow.
        let [width, height, depth] = range;
        if items.is_multiple_of(width) {
            put!(text, "let line = share * {} + local / {width}; ", items / width);
            let rest = if depth == 1 { "line, 0".into() } else { format!("line % {height}, line / {height}") };
            put!(text, "{at} = vec3u(local % {width}, {rest});");
        } else {
            put!(text, "{at} = {};", coordinates(item, &vec3(range)));
        }
        let mut conditions = Vec::new();
        if !items.is_multiple_of(threads) {
            conditions.push(format!("local < {items}"));
        }
        if !count.is_multiple_of(items) {
            conditions.push(format!("{item} < {count}"));
        }
        let is_item = if conditions.is_empty() { "true".into() } else { conditions.join(" && ") };
        text + &format!("\n    if ({is_item}) {{ {loads}{} {stores}}}", self.run_item(phase, "group"))
    }
}
