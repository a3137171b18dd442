//! From a syntax tree to a kernel: its signature, its code with holes for memory, and how it touches each buffer.
//!
//! A [`Definition`] is the source. An [`Instance`] fixes its type parameters and constants. An [`Analysis`] fixes the
//! launch's range and the buffers' shapes too, and says which elements each item may reach.

mod affine;
mod evaluate;
mod instance;
mod lower;
mod reach;
mod signature;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod types;

use std::{cell::RefCell, rc::Rc};

pub use instance::*;
pub use reach::{Analysis, Edge, Near, Reach};
pub use signature::{Operator, Parameter, Role};

use crate::{
    Result, Type, Value,
    error::bail,
    util::{Map, Shared, commas},
    wgsl::{Id, Kind, Tree},
};
use evaluate::Evaluator;

const INSTANCES_KEPT: usize = 256;

/// What settles an instance: a type for each type parameter, and the overrides that were set.
#[derive(Clone, Default)]
pub struct Choices {
    types: Vec<(Id, Type)>,
    constants: Vec<(Id, Value)>,
}

impl PartialEq for Choices {
    fn eq(&self, other: &Self) -> bool {
        // The two zeros are equal as numbers.
        let is_negative =
            |(_, value): &(Id, Value)| matches!(value, Value::Number(number) if number.is_sign_negative());
        self.types == other.types
            && self.constants == other.constants
            && self.constants.iter().map(is_negative).eq(other.constants.iter().map(is_negative))
    }
}

pub struct Definition {
    pub tree: Rc<Tree>,
    entry: Id,
    pub parameters: Rc<[Parameter]>,
    /// Written as a plain `@compute` shader.
    pub is_shader: bool,
    instances: RefCell<Vec<(Choices, Shared<Instance>)>>,
}

impl Definition {
    pub fn parse(source: &str, entry: Option<&str>, is_shader: bool) -> Result<Self> {
        let tree = Tree::parse(source)?;
        let entry = signature::find_entry(&tree, entry, is_shader)?;
        let parameters = signature::parameters(&tree, entry, is_shader)?.into();
        Ok(Self { tree: Rc::new(tree), entry, parameters, is_shader, instances: RefCell::default() })
    }

    pub fn name(&self) -> &str {
        self.tree.word(self.entry)
    }

    fn globals(&self, kind: Kind) -> impl Iterator<Item = Id> {
        self.tree.declarations.iter().copied().filter(move |id| self.tree[*id].kind == kind)
    }

    /// Whether the source alone settles an instance.
    pub fn is_complete(&self) -> bool {
        self.tree.list(self.entry, 1).is_empty()
            && self.globals(Kind::Override).all(|id| self.tree.declared_value(id).is_some())
    }

    /// The structs that a buffer can hold.
    pub fn structs(&self) -> Vec<Type> {
        let choices = Choices::default();
        let mut evaluator = Evaluator::new(&self.tree, &choices);
        self.globals(Kind::Struct).filter_map(|id| evaluator.declared(id).ok()).filter(Type::is_sized).collect()
    }

    /// The instance for arguments of these types, listed by parameter.
    pub fn instance(&self, given: &[Option<&Type>], constants: &[(String, Value)]) -> Result<Shared<Instance>> {
        let choices = Choices { types: self.settle(given)?, constants: self.overrides(constants)? };
        let mut instances = self.instances.borrow_mut();
        if let Some((_, instance)) = instances.iter().find(|entry| entry.0 == choices) {
            return Ok(instance.clone());
        }
        let instance = Shared::new(lower::lower(self, choices.clone())?);
        if instances.len() == INSTANCES_KEPT {
            instances.remove(0);
        }
        instances.push((choices, instance.clone()));
        Ok(instance)
    }

    fn settle(&self, given: &[Option<&Type>]) -> Result<Vec<(Id, Type)>> {
        let (tree, wanted) = (&self.tree, self.tree.list(self.entry, 1));
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let mut settled = Map::default();
        // A reduction's target may be wider than its input, so it has the last word.
        for targets in [false, true] {
            for (parameter, ty) in self.parameters.iter().zip(given) {
                if let Some(ty) = ty.filter(|_| matches!(parameter.role, Role::Reduce { .. }) == targets) {
                    let ty = if parameter.indexed { ty.array(0) } else { ty.clone() };
                    types::unify(tree, tree.child(parameter.node, 2), &ty, &mut settled);
                }
            }
        }
        let settle = |id: &Id| match settled.remove(id) {
            Some(ty) => Ok((*id, ty)),
            None => bail!(Argument, "no buffer settles the type parameter '{}'", tree.word(*id)),
        };
        wanted.iter().map(settle).collect()
    }

    fn overrides(&self, constants: &[(String, Value)]) -> Result<Vec<(Id, Value)>> {
        let (tree, mut found) = (&self.tree, Vec::new());
        for (name, value) in constants {
            let number = |id: Id| tree.attribute(id, "id").and_then(|id| tree.optional(id, 0)).map(|id| tree.text(id));
            let Some(id) = self.globals(Kind::Override).find(|id| tree.word(*id) == name || number(*id) == Some(name))
            else {
                let known: Vec<Id> = self.globals(Kind::Override).collect();
                let known = commas(known.len(), &mut |k| tree.word(known[k]).into());
                bail!(Argument, "there is no override '{name}'; the source has [{known}]");
            };
            found.insert(found.partition_point(|other: &(Id, Value)| other.0 < id), (id, value.clone()));
        }
        Ok(found)
    }
}

impl std::str::FromStr for Type {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some(scalar) = crate::Scalar::named(text) {
            return Ok(scalar.into());
        }
        let tree = Tree::parse(&format!("alias Element = {text};")).ok().filter(|tree| tree.declarations.len() == 1);
        match tree.and_then(|tree| Evaluator::new(&tree, &Choices::default()).declared(tree.declarations[0]).ok()) {
            Some(ty) => Ok(ty),
            None => bail!(
                Type,
                "'{text:.100}' is not an element type; use one like 'f32', 'u8' or 'vec3f', or a kernel's struct"
            ),
        }
    }
}
