//! The entry point, which finds the group's part, and each part's body.

use super::{Module, memory::Address};
use crate::{
    Type,
    plan::program::{GateCode, Grid, MirrorCode, Run, Space},
    util::put,
};

/// What the generated functions know of the current item.
const VARIABLES: [(&str, &str); 12] = [
    ("thread", "u32"),
    ("item", "u32"),
    ("at", "vec3u"),
    ("lane", "u32"),
    ("base", "u32"),
    ("row", "u32"),
    ("leader", "bool"),
    ("copy", "u32"),
    ("copies", "u32"),
    ("corner", "vec3u"),
    ("cell", "u32"),
    ("inside", "bool"),
];

impl Module<'_> {
    /// A function of the part's first row, the group and the number of groups.
    fn part(&mut self) -> String {
        let (body, mut text) = (self.body, String::new());
        let mut row = body.place_rows;
        let mut stores = String::new();
        for (mirror, MirrorCode { words, load: from, store: to }) in body.mirrors.iter().enumerate() {
            let name = self.open(Space::Mirror(mirror), 4, false, true).0;
            for word in 0..*words {
                let (index, copy) = (format!("{word}u"), format!("{name}[{word}]"));
                text.extend(from.map(|from| format!("{copy} = {}; ", self.load_element(from, &index, false))));
                stores += &self.store_element(*to, &index, false, &copy);
            }
        }
        if !body.prologue.is_empty() {
            let calls = self.calls(&body.prologue, &format!("base + {row}"), "0", "group");
            if body.tile.is_some() {
                // A tile's stages run only inside the range, and a prologue's one item always is.
                text.push_str("kg_inside = true; ");
            }
            put!(text, "kg_leader = group.x == 0 && kg_thread == 0;\n  {calls}\n  if (kg_leader) {{ {stores} }}");
            row += body.prologue_rows;
        }
        let (before, after) = if body.tile.is_some() { self.tile_frame() } else { Default::default() };
        let is_serial = body.tile.is_none()
            && !matches!(&body.order[..], [Run::Repeat { callees: phases, times: 1 }] if phases.len() == 1);
        let phases = self.sequence(&body.order, &format!("base + {row}"), &mut |module, phase| {
            let (name, barrier) =
                (module.phase(&body.phases[phase]), if is_serial { " storageBarrier();" } else { "" });
            (format!("{name}(next, group, groups{});{barrier}", module.passed("")), body.phases[phase].rows)
        });
        let rest = format!(
            "(base: u32, group: vec3u, groups: u32{}) {{\n  {text}{before}\n  {phases}{after}\n}}",
            self.passed(": u32")
        );
        self.function("part", rest)
    }

    pub(super) fn entry(&mut self) {
        let (program, mut text) = (self.program, String::new());
        if let Some(GateCode { binding, is_at_start: is_first, value, differs }) = program.gate {
            let mut flag = self.load(
                Space::Binding(binding),
                &Type::U32,
                4,
                &Address::new(if is_first { "0u" } else { "kg_table[0].x" }),
            );
            // The one group that ends a loop's pass writes the gate, and barriers need a look at it that all share.
            if self.demand(Space::Binding(binding)).writes {
                let shared = self.variable("workgroup", "gate", 0, "u32");
                put!(text, "  if (thread == 0) {{ {shared} = {flag}; }}\n");
                flag = format!("workgroupUniformLoad(&{shared})");
            }
            let value = value.map_or("kg_table[0].y".into(), |value| value.to_string());
            put!(text, "  if ({flag} {} {value}) {{ return; }}\n", if differs { "==" } else { "!=" });
        }
        let mut parts = Vec::new();
        for body in &program.bodies {
            self.body = body;
            parts.push(self.part());
        }
        let passed = self.passed("");
        text += if program.grid == Grid::Rows { "  let number = group.x + group.y * groups.x;\n" } else { "" };
        if program.grid != Grid::Rows {
            put!(text, "  {}(2, group, groups.x{passed});\n", parts[0]);
        } else if program.parts == 1 {
            put!(
                text,
                "  if (number < kg_table[1].y) {{ {}(2, vec3u(number, 0, 0), kg_table[1].y{passed}); }}\n",
                parts[0]
            );
        } else {
            let (count, half) = (program.parts, program.parts.next_power_of_two() / 2);
            put!(
                text,
                "  var found = 1u;\n  for (var step = {half}u; step > 0; step /= 2) {{\n    \
                 if (found + step <= {count} && kg_table[found + step].x <= number) {{ found += step; }}\n  }}\n  \
                 let part = kg_table[found];\n  if (number - part.x >= part.y) {{ return; }}\n  kg_base = part.w;\n  switch (part.z) {{\n"
            );
            for (position, part) in parts.iter().enumerate() {
                let default = if position == 0 { ", default" } else { "" };
                put!(
                    text,
                    "    case {position}{default}: {{ {part}(part.w, vec3u(number - part.x, 0, 0), part.y{passed}); }}\n"
                );
            }
            text += "  }\n";
        }

        let (mut inputs, mut start) = (String::new(), String::from("kg_thread = thread;"));
        for name in self.builtins.clone() {
            if name.ends_with("_id") {
                put!(self.text, "var<private> kg_{name}: u32;\n");
                put!(inputs, ", @builtin({name}) {name}: u32");
                put!(start, " kg_{name} = {name};");
            } else {
                put!(inputs, ", @builtin({name}) kg_{name}: u32");
            }
        }
        for (name, ty) in VARIABLES {
            put!(self.text, "var<private> kg_{name}: {ty};\n");
        }
        put!(
            self.text,
            "@compute @workgroup_size({})\nfn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, \
             @builtin(local_invocation_index) thread: u32{inputs}) {{\n  {start}\n{text}}}\n",
            program.workgroup_size
        );
    }
}
