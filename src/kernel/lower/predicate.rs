//! A second text for the kernel, in which branches have become a flag that stores obey, and short loops are gone.
//!
//! A tile runs a kernel for several cells in a row. With a border test in each, drivers leave the cells' loads in
//! turn; with none, they overlap them, which on an H100 is a third faster. Both sides of each `if` then run, which is
//! harmless as long as nothing but stores and the kernel's own variables can change.

use super::{Lowering, Typed, statement::has_effects, unroll::DEEPEST};
use crate::{
    Result,
    wgsl::{Id, Kind, Tree},
};

const UNROLLED_BYTES: usize = 4096;

pub(super) fn contains(tree: &Tree, id: Id, words: &[&str]) -> bool {
    let is_jump = matches!(tree[id].kind, Kind::Return | Kind::Statement) && words.contains(&tree.word(id));
    is_jump || tree[id].children.iter().any(|child| contains(tree, *child, words))
}

impl Lowering<'_> {
    /// Whether the helpers change nothing but buffers.
    pub(super) fn can_predicate(&self, entry: Id) -> bool {
        let tree = self.tree;
        let is_pointer = |parameter: &Id| {
            tree.builtin(tree.child(*parameter, 2)).is_none_or(|name| name == "ptr")
                && tree.refers_to(tree.child(*parameter, 2), Kind::Struct).is_none()
        };
        let takes_pointer = |helper: &super::Specialization| {
            tree.list(helper.function, 2)
                .iter()
                .zip(&helper.memory)
                .any(|(parameter, memory)| memory.is_none() && is_pointer(parameter))
        };
        !self.cooperates
            && self.resets.is_empty()
            && tree[entry].depth <= DEEPEST
            && !self.specializations.iter().any(|entry| takes_pointer(&entry.0))
    }

    /// The statement without its branch, if it has one to lose.
    pub(super) fn predicated(&mut self, id: Id) -> Result<Option<String>> {
        let (tree, Some(innermost)) = (self.tree, self.predicating) else { return Ok(None) };
        Ok(Some(match tree[id].kind {
            Kind::Return => "kg_active = false".into(),
            Kind::If if !contains(tree, id, &["break", "continue"]) => {
                let condition = self.expression(tree.child(id, 0))?.text;
                self.predicating = Some(tree[id].span.start);
                let (then, otherwise) = (self.statement(tree.child(id, 1))?, self.statement(tree.child(id, 2))?);
                self.predicating = Some(innermost);
                let after = if contains(tree, id, &["return"]) { "kg_active | kg_then" } else { "kg_outer" };
                format!(
                    "{{ let kg_test = {condition}; let kg_outer = kg_active; kg_active = kg_outer & kg_test; {then} \
                     let kg_then = kg_active; kg_active = kg_outer & !kg_test; {otherwise} kg_active = {after}; }}"
                )
            }
            // Drivers leave a loop rolled if its indices wrap, and then work them out again for every sweep.
            Kind::For if !contains(tree, id, &["break", "continue"]) => {
                let Some(passes) = self.evaluator.fixed_passes(&tree[id].children) else { return Ok(None) };
                let [start, step, body] = [0, 2, 3].map(|part| self.statement(tree.child(id, part)));
                let pass = format!(" {} {};", body?, step?);
                if pass.len().saturating_mul(passes as usize) > UNROLLED_BYTES || !self.may_repeat(tree.child(id, 3)) {
                    return Ok(Some(format!(
                        "for ({}; {};) {{{pass} }}",
                        start?,
                        self.expression(tree.child(id, 1))?.text
                    )));
                }
                format!("{{ {};{} }}", start?, pass.repeat(passes as usize))
            }
            _ => return Ok(None),
        }))
    }

    /// An assignment to a variable that outlives the innermost `if`, which must obey the flag.
    pub(super) fn predicated_assignment(&self, target: Id, lowered: &Typed, value: &str) -> Option<String> {
        let (tree, innermost, mut root) = (self.tree, self.predicating?, target);
        while tree[root].kind != Kind::Name {
            root = tree.optional(root, 0)?;
        }
        let declaration = tree[root].declaration?;
        (innermost > 0 && (tree[declaration].kind != Kind::Var || tree[declaration].span.start < innermost))
            .then_some(())?;
        let name = &lowered.text;
        Some(match lowered.ty.as_ref().and_then(|ty| ty.components()) {
            Some(_) if tree[target].kind == Kind::Name => format!("{name} = select({name}, {value}, kg_active)"),
            _ => format!("if (kg_active) {{ {name} = {value}; }}"),
        })
    }

    /// `&&` and `||` branch too.
    pub(super) fn predicated_logic(&self, id: Id, operands: &[String]) -> Option<String> {
        let (tree, operator) = (self.tree, self.tree.word(id));
        // A constant on the left may keep the right side from being evaluated at all, errors included.
        let applies = self.predicating.is_some()
            && matches!(operator, "&&" | "||")
            && !has_effects(tree, id)
            && !tree.is_constant(tree.child(id, 0));
        applies.then(|| format!("(({}) {} ({}))", operands[0], &operator[1..], operands[1]))
    }
}
