//! Declarations by themselves, with no entry point that reaches them.

use super::{
    function::Passed,
    lowering::{Choices, Lowering},
    signature::texture_type,
};
use crate::{
    Code, Result, Type,
    ir::{self, Kernel},
    syntax::{Kind, NodeId, Tree},
    util::Set,
};

/// The type that a parameter or an override states, unless it depends on what is not settled.
pub fn stated_type(tree: &Tree, declaration: NodeId) -> Option<Type> {
    let choices = Choices::default();
    let mut lowering = Lowering::new(tree, None, &choices);
    match tree.declared_type(declaration) {
        Some(stated) => lowering.resolve(stated).ok(),
        None => {
            let variable = lowering.global(declaration).ok()?;
            lowering.kernel[variable].ty.value().cloned()
        }
    }
}

/// Lowers the main file's types, constants and helpers, for their errors, and gives the code of each. It leaves out
/// those that need a caller's buffers, textures, types or constants.
pub fn helpers(tree: &Tree) -> Result<Vec<Kernel>> {
    let choices = Choices::default();
    let mut lowered = Vec::new();
    for kind in [Kind::Struct, Kind::Alias, Kind::Const, Kind::Function] {
        for declaration in tree.own_globals(kind) {
            let mut lowering = Lowering::new(tree, None, &choices);
            let outcome = match kind {
                Kind::Function => lowering.helper_alone(declaration),
                Kind::Const => lowering.global(declaration).map(drop),
                Kind::Alias if is_texture_alias(tree, declaration) => continue,
                _ => lowering.declared_type(declaration).map(drop),
            };
            match outcome.and_then(|()| ir::validate(&lowering.kernel)) {
                Ok(()) => lowered.push(lowering.kernel),
                // An override has no default.
                Err(error) if error.code() == Code::Argument => {}
                Err(error) => return Err(error),
            }
        }
    }
    Ok(lowered)
}

fn is_texture_alias(tree: &Tree, alias: NodeId) -> bool {
    tree.declared_value(alias).is_some_and(|aliased| texture_type(tree, aliased).is_some())
}

/// Whether a function or its callees call `combine`, for which what looks like a value must be a reduction's target.
fn may_combine(tree: &Tree, function: NodeId) -> bool {
    let mut seen = Set::default();
    let mut pending = vec![function];
    while let Some(id) = pending.pop() {
        if tree.builtin(id) == Some("combine") {
            return true;
        }
        pending.extend(&tree[id].children);
        pending.extend(tree.refers_to(id, Kind::Function).filter(|callee| seen.insert(*callee)));
    }
    false
}

impl Lowering<'_> {
    fn helper_alone(&mut self, function: NodeId) -> Result {
        let tree = self.tree;
        let is_entry =
            ["kernel", "compute", "vertex", "fragment"].iter().any(|marker| tree.attribute(function, marker).is_some());
        let is_binding = |variable| !matches!(tree.address_space(variable), "private" | "workgroup");
        let needs_caller = !tree.type_parameters(function).is_empty() || may_combine(tree, function);
        if is_entry || needs_caller || tree.globals(Kind::Var).any(is_binding) {
            return Ok(());
        }
        let mut passed = Vec::new();
        for parameter in tree.parameters(function) {
            let stated = tree.stated_type(*parameter);
            if texture_type(tree, stated).is_some() {
                return Ok(());
            }
            self.resolve(stated)?;
            let Ok(ty) = self.value_type(stated) else { return Ok(()) };
            passed.push(Passed::Value(ty));
        }
        self.specialize(function, &passed, function).map(drop)
    }
}
