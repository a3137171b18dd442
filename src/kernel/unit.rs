//! A file that is parsed once for all its kernels, and that others can import.

use std::rc::Rc;

use super::definition::{self, Definition};
use crate::{
    Result, Type,
    ir::Operation,
    lower,
    syntax::{self, File, Tree},
    util::Shared,
};

pub struct Unit {
    pub file: Rc<File>,
    tree: Rc<Tree>,
    /// Its own kernels, and not those of its imports.
    pub kernels: Vec<Shared<Definition>>,
}

fn entry_points(tree: &Rc<Tree>, is_shader: bool) -> Result<Vec<Shared<Definition>>> {
    let entries = tree.entry_points(if is_shader { "compute" } else { "kernel" });
    entries.iter().map(|entry| Definition::new(tree.clone(), Some(tree.word(*entry)), is_shader)).collect()
}

impl Unit {
    /// What errors call one that has no name.
    pub const DEFAULT_FILE: &str = "<module>";

    /// Checks the helpers too, which no kernel may call as yet.
    pub fn parse(file: Rc<File>) -> Result<Self> {
        let tree = Rc::new(syntax::parse_file(&file)?);
        let kernels = entry_points(&tree, false)?;
        lower::helpers(&tree)?;
        Ok(Self { file, tree, kernels })
    }

    /// With those of its imports.
    pub fn structs(&self) -> Vec<Type> {
        definition::structs(&self.tree)
    }

    /// Finds the errors that need no browser. As there is none to ask, a function that we do not know is one of them,
    /// unless the caller vouches for it.
    #[cfg(any(feature = "bindings", all(test, not(target_arch = "wasm32"))))]
    pub fn check_offline(&self, is_newer_builtin: &dyn Fn(&str) -> bool) -> Result {
        let mut instances = Vec::new();
        for definition in self.kernels.iter().chain(&entry_points(&self.tree, true)?) {
            instances.extend(definition.sole_instance()?);
        }
        let helpers = lower::helpers(&self.tree)?;
        let code = instances.iter().map(|instance| &instance.kernel).chain(&helpers);
        for expression in code.flat_map(|kernel| kernel.expressions.iter()) {
            if let Operation::Foreign(name, _) = &expression.operation
                && !is_newer_builtin(name)
            {
                let source = &self.tree.source;
                return Err(source.error(expression.span, format_args!("there is no function '{name}'")));
            }
        }
        Ok(())
    }
}
