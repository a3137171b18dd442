//! The entry point: it looks at the gate, and finds the workgroup's part.

use super::{
    memory::address::Address,
    module::Module,
    state::State,
    table::{self, field, within},
};
use crate::{
    Type,
    kernel::Role,
    plan::{
        program::{GateCode, Grid, Space, StageCode},
        table::{directory, header},
    },
    util::{intern, put},
};

/// The built-ins on which a barrier or a subgroup function may depend.
const UNIFORM_BUILTINS: [&str; 3] = ["subgroup_size", "num_subgroups", "subgroup_id"];

impl Module<'_> {
    pub(super) fn entry(&mut self) {
        let program = self.program;
        for stage in program.bodies.iter().flat_map(|body| &body.stages) {
            self.pass_builtins_of(stage);
        }
        let mut parts = Vec::new();
        for body in &program.bodies {
            self.body = body;
            parts.push(self.part());
        }
        // Only now is it known whether a part writes the gate.
        let gate = program.gate.map(|gate| self.gate(gate)).unwrap_or_default();
        let call = self.call_part(&parts);

        let mut inputs: String =
            self.passed_builtins.iter().map(|name| format!(", @builtin({name}) kg_{name}: u32")).collect();
        let mut start = String::new();
        for state in &self.states {
            put!(self.text, "var<private> {state}: {};\n", state.ty());
            if let State::Builtin(name) = state {
                put!(inputs, ", @builtin({name}) {name}: u32");
                put!(start, "  {state} = {name};\n");
            } else if *state == State::Thread {
                put!(start, "  {state} = thread;\n");
            }
        }
        put!(
            self.text,
            "@compute @workgroup_size({})\n\
             fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, \
             @builtin(local_invocation_index) thread: u32{inputs}) {{\n{start}{gate}{call}}}\n",
            program.workgroup_size
        );
    }

    fn pass_builtins_of(&mut self, stage: &StageCode) {
        let is_taken = |name: &&str| {
            stage
                .instance
                .parameters
                .iter()
                .any(|parameter| matches!(parameter.role, Role::Builtin(own) if own == *name))
        };
        let mut names: Vec<&str> = UNIFORM_BUILTINS.into_iter().filter(is_taken).collect();
        if stage.reductions().any(|reduction| self.subgroup_function(&reduction.reducer).is_some()) {
            names.push("num_subgroups");
        }
        self.uses_subgroups |= !names.is_empty();
        names.into_iter().for_each(|name| _ = intern(&mut self.passed_builtins, name));
    }

    /// Returns unless the gate is open.
    fn gate(&mut self, GateCode { binding, is_at_start, value, differs }: GateCode) -> String {
        let space = Space::Binding(binding);
        let offset = if is_at_start { "0u".into() } else { field(0, header::GATE_OFFSET) };
        let mut flag = self.load(space, &Type::U32, 4, &Address::new(&offset));
        let mut text = String::new();
        // The one workgroup that ends a loop's iteration writes the gate, and barriers need a look at it that all share.
        if self.memories.demand(space).writes {
            let shared = self.variable("workgroup", "gate", 0, "u32");
            put!(text, "  if (thread == 0) {{ {shared} = {flag}; }}\n");
            flag = format!("workgroupUniformLoad(&{shared})");
        }
        let value = value.map_or_else(|| field(0, header::GATE_VALUE), |value| value.to_string());
        let is_shut = if differs { "==" } else { "!=" };
        put!(text, "  if ({flag} {is_shut} {value}) {{ return; }}\n");
        text
    }

    fn call_part(&mut self, parts: &[String]) -> String {
        let passed = self.passed_arguments();
        let first_row = directory::row(1);
        if self.program.grid != Grid::Rows {
            return format!("  {}({first_row}, group, groups.x{passed});\n", parts[0]);
        }
        let number = "  let number = group.x + group.y * groups.x;\n";
        if self.program.parts > 1 {
            return number.to_owned() + &self.search_directory(parts);
        }
        let workgroups = field(directory::row(0), directory::WORKGROUPS);
        let call = format!("{}({first_row}, vec3u(number, 0, 0), {workgroups}{passed});", parts[0]);
        format!("{number}  if (number < {workgroups}) {{ {call} }}\n")
    }

    /// Finds the part of the workgroup with `number` by a binary search, and runs it.
    fn search_directory(&mut self, parts: &[String]) -> String {
        let passed = self.passed_arguments();
        let first_entry = directory::row(0);
        let last_entry = directory::row(self.program.parts - 1);
        let half = self.program.parts.next_power_of_two() / 2;
        let probe = field("found + step", directory::FIRST_WORKGROUP);
        let [first_workgroup, workgroups, body, first_row] =
            [directory::FIRST_WORKGROUP, directory::WORKGROUPS, directory::BODY, directory::FIRST_ROW]
                .map(|field| within("part", field));

        let mut text = format!("  var found = {first_entry}u;\n");
        put!(text, "  for (var step = {half}u; step > 0; step /= 2) {{\n");
        put!(text, "    if (found + step <= {last_entry} && {probe} <= number) {{ found += step; }}\n  }}\n");
        put!(text, "  let part = {};\n", table::row("found", 0));
        put!(text, "  if (number - {first_workgroup} >= {workgroups}) {{ return; }}\n");
        put!(text, "  {} = {first_row};\n  switch ({body}) {{\n", self.state(State::PartRow));
        for (position, part) in parts.iter().enumerate() {
            let default = if position == 0 { ", default" } else { "" };
            let call = format!("{part}({first_row}, vec3u(number - {first_workgroup}, 0, 0), {workgroups}{passed});");
            put!(text, "    case {position}{default}: {{ {call} }}\n");
        }
        text + "  }\n"
    }
}
