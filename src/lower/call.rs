//! Calls of constructors and of built-in functions.

use super::{
    lowering::{Lowering, Operand},
    texture::is_texture_function,
};
use crate::{
    Result, Scalar, Type,
    ir::{Action, Builtin, Constructor, Effect, ExpressionId, Operation, shorthand},
    syntax::{Kind, NodeId, reject},
};

/// The action of a function that takes memory, and how many arguments follow that.
fn action_of(name: &str) -> Option<(Action, usize)> {
    let atomic = Builtin::named(name).filter(|builtin| builtin.effect == Effect::Atomic);
    Some(match (name, atomic.and_then(|builtin| builtin.name.strip_prefix("atomic"))) {
        ("combine", _) => (Action::Combine, 1),
        ("arrayLength", _) => (Action::Length, 0),
        ("shape", _) => (Action::Shape, 0),
        ("workgroupUniformLoad", _) => (Action::UniformLoad, 0),
        (_, Some(atomic @ "Load")) => (Action::Atomic(atomic), 0),
        (_, Some(atomic @ "CompareExchangeWeak")) => (Action::Atomic(atomic), 2),
        (_, atomic) => (Action::Atomic(atomic?), 1),
    })
}

impl<'a> Lowering<'a> {
    /// The predeclared name that a call uses. A parameter may be called `shape` or `copy`, and leave that in reach.
    pub fn predeclared_callee(&self, call: NodeId) -> Option<&'a str> {
        let tree = self.tree;
        let callee = tree.child(call, 0);
        let is_hidden =
            |declaration: NodeId| tree[declaration].is_global || tree[declaration].kind == Kind::TypeParameter;
        (!tree[callee].declaration.is_some_and(is_hidden)).then(|| tree.word(callee))
    }

    pub fn call(&mut self, id: NodeId) -> Result<ExpressionId> {
        let tree = self.tree;
        let callee = tree.child(id, 0);
        let arguments = &tree[id].children[1..];
        if let Some(function) = tree.refers_to(callee, Kind::Function) {
            return self.call_helper(id, function, arguments);
        }
        let name = self.predeclared_callee(id);
        if let Some(function) = name.filter(|name| is_texture_function(name)) {
            return self.call_on_texture(id, function, arguments);
        }
        if let Some((action, count)) = name.and_then(action_of) {
            if arguments.len() != count + 1 {
                reject!(tree, id, "{} takes {} arguments, not {}", tree.word(callee), count + 1, arguments.len());
            }
            return self.call_on_memory(id, action, arguments);
        }
        let operation = match name {
            Some(name) => self.predeclared_operation(callee, name)?,
            None => Operation::Construct(Constructor::Of(self.resolve(callee)?)),
        };
        let mut values = self.values(arguments)?;
        let Operation::Construct(Constructor::Of(ty)) = operation.clone() else {
            return self.add(operation, values, id);
        };
        if !ty.is_sized() {
            reject!(tree, id, "only a buffer can be {ty}");
        }
        for (position, value) in values.iter_mut().enumerate() {
            match &ty {
                Type::Array(element, _) => *value = self.kernel.wrapped(*value, element)?,
                Type::Struct(structure) if position < structure.members.len() => {
                    *value = self.kernel.wrapped(*value, &structure.members[position].ty)?;
                }
                _ => {}
            }
        }
        let made = self.add(operation, values, id)?;
        self.kernel.wrapped(made, &ty)
    }

    fn values(&mut self, arguments: &[NodeId]) -> Result<Vec<ExpressionId>> {
        arguments.iter().map(|argument| self.value(*argument)).collect()
    }

    fn predeclared_operation(&mut self, callee: NodeId, name: &str) -> Result<Operation> {
        let template = &self.tree[callee].children[..];
        let shape = shorthand(name);
        Ok(match (name, template, Builtin::named(name)) {
            ("copy" | "assert" | "print", ..) => reject!(self.tree, callee, "{name} gives no value"),
            ("bitcast", [ty], _) => Operation::Bitcast(self.resolve(*ty)?),
            ("array", [], _) => Operation::Construct(Constructor::Array),
            (_, [], Some(builtin)) => Operation::Builtin(builtin),
            _ => match shape.as_ref().filter(|shape| shape.scalar.is_none() && template.is_empty()) {
                Some(shape) => Operation::Construct(Constructor::Shaped(shape.of(Scalar::F32))),
                None if name == "array" || shape.is_some() || Scalar::named(name).is_some() => {
                    Operation::Construct(Constructor::Of(self.resolve(callee)?))
                }
                None => {
                    Operation::Foreign(name.into(), template.iter().map(|ty| self.resolve(*ty)).collect::<Result<_>>()?)
                }
            },
        })
    }

    /// Some of these functions also take a pointer to one of the kernel's own variables.
    fn call_on_memory(&mut self, id: NodeId, action: Action, arguments: &[NodeId]) -> Result<ExpressionId> {
        let name = self.tree.word(self.tree.child(id, 0));
        let first = self.operand(arguments[0])?;
        let mut rest = self.values(&arguments[1..])?;
        match (first, Builtin::named(name)) {
            (Operand::Value(pointer), Some(builtin)) => {
                rest.insert(0, pointer);
                self.add(Operation::Builtin(builtin), rest, id)
            }
            (Operand::Place(place) | Operand::Pointer(place), _)
                if !action.measures() || matches!(place.ty(), Type::Array(_, 0)) =>
            {
                self.access(&place, action, rest, id)
            }
            _ if action.measures() => reject!(self.tree, id, "{name} needs a parameter that is a buffer"),
            _ => reject!(self.tree, id, "{name} needs a parameter that is marked @reduce"),
        }
    }
}
