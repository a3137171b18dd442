//! What each kind of statement stores, and how often loops run.

use super::{Evaluator, Known, Parameters, concrete};
use crate::{
    kernel::affine::{Affine, Interval},
    wgsl::{Id, Kind},
};

impl Evaluator<'_> {
    pub(super) fn statement(&mut self, id: Id) {
        let tree = self.tree;
        let (node, children) = (&tree[id], &tree[id].children[..]);
        match node.kind {
            Kind::Let | Kind::Const | Kind::Var => {
                let value = match tree.declared_value(id) {
                    Some(value) if tree[value].is_pointer => self.evaluate(value),
                    Some(value) => self.value(value),
                    None => Known::Nothing,
                };
                let value = match (node.kind, value) {
                    (Kind::Const, value) => value,
                    (Kind::Var, _) if node.mutations > 0 => Known::Nothing,
                    (_, value) => concrete(value, tree.declared_type(id)),
                };
                self.bind(id, value);
            }
            Kind::Assign => {
                let target = self.evaluate(children[0]);
                if let (Known::Element(parameter, _), true) = (&target, tree.word(id) != "=") {
                    self.loaded |= 1 << parameter & !self.stored;
                }
                children[1..].iter().for_each(|value| drop(self.value(*value)));
                if let Known::Element(parameter, true) = target {
                    self.stored |= 1 << parameter;
                }
            }
            Kind::If => {
                self.branches = true;
                self.value(children[0]);
                self.stored = self.maybe(&children[1..2]) & self.maybe(&children[2..]);
            }
            Kind::For => {
                self.value(children[0]);
                let passes = self.count_loop(children);
                self.repeat(passes, &children[1..]);
            }
            Kind::Loop => {
                // A `continuing` block is such a node too, and `continue` skips the stores before it.
                let stored = std::mem::take(&mut self.stored);
                self.repeat(None, children);
                self.stored = stored;
            }
            Kind::Return => {
                let value = self.value(children[0]);
                self.returns.push((self.stored, value));
                (self.stored, self.certain) = (Parameters::MAX, false);
            }
            Kind::Block => children.iter().for_each(|statement| drop(self.value(*statement))),
            _ => children.iter().for_each(|child| _ = self.maybe(&[*child])),
        }
    }

    /// The passes of such a loop, if its bounds are constants and it runs at all.
    pub fn fixed_passes(&mut self, parts: &[Id]) -> Option<u32> {
        self.steps = 0;
        let passes = self.count_loop(parts)?;
        let (first, end) =
            (self.constant(self.tree.declared_value(parts[0])?)?, self.constant(self.tree.child(parts[1], 1))?);
        (first < end).then_some(passes)
    }

    /// For `for (var k = a; k < b; k++)`, binds the counter to its interval and gives the passes.
    fn count_loop(&mut self, parts: &[Id]) -> Option<u32> {
        let (tree, counter, test, step) = (self.tree, parts[0], parts[1], parts[2]);
        tree.counts(parts).then_some(())?;
        let stride = match tree.word(step) {
            "++" => 1,
            "+=" => self.scalar(tree.child(step, 1))?.point().filter(|stride| *stride > 0)?,
            _ => return None,
        };
        let first = self.scalar(tree.declared_value(counter)?)?;
        let end = self.scalar(tree.child(test, 1))?;
        let last = match tree.word(test) {
            "<" => end.bounds.1 - 1,
            "<=" => end.bounds.1,
            _ => return None,
        };
        let signed = first.signed.or(end.signed).or(Some(true));
        (first.is_faithful() && end.is_faithful() && last + stride <= i32::MAX.into()).then_some(())?;
        let values = Interval(first.bounds.0, last.max(first.bounds.0));
        self.bind(counter, Known::Integers(vec![Some(Affine::within(values, signed))]));
        u32::try_from((values.1 - values.0) / stride + 1).ok()
    }
}
