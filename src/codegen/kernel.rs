//! A kernel's own code within a shader: its IR is printed, with an accessor for each way in which it touches memory.

use super::{
    module::{Module, texture_name},
    source_map,
    state::State,
};
use crate::{
    Type,
    ir::{self, Access, AddressSpace, FunctionId, Kernel, Linker},
    plan::program::{LoopSchedule, Slot, StageCode},
    util::{Map, intern},
};

/// Prints one kernel for one stage.
struct StageLinker<'a, 'module> {
    module: &'a mut Module<'module>,
    stage: &'a StageCode,
    kernel: &'a Kernel,
    /// The kernel's place among those of the shader, which sets the names of its globals apart.
    number: usize,
    functions: Map<FunctionId, String>,
    accessors: Map<Access, String>,
}

impl Linker for StageLinker<'_, '_> {
    fn global(&mut self, name: &str) -> String {
        format!("kg_g{}_{name}", self.number)
    }

    fn function(&mut self, function: FunctionId) -> String {
        if let Some(name) = self.functions.get(&function) {
            return name.clone();
        }
        let code = ir::print_function(self.kernel, function, self);
        let name = self.module.function(&self.kernel[function].name, source_map::marked(self.number, &code));
        self.functions.insert(function, name.clone());
        name
    }

    fn join(&mut self, function: FunctionId) -> String {
        let LoopSchedule::Split(split) = self.stage.loops else { unreachable!("only a split kernel joins") };
        let ty = self.kernel[function].result.value().expect("a joining function has a result");
        let operator = self.function(function);
        self.module.join_ways(split, ty, &operator)
    }

    fn accessor(&mut self, access: &Access) -> String {
        if let Some(name) = self.accessors.get(access) {
            return name.clone();
        }
        if !access.action.measures() {
            self.module.spell(&access.ty);
        }
        let name = self.module.accessor(self.stage, access);
        self.accessors.insert(access.clone(), name.clone());
        name
    }

    /// NVIDIA's compiler may join `abs` and a `max` around it into one instruction, which loses the negation.
    fn signed_abs(&mut self, width: u32) -> String {
        let of_width = |scalar: &str| if width == 1 { scalar.into() } else { format!("vec{width}<{scalar}>") };
        let [signed, unsigned] = ["i32", "u32"].map(of_width);
        let sign = format!("let sign = {unsigned}(x >> {unsigned}(31));");
        let magnitude = format!("{signed}(({unsigned}(x) ^ sign) - sign)");
        self.module.function("abs", format!("(x: {signed}) -> {signed} {{ {sign} return {magnitude}; }}"))
    }

    fn texture(&mut self, parameter: usize) -> String {
        let Slot::Texture(binding) = self.stage.slots[parameter] else { unreachable!("a used texture is bound") };
        texture_name(binding)
    }

    fn spell(&mut self, ty: &Type) -> String {
        self.module.spell(ty)
    }
}

impl<'module> Module<'module> {
    /// Declares what the kernel has at module scope, unless an earlier stage has. No transform changes that.
    fn linker<'a>(&'a mut self, stage: &'a StageCode, kernel: &'a Kernel) -> StageLinker<'a, 'module> {
        let known = self.instances.len();
        let number = intern(&mut self.instances, stage.instance.clone());
        self.uses_subgroups |= stage.instance.uses_subgroups;
        let mut linker =
            StageLinker { module: self, stage, kernel, number, functions: Map::default(), accessors: Map::default() };
        if number == known {
            let globals = ir::print_globals(kernel, &mut linker);
            linker.module.text.push_str(&source_map::marked(number, &globals));
        }
        linker
    }

    /// The function that runs the kernel. It takes the parameters that are not memory.
    pub(super) fn kernel_entry(&mut self, stage: &StageCode) -> String {
        let scheduled;
        let kernel = match stage.loops {
            LoopSchedule::Whole => {
                scheduled = stage.instance.scheduled(stage.schedule);
                &scheduled
            }
            LoopSchedule::Split(split) => {
                scheduled = stage.instance.loops().split(split.ways, stage.schedule);
                &scheduled
            }
            LoopSchedule::Blocked(blocks) => {
                let loops = stage.instance.loops();
                &loops.outlined(&loops.blockable[blocks.blockable]).0
            }
        };
        self.function_of(stage, kernel, kernel.entry())
    }

    /// A function of the stage's kernel after some transforms.
    pub(super) fn function_of(&mut self, stage: &StageCode, kernel: &Kernel, function: FunctionId) -> String {
        self.linker(stage, kernel).function(function)
    }

    /// The operator or the identity of one of the kernel's reductions.
    pub(super) fn kernel_function(&mut self, stage: &StageCode, function: FunctionId) -> String {
        self.linker(stage, &stage.instance.kernel).function(function)
    }

    /// The kernel's own `var<workgroup>` declarations, by their names in the shader.
    pub(super) fn workgroup_variables(&mut self, stage: &StageCode) -> Vec<(String, Type)> {
        let kernel = &stage.instance.kernel;
        let mut linker = self.linker(stage, kernel);
        let variables = kernel.globals_in(AddressSpace::Workgroup);
        variables.map(|(variable, ty)| (linker.global(&variable.name), ty.clone())).collect()
    }

    pub(super) fn in_first_thread_if_asked(&mut self, stage: &StageCode, code: String) -> String {
        if !stage.first_thread_only {
            return code;
        }
        format!("if ({} == 0) {{ {code} }}", self.state(State::Way))
    }
}
