//! A user's kernel, tied to the runtime that checked it.

use super::Home;
use crate::{ParameterInfo, Type, kernel::Definition, util::Shared};

/// A compiled kernel or plain shader. [`Kernel::call`] makes a command of it.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) definition: Shared<Definition>,
    pub(crate) home: Shared<Home>,
}

impl Kernel {
    /// The name of the entry point.
    pub fn name(&self) -> &str {
        self.definition.name()
    }

    /// Its parameters in order, and then the overrides of its source.
    pub fn parameters(&self) -> Vec<ParameterInfo> {
        self.definition.describe()
    }

    /// The structs of the source and its imports, for use as element types.
    pub fn types(&self) -> Vec<Type> {
        self.definition.structs()
    }
}
