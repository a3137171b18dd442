//! Loops over a buffer take four passes at a time, so that their loads overlap.
//!
//! Drivers do that for a loop with constant bounds, and a kernel's bounds mostly come with the launch. On an H100 it
//! nearly halves the time of an n-body kernel.

use super::{Binding, Lowering, predicate::contains};
use crate::{
    Result, Type,
    kernel::Hole,
    wgsl::{Id, Kind, Tree},
};

const PASSES: usize = 4;
/// A longer body has enough to do between its loads.
const LONGEST_BYTES: usize = 600;
/// WGSL allows 127 levels of braces, and a variant may double those of a function this deep.
pub const DEEPEST: u32 = 60;

fn has_loop(tree: &Tree, id: Id) -> bool {
    matches!(tree[id].kind, Kind::For | Kind::Loop) || tree[id].children.iter().any(|child| has_loop(tree, *child))
}

/// Whether an expression names the loop's counter, or something declared inside the loop.
fn moves_with(tree: &Tree, counter: Id, id: Id) -> bool {
    let is_inner =
        |declaration: Id| !tree[declaration].global && tree[declaration].span.start >= tree[counter].span.start;
    tree[id].declaration.is_some_and(is_inner)
        || tree[id].children.iter().any(|child| moves_with(tree, counter, *child))
}

/// Whether each pass loads another element. Other loops have nothing to overlap.
fn loads_anew(tree: &Tree, counter: Id, id: Id) -> bool {
    let targets = usize::from(tree[id].kind == Kind::Assign && tree.word(id) == "=");
    (tree[id].kind == Kind::Index && moves_with(tree, counter, tree.child(id, 1)))
        || tree[id].children.iter().skip(targets).any(|child| loads_anew(tree, counter, *child))
}

impl Lowering<'_> {
    /// Whether an expression is sure to give the same each time, and to do nothing else.
    fn is_invariant(&self, id: Id) -> bool {
        let (tree, node) = (self.tree, &self.tree[id]);
        match (node.kind, node.declaration) {
            (Kind::Call, _) if matches!(tree.builtin(node.children[0]), Some("arrayLength" | "shape")) => true,
            (Kind::Name, Some(declaration)) => {
                let is_value = matches!(self.bindings.get(&declaration), Some(Binding::Value(_)));
                is_value && !node.is_pointer && tree[declaration].kind != Kind::Var
            }
            _ => node.children.iter().all(|child| self.is_invariant(*child)),
        }
    }

    /// Whether copies of a body, in a few more braces, keep within WGSL's limits on variables and nesting.
    pub(super) fn may_repeat(&self, body: Id) -> bool {
        let is_shallow = self.stack.last().is_some_and(|(function, _)| self.tree[*function].depth <= DEEPEST);
        is_shallow && !self.declares_large_variable(body)
    }

    fn declares_large_variable(&self, id: Id) -> bool {
        let is_small = matches!(self.bindings.get(&id), Some(Binding::Value(Some(ty))) if ty.register_size() <= 16);
        (self.tree[id].kind == Kind::Var && !is_small)
            || self.tree[id].children.iter().any(|child| self.declares_large_variable(*child))
    }

    /// Any `for`. One like `for (var k = a; k < b; k++)` may be unrolled.
    pub(super) fn for_loop(&mut self, id: Id) -> Result<String> {
        let (tree, parts) = (self.tree, &self.tree[id].children);
        let texts = parts.iter().map(|part| self.statement(*part)).collect::<Result<Vec<String>>>()?;
        let [counter, test, step, body] = [0, 1, 2, 3].map(|part| parts[part]);
        let is_word = matches!(self.bindings.get(&counter), Some(Binding::Value(Some(Type::Scalar(scalar)))) if !scalar.is_narrow());
        let suits = tree.counts(parts)
            && is_word
            && (tree.word(test), tree.word(step)) == ("<", "++")
            && texts[3].len() <= LONGEST_BYTES
            && texts[3].chars().any(|character| matches!(Hole::of(character), Some(Hole::Site(_))))
            && loads_anew(tree, counter, body)
            && !has_loop(tree, body)
            && !contains(tree, body, &["break", "continue"])
            && self.is_invariant(tree.child(test, 1))
            && self.evaluator.constant(tree.child(test, 1)).is_none()
            && self.may_repeat(body);
        if !suits || !self.tunes() {
            return Ok(self.splice_with(id, &texts));
        }
        let [start, condition, step, body] = [0, 1, 2, 3].map(|part| &texts[part]);
        let (counter, end) = (tree.word(counter), self.expression(tree.child(test, 1))?.text);
        let passes = format!(" {body} {step};").repeat(PASSES);
        Ok(format!(
            "{{ {start}; while (({condition}) && u32(({end}) - {counter}) >= {PASSES}) {{{passes} }} for (; {condition}; {step}) {body} }}"
        ))
    }
}
