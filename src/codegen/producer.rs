//! An element that is worked out where it is loaded, by running the item that would have stored it.

use super::{geometry::coordinates, module::Module, place::Index, state::State, table::field};
use crate::{
    plan::{
        program::{ProducerCode, Recomputed},
        table::phase::{HEADER_ROWS, RANGE},
    },
    util::put,
};

impl Module<'_> {
    /// The element at `index`, as its register holds it. Where `exists` does not hold, it is the first.
    pub(super) fn recomputed(&mut self, source: Recomputed, index: &Index, exists: Option<&String>) -> String {
        let Recomputed { producer, register, place, has_range_shape, .. } = source;
        let ProducerCode { calls, row } = &self.body.producers[producer];
        let ty = &self.place(place).ty;
        let own = Index { text: "i".into(), is_vector: index.is_vector };
        let [item, at, lane, _] = [State::Item, State::At, State::Lane, State::CallRow].map(|state| self.state(state));
        let find_coordinates =
            if own.is_vector && has_range_shape { "i".into() } else { coordinates(item, &field("row", RANGE)) };

        let mut body = format!("let row = {} + {}u; let group = vec3u();", self.part_row(), self.body.place_rows + row);
        // No producer has any use for them.
        self.passed_builtins.iter().for_each(|name| put!(body, " let kg_{name} = 0u;"));
        let mut restore = String::new();
        for state in [item, at, lane, State::CallRow] {
            put!(body, " let {state}_before = {state};");
            put!(restore, " {state} = {state}_before;");
        }
        put!(body, "\n  {lane} = 0; {item} = {}; {at} = {find_coordinates};", self.distance(place, &own));
        put!(body, "\n  {}\n {restore}", self.stage_calls(calls, &format!("row + {HEADER_ROWS}"), "row"));
        put!(body, " return {}[0];", self.register(register, ty, 1));

        let index_type = if index.is_vector { "vec3u" } else { "u32" };
        let rest = format!("(i: {index_type}) -> {} {{ {body} }}", self.spell(&ty.held()));
        let name = self.function("produce", rest);
        match exists {
            Some(exists) => format!("{name}(select({index_type}(), {}, {exists}))", index.text),
            None => format!("{name}({})", index.text),
        }
    }
}
