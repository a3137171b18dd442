//! A tile: each thread keeps a short strip of cells in registers, and shows them to the others between sweeps.

use super::{
    geometry::{coordinates, number, vec3},
    module::Module,
    place::Index,
    register::Transfers,
    state::State,
};
use crate::{
    kernel::{Edge, Near},
    plan::program::{Exchange, Grid, Neighbours, Tile, TileCode},
    util::put,
};

/// What a tile does before its first phase, and after its last.
#[derive(Default)]
pub struct TileFrame {
    pub start: String,
    pub end: String,
}

impl Tile {
    /// One cell along the strip, as a `vec3u`.
    fn along(&self) -> String {
        vec3([0, 1, 2].map(|axis| u32::from(axis == self.axis)))
    }

    /// Compares one axis at a time: drivers fold that where they do not fold a comparison of vectors.
    fn below(&self, vector: &str, limits: [u32; 3]) -> String {
        let axes = (0..=self.axis).map(|axis| format!("(({vector})[{axis}] < {})", limits[axis]));
        axes.collect::<Vec<_>>().join(" & ")
    }

    /// The cells of the array from one lane to the next.
    fn lane_pitch(&self) -> u32 {
        self.size()[..self.axis].iter().product()
    }

    fn items(&self) -> u32 {
        self.range.iter().product()
    }
}

impl<'a> Module<'a> {
    fn tile(&self) -> &'a TileCode {
        self.body.tile.as_ref().expect("only a tiled body has cells")
    }

    /// The coordinates of `share` in a grid of this size.
    pub(super) fn share_coordinates(&self, grid: &str) -> String {
        if self.program.grid == Grid::Shaped { "group".into() } else { coordinates("share", grid) }
    }

    fn area(&mut self, register: usize, area: usize) -> String {
        let TileCode { tile, registers } = self.tile();
        let ty = self.spell(&registers[register].ty.held().array(tile.padded_cells()));
        self.variable("workgroup", "tile", area, &ty)
    }

    /// The function that makes a lane current, and notes whether its cell is an item. Others stay zero.
    ///
    /// They take the coordinates of an item too, as what is known of a kernel's indices and loops holds only for those.
    fn enter_lane(&mut self) -> String {
        let tile = &self.tile().tile;
        let range = vec3(tile.range);
        let [lane, item, at, corner, inside] =
            [State::Lane, State::Item, State::At, State::Corner, State::Inside].map(|state| self.state(state));
        let (find, is_item) = match tile.edge {
            Edge::Open => (format!("{at} = min(cell, {range} - 1);"), tile.below("cell", tile.range)),
            Edge::Wrapped => (
                format!("let range = vec3i({range}); {at} = vec3u((vec3i(cell) % range + range) % range);"),
                "true".into(),
            ),
            Edge::Helical => {
                let [width, height, depth] = tile.range;
                let rest = match depth {
                    1 => format!("n / {width}, 0"),
                    _ => format!("n / {width} % {height}, n / {}", width * height),
                };
                let clamp =
                    format!("let number = {}; let n = min(number, {} - 1);", number("cell", &range), tile.items());
                (format!("{clamp} {at} = vec3u(n % {width}, {rest});"), format!("number < {}", tile.items()))
            }
        };
        // With the number made from the coordinates, the driver can fold a kernel's own sum of them.
        let body = format!("{find} {item} = {}; {inside} = {is_item};", number(at, &range));
        let cell = format!("let cell = {corner} + lane * {};", tile.along());
        self.function("lane", format!("(lane: u32) {{ {lane} = lane; {cell} {body} }}"))
    }

    /// The code for each lane in turn.
    pub(super) fn for_each_cell(&mut self, code: &dyn Fn(u32) -> String) -> String {
        let enter = self.enter_lane();
        (0..self.tile().tile.items_per_thread).map(|lane| format!("\n    {enter}({lane}); {}", code(lane))).collect()
    }

    pub(super) fn tile_frame(&mut self) -> TileFrame {
        let TileCode { tile, registers } = self.tile();
        let Transfers { loads, stores, .. } = self.lane_transfers(registers, tile.items_per_thread);
        let [size, interior, halo] = [tile.size(), tile.interior(), tile.halo].map(vec3);
        let [thread, corner, cell, inside] =
            [State::Thread, State::Corner, State::Cell, State::Inside].map(|state| self.state(state));
        let along = tile.along();
        let last_lane = tile.items_per_thread - 1;
        // The bound lets the driver drop the browser's checks on each index into the tile.
        let last_cell = tile.padding() + tile.cells() - 1 - last_lane * tile.lane_pitch();

        let mut start = String::from("\n  let share = group.x; ");
        put!(start, "let local = {} * (vec3u(1) + {along} * {last_lane});", coordinates(thread, &vec3(tile.threads)));
        put!(start, "\n  {corner} = {} * {interior} + local - {halo}; ", self.share_coordinates(&vec3(tile.grid())));
        put!(start, "{cell} = min({} + {}, {last_cell});", tile.padding(), number("local", &size));
        start += &self.for_each_cell(&|_| format!("if ({inside}) {{ {loads}}}"));
        let end = self.for_each_cell(&|lane| {
            let is_interior = tile.below(&format!("local + {lane} * {along} - {halo}"), tile.interior());
            let is_item = tile.below(&format!("{corner} + {lane} * {along}"), tile.range);
            format!("if ({is_interior} & {is_item}) {{ {stores}}}")
        });
        TileFrame { start, end }
    }

    /// Stores registers where the thread's neighbours can read them.
    pub(super) fn show_registers(&mut self, exchanges: &[Exchange]) -> String {
        let TileCode { tile, registers } = self.tile();
        let cell = self.state(State::Cell);
        let mut text = String::new();
        for exchange in exchanges {
            let area = self.area(exchange.register, exchange.area);
            let register = self.register(exchange.register, &registers[exchange.register].ty, tile.items_per_thread);
            for lane in 0..tile.items_per_thread {
                put!(text, "{area}[{cell} + {}] = {register}[{lane}]; ", lane * tile.lane_pitch());
            }
        }
        if exchanges.is_empty() { text } else { text + "workgroupBarrier();" }
    }

    /// Whether the index names an element, unless the cells outside the range are sure to hold zero.
    pub(super) fn neighbour_exists(&self, index: &Index) -> Option<String> {
        let tile = &self.tile().tile;
        match (tile.edge, index.is_vector) {
            (Edge::Wrapped | Edge::Helical, true) => Some(tile.below(&index.text, tile.range)),
            (Edge::Wrapped, false) => Some(format!("{} < {}", index.text, tile.items())),
            (Edge::Open, _) | (Edge::Helical, false) => None,
        }
    }

    /// The value of a register at an index that lies near the current cell.
    pub(super) fn neighbour(
        &mut self,
        register: usize,
        Neighbours { near, area }: Neighbours,
        index: &Index,
    ) -> String {
        let TileCode { tile, registers } = self.tile();
        let ty = &registers[register].ty;
        let [lane, first_cell] = [State::Lane, State::Cell].map(|state| self.state(state));
        let [columns, rows, _] = tile.size();
        let mut body = self.neighbour_offsets(near, index.is_vector);
        let mut cell =
            format!("{first_cell} + {lane} * {} + u32(d0 + {columns} * (d1 + {rows} * d2))", tile.lane_pitch());
        // An index outside the range may then lie anywhere.
        if tile.edge != Edge::Open {
            cell = format!("min({cell}, {})", tile.padded_cells() - 1);
        }
        let mut value = format!("{}[{cell}]", self.area(register, area));
        if near.exact && tile.edge != Edge::Wrapped && ty.components().is_some() {
            let lanes = tile.items_per_thread;
            let strip = self.register(register, ty, lanes);
            let is_in_line: String = (0..tile.axis).map(|axis| format!(" & (d{axis} == 0)")).collect();
            put!(body, " let lane = {lane} + u32(d{});", tile.axis);
            value = format!("select({value}, {strip}[min(lane, {lanes} - 1)], (lane < {lanes}){is_in_line})");
        }
        let index_type = if index.is_vector { "vec3u" } else { "u32" };
        let rest = format!("(i: {index_type}) -> {} {{ {body} return {value}; }}", self.spell(&ty.held()));
        format!("{}({})", self.function("neighbour", rest), index.text)
    }

    /// Declares `d0`, `d1` and `d2`, the offsets of `i` from the current cell. Where the kernel adds a constant to its
    /// index, the driver folds each back to that constant.
    fn neighbour_offsets(&mut self, near: Near, is_vector: bool) -> String {
        let tile = &self.tile().tile;
        let [item, at] = [State::Item, State::At].map(|state| self.state(state));
        let [width, height, _] = tile.range;
        let mut text = String::new();
        if is_vector || tile.edge == Edge::Wrapped {
            put!(text, "let q = {};", if is_vector { "i".into() } else { coordinates("i", &vec3(tile.range)) });
            for axis in 0..3 {
                let offset = if axis > tile.axis { "0".into() } else { format!("q[{axis}] - {at}[{axis}]") };
                put!(text, " var d{axis} = i32({offset});");
            }
        } else {
            put!(text, "var d0 = i32(i - {item}); var d1 = 0; var d2 = 0;");
            for (axis, pitch) in [(2, width * height), (1, width)].into_iter().filter(|(axis, _)| tile.range[*axis] > 1)
            {
                let half = pitch / 2;
                put!(text, " d{axis} = (d0 + select({half}, -{half}, d0 < 0)) / {pitch}; d0 -= d{axis} * {pitch};");
            }
        }
        for axis in (0..=tile.axis).filter(|_| near.edge == Edge::Wrapped) {
            let extent = tile.range[axis];
            let radius = near.radius[axis];
            put!(
                text,
                " d{axis} += select(0, {extent}, d{axis} < -{radius}) - select(0, {extent}, d{axis} > {radius});"
            );
        }
        text
    }
}
