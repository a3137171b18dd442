//! A kernel's own code within a shader.

use super::{Module, source_map};
use crate::{
    Type,
    kernel::{FunctionId, Hole, Instance, Variant},
    plan::program::{StageCode, Work},
    util::{Shared, intern},
};

impl Module<'_> {
    /// The statement that runs the kernel. `arguments` has a value and a comma for each parameter that is not memory.
    pub(super) fn call_kernel(&mut self, form: &StageCode, arguments: String) -> String {
        let variant = match form.schedule {
            schedule if schedule.predicates => Variant::Predicated,
            schedule if schedule.unrolling > 1 => Variant::Tuned,
            _ => Variant::AsWritten,
        };
        let kernel = self.kernel_function(form, form.instance.body(variant));
        let start = if form.schedule.predicates { "kg_active = kg_inside; " } else { "" };
        format!("{start}{kernel}({});", arguments.trim_end_matches(", "))
    }

    /// The kernel's own `var<workgroup>` declarations, by their names in the shader.
    pub(super) fn workgroup_variables(&mut self, form: &StageCode) -> Vec<(String, Type)> {
        let number = self.declare(&form.instance);
        form.instance.workgroup_variables.iter().map(|(name, ty)| (prefixed(name, number), ty.clone())).collect()
    }

    /// Filters of diagnostics may clash. They matter only to a kernel that has groups, and a shader holds one at most.
    pub(super) fn add_kernel_directives<'s>(&'s self, directives: &mut Vec<&'s str>) {
        let forms = || self.program.bodies.iter().flat_map(|body| &body.stages);
        for instance in &self.instances {
            let has_groups =
                forms().any(|form| form.instance == *instance && form.work == Work::Items && form.workgroup.is_some());
            for directive in instance.directives.iter().filter(|line| has_groups || !line.starts_with("diagnostic")) {
                intern(directives, directive);
            }
        }
    }

    /// One of the kernel's functions, for this form's slots.
    pub(super) fn kernel_function(&mut self, form: &StageCode, function: FunctionId) -> String {
        let number = self.declare(&form.instance);
        let mut filled = vec![None; form.instance.sites.len() + form.instance.functions.len()];
        self.fill(form, number, function, &mut filled)
    }

    fn fill(&mut self, form: &StageCode, number: usize, function: usize, filled: &mut [Option<String>]) -> String {
        let (instance, mut text) = (&form.instance, String::new());
        for character in instance.functions[function].text.chars() {
            let hole = Hole::of(character);
            let position = match hole {
                Some(Hole::Site(site)) => site,
                Some(Hole::Function(callee)) => instance.sites.len() + callee,
                _ => {
                    text.push(character);
                    continue;
                }
            };
            let name = filled[position].take().unwrap_or_else(|| match hole {
                Some(Hole::Function(callee)) => self.fill(form, number, callee, filled),
                _ => self.accessor(form, &instance.sites[position]),
            });
            text.push_str(&name);
            filled[position] = Some(name);
        }
        self.function(&instance.functions[function].name, source_map::from_source(number, &prefixed(&text, number)))
    }

    /// Declares what a kernel has at module scope, and gives the number that sets its names apart.
    fn declare(&mut self, instance: &Shared<Instance>) -> usize {
        let (known, number) = (self.instances.len(), intern(&mut self.instances, instance.clone()));
        if number == known {
            instance.types.iter().for_each(|ty| drop(self.spell(ty)));
            let globals = prefixed(&instance.globals, number);
            self.text.push_str(&source_map::from_source(number, &globals));
            self.uses_subgroups |= instance.uses_subgroups;
        }
        number
    }
}

fn prefixed(text: &str, instance: usize) -> String {
    text.replace(Hole::Prefix.char(), &format!("kg_g{instance}_"))
}
