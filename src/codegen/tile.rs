//! A tile: each thread keeps a short strip of cells in registers, and shows them to the others between sweeps.

use super::{Module, coordinates, number, vec3};
use crate::{
    kernel::Edge,
    plan::program::{Exchange, Neighbours, PhaseCode, Tile, TileCode},
    util::put,
};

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
}

impl<'a> Module<'a> {
    fn tile(&self) -> &'a TileCode {
        self.body.tile.as_ref().expect("only a tiled body has cells")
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
        let (range, count) = (vec3(tile.range), tile.range.iter().product::<u32>());
        let item = number("kg_at", &range);
        let body = match tile.edge {
            Edge::Open => format!(
                "kg_at = min(cell, {range} - 1); kg_item = {item}; kg_inside = {};",
                tile.below("cell", tile.range)
            ),
            Edge::Wrapped => format!(
                "let range = vec3i({range}); kg_at = vec3u((vec3i(cell) % range + range) % range); kg_item = {item}; kg_inside = true;"
            ),
            // With the number made from the coordinates, the driver can fold a kernel's own sum of them.
            Edge::Helical => {
                let [width, height, depth] = tile.range;
                let rest = if depth > 1 {
                    format!("n / {width} % {height}, n / {}", width * height)
                } else {
                    format!("n / {width}, 0")
                };
                format!(
                    "let number = {}; let n = min(number, {count} - 1); kg_at = vec3u(n % {width}, {rest}); \
                     kg_item = {item}; kg_inside = number < {count};",
                    number("cell", &range)
                )
            }
        };
        self.function(
            "lane",
            format!("(lane: u32) {{ kg_lane = lane; let cell = kg_corner + lane * {}; {body} }}", tile.along()),
        )
    }

    fn each_lane(&mut self, code: &dyn Fn(u32) -> String) -> String {
        let enter = self.enter_lane();
        (0..self.tile().tile.items_per_thread).map(|lane| format!("\n    {enter}({lane}); {}", code(lane))).collect()
    }

    /// What the tile does before its first phase, and after its last.
    pub(super) fn tile_frame(&mut self) -> (String, String) {
        let (TileCode { tile, registers }, mut loads, mut stores) = (self.tile(), String::new(), String::new());
        for (number, held) in registers.iter().enumerate() {
            let (load, store) = self.transfer(number, held, tile.items_per_thread);
            loads += &load;
            stores += &store;
        }
        let [size, interior, halo] = [tile.size(), tile.interior(), tile.halo].map(vec3);
        let (along, padding) = (tile.along(), tile.padding());
        // The bound lets the driver drop the browser's checks on each index into the tile.
        let last = padding + tile.size().iter().product::<u32>() - 1 - (tile.items_per_thread - 1) * tile.lane_pitch();
        let before = format!(
            "\n  let g = group.x; let local = {} * (vec3u(1) + {along} * {});\n  kg_corner = {} * {interior} + local - {halo}; kg_cell = min({padding} + {}, {last});{}",
            coordinates("kg_thread", &vec3(tile.threads)),
            tile.items_per_thread - 1,
            self.group_coordinates(&vec3(tile.grid())),
            number("local", &size),
            self.each_lane(&|_| format!("if (kg_inside) {{ {loads}}}")),
        );
        let store = |lane| {
            let is_interior = tile.below(&format!("local + {lane} * {along} - {halo}"), tile.interior());
            format!(
                "if ({is_interior} & {}) {{ {stores}}}",
                tile.below(&format!("kg_corner + {lane} * {along}"), tile.range)
            )
        };
        (before, self.each_lane(&store))
    }

    pub(super) fn sweep(&mut self, phase: &PhaseCode, shown: &[Exchange]) -> String {
        let (TileCode { tile, registers }, mut text) = (self.tile(), String::new());
        for &Exchange { register: number, area } in shown {
            let (area, register) =
                (self.area(number, area), self.register(number, &registers[number].ty, tile.items_per_thread));
            for lane in 0..tile.items_per_thread {
                put!(text, "{area}[kg_cell + {}] = {register}[{lane}]; ", lane * tile.lane_pitch());
            }
        }
        text += if shown.is_empty() { "" } else { "workgroupBarrier();" };
        let item = self.item(phase, "group");
        text + &self.each_lane(&|_| item.clone())
    }

    /// The value of a register at index `i`, which lies near the current cell.
    pub(super) fn neighbour(
        &mut self,
        register: usize,
        Neighbours { near, area }: Neighbours,
        is_vector: bool,
        conditions: &mut Vec<String>,
    ) -> String {
        let TileCode { tile, registers } = self.tile();
        let ([width, height, _], range, ty) = (tile.range, vec3(tile.range), &registers[register].ty);
        if tile.edge == Edge::Wrapped || (tile.edge == Edge::Helical && is_vector) {
            conditions.push(if is_vector {
                tile.below("i", tile.range)
            } else {
                format!("i < {}", tile.range.iter().product::<u32>())
            });
        }
        // Where the kernel adds a constant to its index, the driver folds each offset back to that constant.
        let mut body = String::new();
        if is_vector || tile.edge == Edge::Wrapped {
            put!(body, "let q = {};", if is_vector { "i".into() } else { coordinates("i", &range) });
            (0..3).for_each(|axis| {
                put!(
                    body,
                    " var d{axis} = i32({});",
                    if axis > tile.axis { "0".into() } else { format!("q[{axis}] - kg_at[{axis}]") }
                )
            });
        } else {
            body += "var d0 = i32(i - kg_item); var d1 = 0; var d2 = 0;";
            for (axis, pitch) in [(2, width * height), (1, width)].into_iter().filter(|entry| tile.range[entry.0] > 1) {
                put!(
                    body,
                    " d{axis} = (d0 + select({0}, -{0}, d0 < 0)) / {pitch}; d0 -= d{axis} * {pitch};",
                    pitch / 2
                );
            }
        }
        for axis in (0..=tile.axis).filter(|_| near.edge == Edge::Wrapped) {
            let (extent, radius) = (tile.range[axis], near.radius[axis]);
            put!(
                body,
                " d{axis} += select(0, {extent}, d{axis} < -{radius}) - select(0, {extent}, d{axis} > {radius});"
            );
        }
        let ([columns, rows, _], index) = (tile.size(), if is_vector { "vec3u" } else { "u32" });
        let mut cell = format!("kg_cell + kg_lane * {} + u32(d0 + {columns} * (d1 + {rows} * d2))", tile.lane_pitch());
        // An index outside the range may then lie anywhere.
        if tile.edge != Edge::Open {
            cell = format!("min({cell}, {})", tile.padded_cells() - 1);
        }
        let mut value = format!("{}[{cell}]", self.area(register, area));
        if near.exact && tile.edge != Edge::Wrapped && ty.components().is_some() {
            let (own, axis, lanes) =
                (self.register(register, ty, tile.items_per_thread), tile.axis, tile.items_per_thread);
            let aside: String = (0..axis).map(|other| format!(" & (d{other} == 0)")).collect();
            put!(body, " let lane = kg_lane + u32(d{axis});");
            value = format!("select({value}, {own}[min(lane, {lanes} - 1)], (lane < {lanes}){aside})");
        }
        let rest = format!("(i: {index}) -> {} {{ {body} return {value}; }}", self.spell(&ty.held()));
        self.function("neighbour", rest) + "(i)"
    }
}
