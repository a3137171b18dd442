//! One program to WGSL.
//!
//! Everything is written as small functions that are shared by their text, and left to the driver to inline. Buffers
//! are bound as arrays of words, one binding for each allocation, and one generator writes every access to them.

mod accessor;
mod algebra;
mod atomic;
mod entry;
mod form;
mod kernel;
mod memory;
mod phase;
mod place;
mod reduce;
mod register;
mod sequence;
mod source_map;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod tile;

pub use source_map::Shader;

use crate::{
    Type,
    kernel::Instance,
    plan::program::{Body, Program, Space},
    resource::Target,
    util::{Map, Shared, intern, put},
};
use memory::Demand;

struct Module<'a> {
    program: &'a Program,
    target: &'a Target,
    body: &'a Body,
    /// The declarations so far. They still have the marks of their source lines.
    text: String,
    names: Map<String, String>,
    instances: Vec<Shared<Instance>>,
    structs: Vec<Type>,
    demands: Vec<(Space, Demand)>,
    /// The subgroup built-ins that the entry point must take.
    builtins: Vec<&'static str>,
    uses_subgroups: bool,
}

pub fn generate(program: &Program, target: &Target) -> Shader {
    let mut module = Module {
        program,
        target,
        body: &program.bodies[0],
        text: String::new(),
        names: Map::default(),
        instances: Vec::new(),
        structs: Vec::new(),
        demands: Vec::new(),
        builtins: Vec::new(),
        uses_subgroups: false,
    };
    // The first time only finds how each memory must be declared, and which built-ins are used.
    module.entry();
    module =
        Module { text: String::new(), names: Map::default(), instances: Vec::new(), structs: Vec::new(), ..module };
    module.entry();

    let mut directives = Vec::new();
    directives.extend(target.info.f16.then(|| "enable f16".to_owned()));
    directives.extend(module.uses_subgroups.then(|| "enable subgroups".to_owned()));
    module.add_kernel_directives(&mut directives);
    let header: String = directives.iter().flat_map(|directive| [&directive[..], ";\n"]).collect();
    let writable = (0..program.bindings).map(|binding| module.demand(Space::Binding(binding)).writes).collect();
    Shader::assemble(&(header + &module.memories() + &module.text), &module.instances, writable)
}

impl Module<'_> {
    /// Declares `{keyword} NAME{rest}` unless that text is there already, and gives the name.
    fn define(&mut self, keyword: &str, hint: &str, rest: String) -> String {
        if let Some(name) = self.names.get(&rest) {
            return name.clone();
        }
        let name = format!("kg_{}_{hint}", self.names.len());
        put!(self.text, "{keyword} {name}{rest}\n");
        self.names.insert(rest, name.clone());
        name
    }

    fn function(&mut self, hint: &str, rest: String) -> String {
        self.define("fn", hint, rest)
    }

    /// A variable that is shared only with those of the same hint, key and type.
    fn variable(&mut self, space: &str, hint: &str, key: usize, ty: &str) -> String {
        self.define(&format!("var<{space}>"), hint, format!(": {ty}; // {hint} {key}"))
    }

    /// Spells a type, and declares the structs in it.
    fn spell(&mut self, ty: &Type) -> String {
        match ty {
            Type::Array(element, _) => drop(self.spell(element)),
            Type::Struct(structure) if !self.structs.contains(ty) => {
                self.structs.push(ty.clone());
                let mut members = String::new();
                for member in &structure.members {
                    put!(members, " {}: {},", member.name, self.spell(&member.ty));
                }
                put!(self.text, "struct {} {{{members} }}\n", ty.wgsl());
            }
            _ => {}
        }
        ty.wgsl()
    }

    /// A subgroup built-in. The two that are uniform are passed as a parameter, which keeps them so.
    fn subgroup_builtin(&mut self, name: &'static str) -> String {
        intern(&mut self.builtins, name);
        self.uses_subgroups = true;
        format!("kg_{name}")
    }

    /// What follows the usual parameters, or arguments, of the functions between the entry point and a kernel.
    fn passed(&self, suffix: &str) -> String {
        let uniform = self.builtins.iter().filter(|name| !name.ends_with("_id"));
        uniform.flat_map(|name| [", kg_", name, suffix]).collect()
    }
}

fn vec3(values: [u32; 3]) -> String {
    format!("vec3u({}, {}, {})", values[0], values[1], values[2])
}

/// The coordinates of item `number` in a box of `size`.
fn coordinates(number: &str, size: &str) -> String {
    format!("vec3u({number} % {size}.x, {number} / {size}.x % {size}.y, {number} / ({size}.x * {size}.y))")
}

/// The reverse.
fn number(at: &str, size: &str) -> String {
    format!("({at}.x + {size}.x * ({at}.y + {size}.y * {at}.z))")
}
