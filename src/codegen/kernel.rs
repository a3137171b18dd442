//! A kernel's own code within a shader: its IR is printed, with an accessor for each way in which it touches memory.

use super::{Module, source_map};
use crate::{
    Type,
    ir::{self, Access, AddressSpace, FunctionId, Kernel, Linker},
    plan::program::StageCode,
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

    /// The statement that runs the kernel. `arguments` has a value and a comma for each parameter that is not memory.
    pub(super) fn call_kernel(&mut self, stage: &StageCode, arguments: String) -> String {
        let kernel = stage.instance.scheduled(stage.schedule);
        let entry = self.linker(stage, &kernel).function(kernel.entry());
        let flag = if stage.schedule.predicates { "kg_inside" } else { "" };
        format!("{entry}({arguments}{flag});")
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

    /// Each without its semicolon.
    pub(super) fn add_kernel_directives(&self, directives: &mut Vec<String>) {
        for instance in &self.instances {
            let enabled = instance.extensions.iter().map(|extension| format!("enable {extension}"));
            let required = instance.features.iter().map(|feature| format!("requires {feature}"));
            let diverges = instance.allows_divergence && instance.uses_subgroups;
            let filter = diverges.then(|| "diagnostic(off, subgroup_uniformity)".into());
            enabled.chain(required).chain(filter).for_each(|directive| _ = intern(directives, directive));
        }
    }
}
