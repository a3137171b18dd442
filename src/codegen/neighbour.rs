//! In a tile, the value of a register at another cell.
//!
//! A tap at a constant offset needs no index: its value is in one of the thread's own lanes, or at a constant distance
//! in workgroup memory. Along an axis where the offset varies, it is worked out from the kernel's index.

use super::{
    geometry::{coordinates, vec3},
    module::Module,
    place::Index,
    state::State,
};
use crate::{
    Type,
    kernel::{Edge, Tap},
    plan::program::{Exchange, TileCode},
    util::put,
};

/// For each axis the offset from the current cell, or none where the variable `d{axis}` has it.
type Offsets = [Option<i32>; 3];

impl Module<'_> {
    /// Whether the index names an element, unless it is sure to, or the cells outside the range are sure to hold zero.
    pub(super) fn neighbour_exists(&self, tap: &Tap, index: &Index) -> Option<String> {
        let tile = &self.tile().tile;
        match (tile.edge, index.is_vector) {
            _ if tap.stays_inside => None,
            (Edge::Wrapped | Edge::Helical, true) => Some(tile.below(&index.text, tile.range)),
            (Edge::Wrapped, false) => Some(format!("{} < {}", index.text, tile.items())),
            (Edge::Open, _) | (Edge::Helical, false) => None,
        }
    }

    pub(super) fn neighbour(&mut self, exchange: Exchange, tap: &Tap, index: &Index) -> String {
        let value = self.value_of_tap(exchange, tap, [0, 1, 2].map(|axis| tap.offset(axis)));
        if tap.is_constant() {
            return value;
        }
        let offsets = self.varying_offsets(tap, index.is_vector);
        let index_type = if index.is_vector { "vec3u" } else { "u32" };
        let ty = self.spell(&self.held_type(exchange));
        let rest = format!("(i: {index_type}) -> {ty} {{ {offsets} return {value}; }}");
        format!("{}({})", self.function("neighbour", rest), index.text)
    }

    fn held_type(&self, exchange: Exchange) -> Type {
        self.tile().registers[exchange.register].ty.held()
    }

    /// No variable can pick a lane, so where lanes may have the value, this has a case for each offset.
    fn value_of_tap(&mut self, exchange: Exchange, tap: &Tap, offsets: Offsets) -> String {
        let tile = &self.tile().tile;
        let axis = if tile.stream.is_some() && offsets[2].is_none() {
            2
        } else if offsets[tile.axis].is_none() && tap.is_one_of_two(tile.axis) && self.is_along_strip(exchange, offsets)
        {
            tile.axis
        } else {
            return self.value_at(exchange, offsets);
        };
        let case = |module: &mut Self, offset| {
            let mut offsets = offsets;
            offsets[axis] = Some(offset);
            module.value_of_tap(exchange, tap, offsets)
        };
        let mut value = case(self, tap.least[axis]);
        for offset in tap.least[axis] + 1..=tap.most[axis] {
            let chosen = case(self, offset);
            value = self.choose(exchange, &value, &chosen, &format!("d{axis} == {offset}"));
        }
        value
    }

    fn is_along_strip(&self, exchange: Exchange, offsets: Offsets) -> bool {
        !exchange.is_in_place && offsets[..self.tile().tile.axis].iter().all(|offset| *offset == Some(0))
    }

    /// In a stream, the offset along z is a constant here.
    fn value_at(&mut self, exchange: Exchange, offsets: Offsets) -> String {
        let TileCode { tile, registers } = self.tile();
        let [lane, first_cell] = [State::Lane, State::Cell].map(|state| self.state(state));
        let register = self.register(exchange.register, &registers[exchange.register].ty, tile.lanes());
        let strip = tile.items_per_thread as i32;
        let planes = if tile.stream.is_some() { offsets[2].unwrap_or(0) } else { 0 };
        let in_lane = |along: i32| {
            format!("{register}[min(u32(i32({lane}) + {}), {})]", along + planes * strip, tile.lanes() - 1)
        };
        let along = offsets[tile.axis].filter(|_| self.is_along_strip(exchange, offsets));
        if along == Some(0) || offsets == [Some(0); 3] {
            return in_lane(0);
        }
        let [d0, d1, d2] = [0, 1, 2].map(|axis| offsets[axis].map_or(format!("d{axis}"), |offset| offset.to_string()));
        let [columns, rows, _] = tile.front();
        let own_cell = format!("{first_cell} + {lane} % {strip} * {}", tile.lane_pitch());
        let area = self.area(exchange).load;
        let in_area = format!("{area}(u32(i32({own_cell}) + {d0} + {columns} * ({d1} + {rows} * {d2})))");
        match along {
            Some(along) => {
                let is_own = format!("u32(i32({lane} % {strip}) + {along}) < {strip}");
                self.choose(exchange, &in_area, &in_lane(along), &is_own)
            }
            // The item sees its own store.
            None if exchange.is_in_place && offsets.iter().all(|offset| offset.unwrap_or(0) == 0) => {
                self.choose(exchange, &in_area, &in_lane(0), &format!("({d0} | {d1} | {d2}) == 0"))
            }
            None => in_area,
        }
    }

    /// `select`, for any type.
    fn choose(&mut self, exchange: Exchange, otherwise: &str, chosen: &str, condition: &str) -> String {
        let ty = self.held_type(exchange);
        let name = if ty.components().is_some() {
            "select".into()
        } else {
            let ty = self.spell(&ty);
            self.function(
                "select",
                format!("(a: {ty}, b: {ty}, c: bool) -> {ty} {{ if (c) {{ return b; }} return a; }}"),
            )
        };
        format!("{name}({otherwise}, {chosen}, {condition})")
    }

    /// Declares `d0`, `d1` and `d2`, the offsets of `i` from the current cell. They lie within the tap's, even for an
    /// index outside the range.
    fn varying_offsets(&mut self, tap: &Tap, is_vector: bool) -> String {
        let tile = &self.tile().tile;
        let [item, at] = [State::Item, State::At].map(|state| self.state(state));
        let by_coordinates = is_vector || tile.edge == Edge::Wrapped;
        let mut text = match (is_vector, by_coordinates) {
            (true, _) => format!("let apart = vec3i(i - {at});"),
            (false, true) => format!("let apart = vec3i({} - {at});", coordinates("i", &vec3(tile.range))),
            (false, false) => format!("var rest = i32(i - {item});"),
        };
        let pitch_of = |axis: usize| i64::from(tile.range[..axis].iter().product::<u32>());
        for axis in (0..3).rev() {
            let pitch = pitch_of(axis);
            let half = pitch / 2;
            let radius = tap.radius(axis);
            let offset = match tap.offset(axis) {
                Some(offset) => offset.to_string(),
                None if tap.edge == Edge::Wrapped => {
                    let apart = format!("apart[{axis}]");
                    let turns = format!("i32({apart} < -{radius}) - i32({apart} > {radius})");
                    format!("{apart} + bitcast<i32>({}u) * ({turns})", tile.range[axis])
                }
                None if by_coordinates => format!("apart[{axis}]"),
                // No division is needed where no lower axis varies.
                None if tap.is_one_of_two(axis) && (0..axis).all(|lower| tap.offset(lower).is_some()) => {
                    let farther: i64 = (0..=axis).map(|lower| i64::from(tap.most[lower]) * pitch_of(lower)).sum();
                    format!("select({}, {}, rest == {farther})", tap.least[axis], tap.most[axis])
                }
                None => format!("(rest + select({half}, -{half}, rest < 0)) / {pitch}"),
            };
            put!(text, " let d{axis}: i32 = clamp({offset}, {}, {});", tap.least[axis], tap.most[axis]);
            if !by_coordinates && axis > 0 && radius > 0 {
                put!(text, " rest -= d{axis} * {pitch};");
            }
        }
        text
    }
}
