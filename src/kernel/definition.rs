//! A source with one entry point, and the instances that calls have needed.

use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

use super::instance::Instance;
use crate::{
    Result, Scalar, Type, Value,
    error::bail,
    ir::Parameter,
    lower::{self, Choices, Signature},
    syntax::{self, Kind, NodeId, Tree},
    util::{Shared, commas},
};

const INSTANCES_KEPT: usize = 256;

pub struct Definition {
    pub(super) tree: Rc<Tree>,
    pub(super) signature: Signature,
    pub parameters: Rc<[Parameter]>,
    /// Written as a plain `@compute` shader.
    pub is_shader: bool,
    /// Each `override`, with the number of its `@id`.
    overrides: Vec<(NodeId, Option<i64>)>,
    instances: RefCell<Vec<(Choices, Shared<Instance>)>>,
}

thread_local!(static ALIVE: RefCell<Vec<Weak<Definition>>> = const { RefCell::new(Vec::new()) });

impl Definition {
    /// Of a source with no name and no imports.
    pub fn parse(source: &str, entry: Option<&str>, is_shader: bool) -> Result<Shared<Self>> {
        Self::new(syntax::parse(source, Self::default_file(is_shader))?.into(), entry, is_shader)
    }

    /// What errors call a source that has no name.
    pub fn default_file(is_shader: bool) -> &'static str {
        if is_shader { "<shader>" } else { "<kernel>" }
    }

    /// While a definition lives, the same source gives it again, and with it its plans and pipelines.
    pub fn new(tree: Rc<Tree>, entry: Option<&str>, is_shader: bool) -> Result<Shared<Self>> {
        let signature = Signature::find(&tree, entry, is_shader)?;
        ALIVE.with_borrow_mut(|alive| {
            alive.retain(|definition| definition.strong_count() > 0);
            let is_same = |known: &Rc<Self>| {
                known.is_shader == is_shader
                    && known.signature.entry == signature.entry
                    && known.tree.source == tree.source
            };
            if let Some(known) = alive.iter().filter_map(Weak::upgrade).find(is_same) {
                return Ok(Shared(known));
            }
            let parameters = signature.parameters.clone();
            let overrides = lower::overrides(&tree);
            let definition =
                Rc::new(Self { tree, signature, parameters, is_shader, overrides, instances: RefCell::default() });
            alive.push(Rc::downgrade(&definition));
            Ok(Shared(definition))
        })
    }

    pub fn name(&self) -> &str {
        self.tree.word(self.signature.entry)
    }

    /// Whether the source alone settles an instance.
    pub fn is_complete(&self) -> bool {
        self.tree.type_parameters(self.signature.entry).is_empty()
            && self.overrides.iter().all(|(declaration, _)| self.tree.declared_value(*declaration).is_some())
    }

    /// Its one instance, if it is complete.
    pub fn sole_instance(&self) -> Result<Option<Shared<Instance>>> {
        if !self.is_complete() {
            return Ok(None);
        }
        self.instance(&[], &[]).map(Some).map_err(|error| error.within(format_args!("kernel '{}'", self.name())))
    }

    pub fn structs(&self) -> Vec<Type> {
        structs(&self.tree)
    }

    /// The instance for arguments of these types, listed by parameter.
    pub fn instance(&self, given: &[Option<&Type>], constants: &[(String, Value)]) -> Result<Shared<Instance>> {
        let choices =
            Choices { types: self.signature.settle(&self.tree, given)?, constants: self.constants(constants)? };
        let mut instances = self.instances.borrow_mut();
        if let Some((_, instance)) = instances.iter().find(|(made_for, _)| *made_for == choices) {
            return Ok(instance.clone());
        }
        let instance = Shared::new(Instance::new(lower::lower(&self.tree, &self.signature, &choices)?)?);
        if instances.len() == INSTANCES_KEPT {
            instances.remove(0);
        }
        instances.push((choices, instance.clone()));
        Ok(instance)
    }

    fn constants(&self, given: &[(String, Value)]) -> Result<Vec<(NodeId, Value)>> {
        let mut found = Vec::<(NodeId, Value)>::new();
        for (name, value) in given {
            let is_meant = |(id, number): &&(NodeId, Option<i64>)| {
                self.tree.word(*id) == name || number.is_some_and(|number| number.to_string() == *name)
            };
            let Some(&(id, _)) = self.overrides.iter().find(is_meant) else {
                let known = commas(self.overrides.len(), &mut |k| self.tree.word(self.overrides[k].0).into());
                bail!(Argument, "there is no override '{name}'; the source has [{known}]");
            };
            found.insert(found.partition_point(|(other, _)| *other < id), (id, value.clone()));
        }
        Ok(found)
    }
}

/// The structs that a buffer can hold.
pub(super) fn structs(tree: &Tree) -> Vec<Type> {
    lower::declared_types(tree, Kind::Struct).into_iter().filter(Type::is_sized).collect()
}

impl std::str::FromStr for Type {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some(scalar) = Scalar::named(text) {
            return Ok(scalar.into());
        }
        let tree = syntax::parse(&format!("alias Element = {text};"), "<type>").ok();
        match tree
            .filter(|tree| tree.declarations.len() == 1)
            .and_then(|tree| lower::declared_types(&tree, Kind::Alias).pop())
        {
            Some(ty) => Ok(ty),
            None => bail!(
                Type,
                "'{text:.100}' is not an element type; use one like 'f32', 'u8' or 'vec3f', or a kernel's struct"
            ),
        }
    }
}
