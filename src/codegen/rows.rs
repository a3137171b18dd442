//! A part that runs in rows: each workgroup's share of the items, and its areas of workgroup memory.
//!
//! A workgroup counts its own items, and its own elements of a view, in the order of their numbers. `local` is that count.

use super::{
    geometry::{coordinates, vec3},
    module::Module,
    place::Index,
    register::Transfers,
    state::State,
};
use crate::{
    plan::program::{AreaTransfer, Cut, PhaseCode, RowSplit, RowsCode, Style},
    util::put,
};

/// Finds the item or the element that a thread takes in a round.
struct Taken {
    /// Declares `local` and `number`, and with columns `column`.
    declarations: String,
    /// It may be that there is none.
    exists: String,
}

impl Module<'_> {
    fn split(&self) -> RowSplit {
        self.body.rows.as_ref().expect("only a body that runs in rows has areas").split
    }

    /// What a workgroup does before its first phase.
    pub(super) fn start_rows(&mut self, rows: &RowsCode) -> String {
        let mut text = format!("\n  {} = group.x;", self.state(State::Share));
        for &AreaTransfer { area, buffer } in &rows.loads {
            text += &self.copy_rows(buffer, area);
        }
        if rows.loads.is_empty() { text } else { text + " workgroupBarrier();" }
    }

    /// What it does after its last.
    pub(super) fn end_rows(&mut self, rows: &RowsCode) -> String {
        rows.stores.iter().map(|&AreaTransfer { area, buffer }| self.copy_rows(area, buffer)).collect()
    }

    /// Copies the bits of the workgroup's elements.
    fn copy_rows(&mut self, from: usize, to: usize) -> String {
        let count = self.fixed_shape(from).iter().product();
        let bits = self.place(from).ty.held();
        let index = Index::number("number");
        let value = self.load_element_as(&bits, from, &index);
        let at = self.address(to, &index);
        let store = self.store(self.destination(to), &bits, &at, &value);
        let Taken { declarations, exists } = self.taken_of(count);
        let rounds = self.split().share_of(count).div_ceil(self.split().threads);
        format!("\n  for (var round = 0u; round < {rounds}; round++) {{ {declarations} if ({exists}) {{ {store} }} }}")
    }

    fn fixed_shape(&self, place: usize) -> [u32; 3] {
        self.place(place).shape.expect("a body that runs in rows has its shapes in the code")
    }

    /// Of so many items or elements.
    fn taken_of(&mut self, count: u32) -> Taken {
        let split = self.split();
        let RowSplit { cut, rows, rows_per_workgroup, threads } = split;
        let own = split.share_of(count);
        let [thread, share] = [State::Thread, State::Share].map(|state| self.state(state));
        let mut declarations = format!("let local = round * {threads} + {thread}; ");
        let is_in_last_share = match cut {
            Cut::Rows => {
                put!(declarations, "let number = {share} * {own} + local;");
                format!("number < {count}")
            }
            Cut::Columns => {
                put!(declarations, "let column = {share} * {rows_per_workgroup} + local % {rows_per_workgroup}; ");
                put!(declarations, "let number = local / {rows_per_workgroup} * {rows} + column;");
                format!("column < {rows}")
            }
        };
        let mut conditions = Vec::new();
        if !own.is_multiple_of(threads) {
            conditions.push(format!("local < {own}"));
        }
        if !rows.is_multiple_of(rows_per_workgroup) {
            conditions.push(is_in_last_share);
        }
        Taken { declarations, exists: if conditions.is_empty() { "true".into() } else { conditions.join(" && ") } }
    }

    /// Where an element of the workgroup's own rows lies in its area.
    pub(super) fn distance_in_area(&mut self, place: usize, index: &Index) -> String {
        let split = self.split();
        let RowSplit { cut, rows, rows_per_workgroup, .. } = split;
        let [width, height, depth] = self.fixed_shape(place);
        let share = self.state(State::Share);
        let number = self.distance(place, index);
        let at = &index.text;
        let (line, column) = match cut {
            Cut::Rows => return format!("({number} - {share} * {})", split.share_of(width * height * depth)),
            Cut::Columns if index.is_vector && width == rows => {
                (format!("({at}.y + {height} * {at}.z)"), format!("{at}.x"))
            }
            Cut::Columns => (format!("{number} / {rows}"), format!("{number} % {rows}")),
        };
        format!("({line} * {rows_per_workgroup} + {column} - {share} * {rows_per_workgroup})")
    }

    pub(super) fn round_in_rows(&mut self, phase: &PhaseCode, Transfers { loads, stores, .. }: &Transfers) -> String {
        let Style::Rows { items, range } = phase.style else { unreachable!("the caller has checked") };
        let RowSplit { cut, rows, rows_per_workgroup, .. } = self.split();
        let Taken { declarations, exists } = self.taken_of(range.iter().product());
        let [lane, item, at] = [State::Lane, State::Item, State::At].map(|state| self.state(state));
        let [width, height, depth] = range;
        let on_line = |x: &str, line: &str| match depth {
            1 => format!("vec3u({x}, {line}, 0)"),
            _ => format!("vec3u({x}, ({line}) % {height}, ({line}) / {height})"),
        };
        // The driver cannot find these from the number, as its product may overflow.
        let found = match cut {
            Cut::Rows if items.is_multiple_of(width) => {
                on_line(&format!("local % {width}"), &format!("share * {} + local / {width}", items / width))
            }
            Cut::Columns if width == rows => on_line("column", &format!("local / {rows_per_workgroup}")),
            _ => coordinates("number", &vec3(range)),
        };
        let run = self.run_item(phase, "group");
        format!(
            "{declarations} {lane} = 0; {item} = number; {at} = {found};\n    if ({exists}) {{ {loads}{run} {stores}}}"
        )
    }
}
