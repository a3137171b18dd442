//! A tile: each thread keeps a short strip of cells in registers, and shows them to the others between sweeps.

use super::{Module, coordinates, number, vec3};
use crate::{
    kernel::{Edge, Near},
    plan::program::{Held, Loop, Tile},
    util::put,
};

impl Tile {
    /// One cell along the strip, as a `vec3u`.
    fn along(&self) -> String {
        vec3([0, 1, 2].map(|axis| u32::from(axis == self.axis)))
    }

    /// The cells of the array from one lane to the next.
    fn lane_pitch(&self) -> u32 {
        self.size()[..self.axis].iter().product()
    }
}

impl<'a> Module<'a> {
    fn tile(&self) -> &'a (Tile, Vec<Held>) {
        self.body.tile.as_ref().expect("only a tiled body has cells")
    }

    fn shown(&mut self, register: usize) -> String {
        let (tile, registers) = self.tile();
        let ty = self.spell(&registers[register].ty.array(tile.padded_cells()));
        self.variable("workgroup", "tile", register, &ty)
    }

    /// The function that makes a lane current, and says whether its cell is an item. Others stay zero.
    fn enter_lane(&mut self) -> String {
        let tile = &self.tile().0;
        let (range, count) = (vec3(tile.range), tile.range.iter().product::<u32>());
        let item = number("kg_at", &range);
        let body = match tile.edge {
            Edge::Open => format!("kg_at = cell; kg_item = {item}; return all(cell < {range});"),
            Edge::Wrapped => format!(
                "let range = vec3i({range}); kg_at = vec3u((vec3i(cell) % range + range) % range); kg_item = {item}; return true;"
            ),
            Edge::Helical => format!(
                "kg_item = {}; kg_at = {}; return kg_item < {count};",
                number("cell", &range),
                coordinates("kg_item", &range)
            ),
        };
        self.function(
            "lane",
            format!("(lane: u32) -> bool {{ kg_lane = lane; let cell = kg_corner + lane * {}; {body} }}", tile.along()),
        )
    }

    fn each_lane(&mut self, condition: &dyn Fn(u32) -> String, code: &str) -> String {
        let enter = self.enter_lane();
        (0..self.tile().0.lanes)
            .map(|lane| format!("\n    if ({enter}({lane}){}) {{ {code} }}", condition(lane)))
            .collect()
    }

    /// What the tile does before its first phase, and after its last.
    pub(super) fn tile_frame(&mut self) -> (String, String) {
        let ((tile, registers), mut loads, mut stores) = (self.tile(), String::new(), String::new());
        for (number, held) in registers.iter().enumerate() {
            let (load, store) = self.transfer(number, held, tile.lanes);
            loads += &load;
            stores += &store;
        }
        let [range, size, interior, halo] = [tile.range, tile.size(), tile.interior(), tile.halo].map(vec3);
        let (along, padding) = (tile.along(), tile.padding());
        // The bound lets the driver drop the browser's checks on each index into the tile.
        let last = padding + tile.size().iter().product::<u32>() - 1 - (tile.lanes - 1) * tile.lane_pitch();
        let before = format!(
            "\n  let g = group.x; let local = {} * (vec3u(1) + {along} * {});\n  kg_corner = {} * {interior} + local - {halo}; kg_cell = min({padding} + {}, {last});{}",
            coordinates("kg_thread", &vec3(tile.threads)),
            tile.lanes - 1,
            self.group_coordinates(&vec3(tile.groups())),
            number("local", &size),
            self.each_lane(&|_| String::new(), &loads),
        );
        let is_kept = |lane| {
            format!(
                " && all(local + {lane} * {along} - {halo} < {interior}) && all(kg_corner + {lane} * {along} < {range})"
            )
        };
        (before, self.each_lane(&is_kept, &stores))
    }

    pub(super) fn sweep(&mut self, phase: &Loop, publish: &[usize], wait_first: bool) -> String {
        let ((tile, registers), mut text) =
            (self.tile(), String::from(if wait_first { "workgroupBarrier(); " } else { "" }));
        for &number in publish {
            let (shown, register) = (self.shown(number), self.register(number, &registers[number].ty, tile.lanes));
            for lane in 0..tile.lanes {
                put!(text, "{shown}[kg_cell + {}] = {register}[{lane}]; ", lane * tile.lane_pitch());
            }
        }
        text += if publish.is_empty() { "" } else { "workgroupBarrier();" };
        let item = self.item(phase, "group");
        text + &self.each_lane(&|_| String::new(), &item)
    }

    /// The value of a register at index `i`, which lies near the current cell.
    pub(super) fn neighbour(
        &mut self,
        register: usize,
        near: Near,
        is_vector: bool,
        conditions: &mut Vec<String>,
    ) -> String {
        let (tile, registers) = self.tile();
        let ([width, height, _], range, ty) = (tile.range, vec3(tile.range), &registers[register].ty);
        if tile.edge != Edge::Open {
            conditions.push(if is_vector {
                format!("all(i < {range})")
            } else {
                format!("i < {}", tile.range.iter().product::<u32>())
            });
        }
        // Where the kernel adds a constant to its index, the driver folds all this back to that constant.
        let mut body = match (is_vector, tile.edge) {
            (true, _) => "var d = vec3i(i - kg_at);".into(),
            (_, Edge::Wrapped) => format!("var d = vec3i({} - kg_at);", coordinates("i", &range)),
            _ => {
                let mut text = String::from("var d = vec3i(i32(i - kg_item), 0, 0);");
                for (axis, pitch) in
                    [(2, width * height), (1, width)].into_iter().filter(|entry| tile.range[entry.0] > 1)
                {
                    put!(
                        text,
                        " d[{axis}] = (d.x + select({0}, -{0}, d.x < 0)) / {pitch}; d.x -= d[{axis}] * {pitch};",
                        pitch / 2
                    );
                }
                text
            }
        };
        if near.edge == Edge::Wrapped {
            let (range, radius) = (format!("vec3i({range})"), format!("vec3i({})", vec3(near.radius)));
            put!(body, " d += select(vec3i(), {range}, d < -{radius}) - select(vec3i(), {range}, d > {radius});");
        }
        if near.exact && tile.edge != Edge::Wrapped {
            let (own, axis, lanes) = (self.register(register, ty, tile.lanes), tile.axis, tile.lanes);
            put!(
                body,
                " let lane = kg_lane + u32(d[{axis}]); if (lane < {lanes} && all(d == d[{axis}] * vec3i({}))) {{ return {own}[lane]; }}",
                tile.along()
            );
        }
        let cell = format!(
            "kg_cell + kg_lane * {} + u32{}",
            tile.lane_pitch(),
            number("d", &format!("vec3i({})", vec3(tile.size())))
        );
        let rest = format!(
            "(i: {}) -> {} {{ {body} return {}[{cell}]; }}",
            if is_vector { "vec3u" } else { "u32" },
            ty.wgsl(),
            self.shown(register)
        );
        self.function("neighbour", rest) + "(i)"
    }
}
