//! A source that others can import, with its kernels.

use std::rc::Rc;

use super::{Kernel, Owner};
use crate::{Result, Type, kernel::Unit, syntax::File};

/// A compiled source with any number of kernels. Other sources see its declarations by [`SourceOptions::import`].
#[derive(Clone)]
pub struct Module {
    pub(crate) unit: Rc<Unit>,
    /// There is none if it was only checked, with no device.
    pub(crate) owner: Owner,
}

impl Module {
    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.unit.file.name
    }

    /// Its own kernels, in order.
    pub fn kernels(&self) -> Vec<Kernel> {
        let Some(home) = &self.owner.0 else { return Vec::new() };
        let kernel = |definition| Kernel { definition, home: home.clone() };
        self.unit.kernels.iter().cloned().map(kernel).collect()
    }

    /// Its kernel of this name.
    pub fn kernel(&self, name: &str) -> Option<Kernel> {
        self.kernels().into_iter().find(|kernel| kernel.name() == name)
    }

    /// The structs of the source and its imports, for use as element types.
    pub fn types(&self) -> Vec<Type> {
        self.unit.structs()
    }
}

/// A source's name, and the modules that it imports.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SourceOptions {
    pub(crate) name: Option<String>,
    pub(crate) imports: Vec<Module>,
}

impl SourceOptions {
    /// No name and no imports.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the source in errors, as a file's path would.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Lets the source see all that the module declares or imports.
    pub fn import(mut self, module: &Module) -> Self {
        self.imports.push(module.clone());
        self
    }

    /// The text as a file of `owner`.
    pub(crate) fn file(&self, text: &str, default_name: &str, mut owner: Owner) -> Result<Rc<File>> {
        let mut imports = Vec::new();
        for module in &self.imports {
            owner.join(&module.owner)?;
            imports.push(module.unit.file.clone());
        }
        Ok(File::new(self.name.as_deref().unwrap_or(default_name), text, &imports))
    }
}
