//! Constants, overrides and variables at module scope.

use super::{literal, lowering::Lowering};
use crate::{
    Result, Type,
    error::bail,
    ir::{AddressSpace, ExpressionId, Global, Storage, ValueType, VariableId},
    syntax::{Kind, NodeId, reject},
};

/// A declaration's type and its first value.
pub struct Initialized {
    pub ty: ValueType,
    pub value: ExpressionId,
    pub is_annotated: bool,
}

impl Lowering<'_> {
    /// With no value, it is zero. `value` is the declared one, if the caller has lowered it.
    pub fn initialized(&mut self, declaration: NodeId, value: Option<ExpressionId>) -> Result<Initialized> {
        let tree = self.tree;
        let stated = tree.declared_type(declaration).map(|ty| self.value_type(ty)).transpose()?;
        let is_annotated = stated.is_some();
        let (ty, value) = match (stated, value) {
            (Some(ValueType::Concrete(ty)), Some(value)) => {
                (ValueType::Concrete(ty.clone()), self.kernel.wrapped(value, &ty)?)
            }
            (Some(ValueType::Concrete(ty)), None) => {
                (ValueType::Concrete(ty.clone()), self.kernel.zero(ty, tree[declaration].span)?)
            }
            (Some(pointer), Some(value)) => (pointer, value),
            (None, Some(value)) if tree[declaration].kind == Kind::Const => (self.kernel[value].ty.widened(), value),
            (None, Some(value)) => (self.kernel[value].ty.widened().concretized(), value),
            _ => reject!(tree, declaration, "'{}' needs a type or a value", tree.word(declaration)),
        };
        Ok(Initialized { ty, value, is_annotated })
    }

    pub fn declare_constant(&mut self, declaration: NodeId, initialized: &Initialized) -> Result<VariableId> {
        let Initialized { ty, value, is_annotated } = initialized;
        let value = &self.kernel[*value];
        if !value.is_constant {
            reject!(self.tree, declaration, "the value of '{}' is not a constant", self.tree.word(declaration));
        }
        let constant = value.constant.as_ref().and_then(|constant| constant.converted(&value.ty, ty));
        Ok(self.declare(declaration, Storage::Constant(constant), ty.clone(), *is_annotated))
    }

    /// Declares a global at its first use.
    pub fn global(&mut self, declaration: NodeId) -> Result<VariableId> {
        let tree = self.tree;
        let global = match (tree[declaration].kind, tree.address_space(declaration)) {
            (Kind::Var, "private") => self.own_variable(declaration, AddressSpace::Private)?,
            (Kind::Var, "workgroup") => self.own_variable(declaration, AddressSpace::Workgroup)?,
            (Kind::Var, _) => {
                reject!(tree, declaration, "'{}' is no buffer, texture or sampler of WGSL", tree.word(declaration))
            }
            (kind, _) => {
                let initialized =
                    if kind == Kind::Override { self.overridden(declaration) } else { self.as_declared(declaration) }?;
                let variable = self.declare_constant(declaration, &initialized)?;
                Global { variable, value: Some(initialized.value), span: tree[declaration].span }
            }
        };
        let variable = global.variable;
        self.kernel.globals.push(global);
        Ok(variable)
    }

    fn as_declared(&mut self, declaration: NodeId) -> Result<Initialized> {
        let value = self.tree.declared_value(declaration).map(|value| self.value(value)).transpose()?;
        self.initialized(declaration, value)
    }

    fn own_variable(&mut self, declaration: NodeId, space: AddressSpace) -> Result<Global> {
        let Initialized { ty, value, is_annotated } = self.as_declared(declaration)?;
        let has_value = self.tree.declared_value(declaration).is_some();
        if !self.kernel[value].is_constant || (has_value && space == AddressSpace::Workgroup) {
            reject!(self.tree, declaration, "'{}' cannot start with this value", self.tree.word(declaration));
        }
        if ty.value().is_some_and(Type::has_atomic_floats) {
            reject!(self.tree, declaration, "an atomic<f32> must lie in a buffer, or in a parameter that is @local");
        }
        let variable = self.declare(declaration, Storage::Var(space), ty, is_annotated);
        if space == AddressSpace::Private {
            self.resets.push((variable, value));
        }
        // A type that is left to the value may have no name, like the result of `modf`.
        let value = if is_annotated { None } else { Some(value) };
        Ok(Global { variable, value, span: self.tree[declaration].span })
    }

    /// Unlike a constant, an override is never abstract.
    fn overridden(&mut self, declaration: NodeId) -> Result<Initialized> {
        let tree = self.tree;
        let name = tree.word(declaration);
        let given = self.choices.constants.iter().find(|(overridden, _)| *overridden == declaration);
        let Some((_, given)) = given else {
            if tree.declared_value(declaration).is_none() {
                bail!(Argument, "the override '{name}' has no default; set it in 'constants'");
            }
            return Ok(Initialized { is_annotated: true, ..self.as_declared(declaration)? });
        };
        // The default may depend on an override that has none.
        let ty = match tree.declared_type(declaration) {
            Some(stated) => self.value_type(stated)?,
            None => self.as_declared(declaration)?.ty,
        };
        let Some(scalar) = ty.value() else { reject!(tree, declaration, "state the type of '{name}'") };
        let literal =
            literal::of_value(given, scalar).map_err(|error| error.within(format_args!("constant '{name}'")))?;
        Ok(Initialized { value: self.kernel.literal(literal, tree[declaration].span)?, ty, is_annotated: true })
    }
}
