//! The kernel's own parameters: their types, and the operators of its reductions.

use super::{Binding, Lowering};
use crate::{
    Result, Scalar, Type,
    kernel::{
        Function, Parameter, Role, Use,
        signature::{array_element, only_member},
    },
    wgsl::{Id, Kind, reject},
};

fn may_have(parameter: &Parameter, ty: &Type) -> bool {
    match parameter.role {
        Role::Index | Role::Range | Role::GroupSize => {
            matches!(ty.components(), Some((Scalar::U32 | Scalar::I32, ..4)))
        }
        Role::Builtin(name) => {
            let is_vector = name.ends_with("_id") && !name.starts_with("sub") || name == "num_workgroups";
            *ty == Type::of_width(Scalar::U32, if is_vector { 3 } else { 1 })
        }
        Role::Value | Role::Uniform => ty.is_sized() && !ty.has_atomics(),
        Role::Buffer | Role::Local => !ty.contains(Scalar::Bool) && (ty.is_sized() || !parameter.indexed),
        Role::Reduce { operator: None } => ty.is_sized() && !ty.has_atomics() && !ty.contains(Scalar::Bool),
        Role::Reduce { operator: Some(operator) } => {
            ty.components().is_some_and(|(s, _)| s != Scalar::Bool && !(s.is_float() && operator.is_bitwise()))
        }
    }
}

impl Lowering<'_> {
    pub(super) fn parameter(&mut self, position: usize) -> Result {
        let (tree, parameter) = (self.tree, &self.parameters[position]);
        let mut node = tree.child(parameter.node, 2);
        node = only_member(tree, node).filter(|_| parameter.wrapped).unwrap_or(node);
        node = array_element(tree, node).filter(|_| parameter.indexed).map_or(node, |element| element.0);
        let ty = self.evaluator.resolve(node)?;
        if !may_have(parameter, &ty) {
            reject!(tree, parameter.node, "'{}' cannot have the type {ty}", tree.text(parameter.node));
        }
        match parameter.role {
            Role::Buffer | Role::Local => {}
            Role::Uniform => self.check_whole(&ty, parameter.node)?,
            _ => self.check_constructible(&ty, parameter.node)?,
        }
        self.cooperates |= parameter.role == Role::Local;
        self.uses_subgroups |= matches!(parameter.role, Role::Builtin(name) if name.contains("subgroup"));
        self.uses.push(Use {
            ty: ty.clone(),
            reads: false,
            writes: false,
            measured: false,
            plain: true,
            moved_whole: false,
            operator: None,
            identity: None,
        });
        let binding = if parameter.role.is_memory() {
            Binding::Place(self.root(position))
        } else {
            Binding::Value(Some(ty.clone()))
        };
        self.bindings.insert(parameter.node, binding);
        tree.attribute(parameter.node, "reduce").map_or(Ok(()), |attribute| self.reduction(position, attribute, &ty))
    }

    /// Lowers the operator and the identity that a `@reduce` attribute takes from the source.
    fn reduction(&mut self, position: usize, attribute: Id, ty: &Type) -> Result {
        let tree = self.tree;
        if let Some(function) = tree.refers_to(tree.child(attribute, 0), Kind::Function) {
            let operands = [(None, Some(ty.clone())), (None, Some(ty.clone()))];
            let (operator, result) = self.specialize(function, attribute, &operands)?;
            let takes = |this: &mut Self, id: Id| {
                this.evaluator.resolve(tree.child(id, 2)).is_ok_and(|t| t.widened() == ty.widened())
            };
            if result.map(|result| result.widened()) != Some(ty.widened())
                || !tree.list(function, 2).iter().all(|id| takes(self, *id))
            {
                reject!(tree, attribute, "the operator '{}' must take two {ty} and return one", tree.word(function));
            }
            self.uses[position].operator = Some(operator);
        }
        if let Some(identity) = tree.optional(attribute, 1) {
            let value = ty.wrap(&self.expression(identity)?.text);
            let text = format!("() -> {} {{ {}return {value}; }}", self.spell(ty), self.mark(identity));
            self.functions.push(Function { name: "identity".into(), text });
            self.uses[position].identity = Some(self.functions.len() - 1);
        }
        Ok(())
    }
}
