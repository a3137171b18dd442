//! A shader in the making: its declarations so far, and what the rest of it will have to provide.

use super::{memory::model::Memories, state::State};
use crate::{
    Type,
    kernel::Instance,
    plan::program::{Body, Place, Program},
    resource::Target,
    util::{Map, Shared, intern, put},
};

pub fn texture_name(binding: usize) -> String {
    format!("kg_texture{binding}")
}

pub struct Module<'a> {
    pub program: &'a Program,
    pub target: &'a Target,
    /// The part that is being written.
    pub body: &'a Body,
    /// The declarations so far. They still have the marks of their source lines.
    pub text: String,
    /// The kernels whose globals are declared.
    pub instances: Vec<Shared<Instance>>,
    pub memories: Memories,
    /// Those that some code refers to.
    pub states: Vec<State>,
    /// The subgroup built-ins that go from function to function as parameters, which keeps them uniform.
    pub passed_builtins: Vec<&'static str>,
    pub uses_subgroups: bool,
    /// The name of each declaration, by the text that follows it.
    names: Map<String, String>,
    structs: Vec<Type>,
}

impl<'a> Module<'a> {
    pub fn new(program: &'a Program, target: &'a Target) -> Self {
        Self {
            program,
            target,
            body: &program.bodies[0],
            text: String::new(),
            instances: Vec::new(),
            memories: Memories::new(program),
            states: Vec::new(),
            passed_builtins: Vec::new(),
            uses_subgroups: false,
            names: Map::default(),
            structs: Vec::new(),
        }
    }

    pub fn place(&self, place: usize) -> &'a Place {
        &self.body.places[place]
    }

    /// Declares `{keyword} NAME{rest}` unless that text is there already, and gives the name.
    pub fn define(&mut self, keyword: &str, hint: &str, rest: String) -> String {
        if let Some(name) = self.names.get(&rest) {
            return name.clone();
        }
        let name = format!("kg_{}_{hint}", self.names.len());
        put!(self.text, "{keyword} {name}{rest}\n");
        self.names.insert(rest, name.clone());
        name
    }

    /// `rest` runs from the opening parenthesis to the closing brace.
    pub fn function(&mut self, hint: &str, rest: String) -> String {
        self.define("fn", hint, rest)
    }

    /// A variable that is shared only with those of the same hint, key and type.
    pub fn variable(&mut self, space: &str, hint: &str, key: usize, ty: &str) -> String {
        self.define(&format!("var<{space}>"), hint, format!(": {ty}; // {hint} {key}"))
    }

    /// Names a variable of the thread's state, and sees to it that the shader declares that.
    pub fn state(&mut self, state: State) -> State {
        intern(&mut self.states, state);
        state
    }

    /// Spells a type, and declares the structs in it.
    pub fn spell(&mut self, ty: &Type) -> String {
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

    pub fn subgroup_builtin(&mut self, name: &'static str) -> String {
        self.uses_subgroups = true;
        if self.passed_builtins.contains(&name) {
            return format!("kg_{name}");
        }
        self.state(State::Builtin(name)).to_string()
    }

    /// What follows the usual parameters of the functions between the entry point and a kernel.
    pub fn passed_parameters(&self) -> String {
        self.passed_builtins.iter().map(|name| format!(", kg_{name}: u32")).collect()
    }

    /// The same for their calls.
    pub fn passed_arguments(&self) -> String {
        self.passed_builtins.iter().map(|name| format!(", kg_{name}")).collect()
    }

    pub fn directives(&self) -> String {
        let mut directives = Vec::new();
        let mut add = |directive: String| _ = intern(&mut directives, directive);
        if self.target.info.f16 {
            add("enable f16".into());
        }
        if self.uses_subgroups {
            add("enable subgroups".into());
        }
        for instance in &self.instances {
            instance.extensions.iter().for_each(|extension| add(format!("enable {extension}")));
            instance.features.iter().for_each(|feature| add(format!("requires {feature}")));
            if instance.allows_divergence && instance.uses_subgroups {
                add("diagnostic(off, subgroup_uniformity)".into());
            }
        }
        directives.iter().map(|directive| format!("{directive};\n")).collect()
    }
}
