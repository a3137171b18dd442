//! A tile: each thread keeps a short strip of cells in registers, and shows them to the others between sweeps.
//!
//! In a stream a register has one strip for each plane of the window, and each step moves them down by one.

use super::{
    geometry::{coordinates, number, vec3},
    module::Module,
    register::Transfers,
    state::State,
};
use crate::{
    kernel::Edge,
    plan::program::{Grid, Stream, Sweep, Tile, TileCode},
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

    /// Where a lane's cell lies from that of the first, as a `vec3u`.
    fn lane_offset(&self, lane: &str) -> String {
        let strip = self.items_per_thread;
        match self.stream {
            Some(_) => format!("vec3u(0, {lane} % {strip}, {lane} / {strip})"),
            None => format!("{lane} * {}", self.along()),
        }
    }

    /// Compares one axis at a time: drivers fold that where they do not fold a comparison of vectors.
    pub(super) fn below(&self, vector: &str, limits: [u32; 3]) -> String {
        let last_axis = if self.stream.is_some() { 2 } else { self.axis };
        let axes = (0..=last_axis).map(|axis| format!("(({vector})[{axis}] < {})", limits[axis]));
        axes.collect::<Vec<_>>().join(" & ")
    }

    /// The cells of an area from one lane of a strip to the next.
    pub(super) fn lane_pitch(&self) -> u32 {
        self.front()[..self.axis].iter().product()
    }

    pub(super) fn items(&self) -> u32 {
        self.range.iter().product()
    }
}

impl<'a> Module<'a> {
    pub(super) fn tile(&self) -> &'a TileCode {
        self.body.tile.as_ref().expect("only a tiled body has cells")
    }

    /// The coordinates of `share` in a grid of this size.
    pub(super) fn share_coordinates(&self, grid: &str) -> String {
        if self.program.grid == Grid::Shaped { "group".into() } else { coordinates("share", grid) }
    }

    fn tile_register(&mut self, number: usize) -> String {
        let TileCode { tile, registers } = self.tile();
        self.register(number, &registers[number].ty, tile.lanes())
    }

    /// The function that makes a lane current, and notes whether its cell is an item. Others stay zero, if any
    /// tap could see them.
    ///
    /// They take the coordinates of an item too, as what is known of a kernel's indices and loops holds only for those.
    fn enter_lane(&mut self) -> String {
        let tile = &self.tile().tile;
        let range = vec3(tile.range);
        let [lane, item, at, corner, inside] =
            [State::Lane, State::Item, State::At, State::Corner, State::Inside].map(|state| self.state(state));
        let (find, is_item) = match tile.edge {
            Edge::Open => (format!("{at} = min(cell, {range} - 1);"), tile.below("cell", tile.range)),
            Edge::Wrapped => {
                let window = tile.stream.map_or(0, |stream| stream.window);
                let turns = [0, 1, 2].map(|axis| (tile.halo.before[axis] + window).next_multiple_of(tile.range[axis]));
                (format!("{at} = (cell + {}) % {range};", vec3(turns)), "true".into())
            }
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
        // With no test of that, drivers make much less of a kernel's own tests.
        let is_item = if tile.sees_outside { is_item } else { "true".into() };
        // With the number made from the coordinates, the driver can fold a kernel's own sum of them.
        let body = format!("{find} {item} = {}; {inside} = {is_item};", number(at, &range));
        let cell = format!("let cell = {corner} + {};", tile.lane_offset("lane"));
        self.function("lane", format!("(lane: u32) {{ {lane} = lane; {cell} {body} }}"))
    }

    /// The code for each lane of one plane's strip in turn.
    fn for_each_cell(&mut self, plane: u32, code: &dyn Fn(u32) -> String) -> String {
        let enter = self.enter_lane();
        let strip = self.tile().tile.items_per_thread;
        (plane * strip..(plane + 1) * strip).map(|lane| format!("\n    {enter}({lane}); {}", code(lane))).collect()
    }

    pub(super) fn tile_frame(&mut self) -> TileFrame {
        let TileCode { tile, registers } = self.tile();
        let Transfers { loads, stores, .. } = self.lane_transfers(registers, tile.lanes());
        let [corner, inside] = [State::Corner, State::Inside].map(|state| self.state(state));
        let loaded_plane = tile.stream.map_or(0, |stream| stream.window - 1);
        let stored_plane = tile.stream.map_or(0, |stream| loaded_plane - stream.lag);

        let mut start = self.find_cells(loaded_plane);
        if let Some(stream) = tile.stream {
            start += &self.begin_step(stream);
        }
        start += &self.for_each_cell(loaded_plane, &|_| format!("if ({inside}) {{ {loads}}}"));
        let mut end = self.for_each_cell(stored_plane, &|lane| {
            let offset = tile.lane_offset(&format!("{lane}u"));
            let is_interior = tile.below(&format!("local + {offset} - {}", vec3(tile.halo.before)), tile.interior());
            let is_item = tile.below(&format!("{corner} + {offset}"), tile.range);
            format!("if ({is_interior} & {is_item}) {{ {stores}}}")
        });
        if tile.stream.is_some() {
            // The next step's first sweep may take the area of this one's last.
            let barrier = if tile.alternates_areas { " workgroupBarrier();" } else { "" };
            put!(end, "\n    local.z++; {corner}.z++;{barrier}\n  }}");
        }
        TileFrame { start, end }
    }

    /// Finds the thread's first cell: as `local` within the tile, within the range, and in the areas. The tile starts
    /// at this plane of the window.
    fn find_cells(&mut self, first_plane: u32) -> String {
        let tile = &self.tile().tile;
        let [thread, corner, cell] = [State::Thread, State::Corner, State::Cell].map(|state| self.state(state));
        let [front, threads, interior, halo] =
            [tile.front(), tile.threads, tile.interior(), tile.halo.before].map(vec3);
        let last_lane = tile.items_per_thread - 1;
        // The bound lets the driver drop the browser's checks on each index into the tile.
        let last_cell = tile.padding() + tile.front_cells() - 1 - last_lane * tile.lane_pitch();

        let mut text = String::from("\n  let share = group.x; ");
        put!(text, "var local = {} * (vec3u(1) + {} * {last_lane});", coordinates(thread, &threads), tile.along());
        put!(text, "\n  {cell} = min({} + {}, {last_cell}); ", tile.padding(), number("local", &front));
        if first_plane > 0 {
            put!(text, "local.z -= {first_plane}; ");
        }
        put!(text, "{corner} = {} * {interior} + local - {halo};", self.share_coordinates(&vec3(tile.grid())));
        text
    }

    /// Opens the loop over a stream's steps, and makes room for the plane that a step loads.
    fn begin_step(&mut self, stream: Stream) -> String {
        let TileCode { tile, registers } = self.tile();
        let strip = tile.items_per_thread;
        let kept = (stream.window - 1) * strip;
        let mut text = format!("\n  for (var plane = 0u; plane < {}; plane++) {{", tile.steps());
        for (number, register) in registers.iter().enumerate() {
            let name = self.tile_register(number);
            let zero = self.spell(&register.ty.held()) + "()";
            text += "\n   ";
            (0..kept).for_each(|lane| put!(text, " {name}[{lane}] = {name}[{}];", lane + strip));
            (kept..kept + strip).for_each(|lane| put!(text, " {name}[{lane}] = {zero};"));
        }
        text
    }

    /// `run_item` runs the sweep's stages for the current cell.
    pub(super) fn sweep(&mut self, sweep: &Sweep, run_item: &str) -> String {
        let lane = self.state(State::Lane);
        // Only an item stores, so the driver would keep the old value for the other cells.
        let mut clear = String::new();
        for &number in &sweep.renewed {
            let ty = self.spell(&self.tile().registers[number].ty.held());
            put!(clear, "{}[{lane}] = {ty}(); ", self.tile_register(number));
        }
        self.show_registers(sweep) + &self.for_each_cell(sweep.plane, &|_| format!("{clear}{run_item}"))
    }

    /// Stores registers where the thread's neighbours can read them.
    fn show_registers(&mut self, Sweep { exchanges, plane, .. }: &Sweep) -> String {
        if exchanges.is_empty() {
            return String::new();
        }
        let tile = &self.tile().tile;
        let cell = self.state(State::Cell);
        let strip = tile.items_per_thread;
        let radius = tile.stream.map_or(0, |stream| stream.shown_radius);
        let mut text = String::from(if tile.alternates_areas { "" } else { "workgroupBarrier(); " });
        for exchange in exchanges {
            let area = self.area(*exchange).store;
            let register = self.tile_register(exchange.register);
            for lane in (plane - radius) * strip..(plane + radius + 1) * strip {
                let planes_on = i64::from(lane / strip) - i64::from(*plane);
                let distance = i64::from(lane % strip * tile.lane_pitch()) + planes_on * i64::from(tile.front_cells());
                let sign = if distance < 0 { '-' } else { '+' };
                put!(text, "{area}({cell} {sign} {}, {register}[{lane}]); ", distance.abs());
            }
        }
        text + "workgroupBarrier();"
    }
}
