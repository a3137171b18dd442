//! Assignments. One to memory becomes a store, one through a swizzle becomes one for each component, and what is narrow
//! wraps.

use super::lowering::{Lowering, Operand};
use crate::{
    Result,
    ir::{Action, BinaryOperator, Block, Constructor, ExpressionId, Operation, StatementKind, ValueType, swizzle},
    syntax::{Kind, NodeId, reject},
};

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

/// What an assignment changes.
struct Target {
    whole: Operand,
    /// Only these components of it, in this order.
    components: Option<Vec<usize>>,
}

fn letters(components: &[usize]) -> String {
    components.iter().map(|component| COMPONENTS[*component]).collect()
}

impl Lowering<'_> {
    pub fn assignment(&mut self, id: NodeId, block: &mut Block) -> Result {
        let tree = self.tree;
        let target = tree.child(id, 0);
        let word = tree.word(id);
        if tree.builtin(target) == Some("_") && word == "=" {
            return self.discard(tree.child(id, 1), block);
        }
        let operator = BinaryOperator::from_symbol(&word[..word.len() - 1]);
        let Target { mut whole, components } = self.target(target)?;
        let ty = self.type_of(&whole);
        let is_narrow = ty.value().and_then(|ty| ty.components()).is_some_and(|(scalar, _)| scalar.is_narrow());
        let is_named_twice = operator.is_some() && (is_narrow || matches!(whole, Operand::Place(_)));
        if components.is_some() || (is_named_twice && self.has_effects(&whole)) {
            self.pin_operand(&mut whole, block)?;
        }
        let mut value = match tree.optional(id, 1) {
            Some(value) => self.value(value)?,
            None if (ty.is_integer() && ty.width() == Some(1)) || ty == ValueType::Unknown => {
                self.kernel.integer(1, tree[id].span)?
            }
            None => reject!(tree, id, "'{word}' needs an integer, and this is {ty}"),
        };
        if let (Operand::Value(reference), None, false) = (&whole, &components, is_narrow) {
            block.push(self.kernel.assign(*reference, operator, value));
            return Ok(());
        }
        let changed = match &components {
            Some(components) => self.member(whole.clone(), &letters(components), id)?,
            None => whole.clone(),
        };
        let changed_type = self.type_of(&changed);
        if let Some(operator) = operator {
            let old = self.loaded(changed, id)?;
            value = self.add(Operation::Binary(operator), vec![old, value], id)?;
        }
        match components {
            Some(components) => self.store_components(&whole, &components, value, changed_type, id, block),
            None => self.store(&whole, value, id, block),
        }
    }

    /// `_ = …`
    fn discard(&mut self, id: NodeId, block: &mut Block) -> Result {
        let evaluated = match self.operand(id)? {
            Operand::Pointer(place) => place.indices,
            operand if self.as_texture(&operand).is_some() => Vec::new(),
            operand => vec![self.loaded(operand, id)?],
        };
        block.extend(evaluated.into_iter().map(|value| StatementKind::Evaluate(value).at(self.tree[id].span)));
        Ok(())
    }

    fn type_of(&self, operand: &Operand) -> ValueType {
        match operand {
            Operand::Value(value) => self.kernel[*value].ty.clone(),
            Operand::Place(place) | Operand::Pointer(place) => ValueType::Concrete(self.stated_type(place)),
        }
    }

    fn has_effects(&self, operand: &Operand) -> bool {
        match operand {
            Operand::Value(value) => self.kernel[*value].has_effects,
            Operand::Place(place) | Operand::Pointer(place) => {
                place.indices.iter().any(|id| self.kernel[*id].has_effects)
            }
        }
    }

    fn pin_operand(&mut self, operand: &mut Operand, block: &mut Block) -> Result {
        match operand {
            Operand::Value(reference) => self.kernel.pin_indices(*reference, block).map(|pinned| *reference = pinned),
            Operand::Place(place) | Operand::Pointer(place) => self.pin(place, block),
        }
    }

    fn target(&mut self, id: NodeId) -> Result<Target> {
        let tree = self.tree;
        let plain = |whole| Target { whole, components: None };
        let base = match tree[id].kind {
            Kind::Paren => return self.target(tree.child(id, 0)),
            Kind::Member | Kind::Index => self.target(tree.child(id, 0))?,
            _ => return self.operand(id).map(plain),
        };
        let whole = self.through_pointer(base.whole, id)?;
        let width = base.components.as_ref().map(|components| components.len() as u32).or(self.type_of(&whole).width());
        let Some(index) = tree.optional(id, 1) else {
            let picked = width.filter(|width| *width > 1).and_then(|width| swizzle(tree.word(id), width));
            let within = |component: &usize| base.components.as_ref().map_or(*component, |outer| outer[*component]);
            return match picked.map(|picked| picked.iter().map(within).collect::<Vec<usize>>()) {
                Some(components) if components.len() > 1 => Ok(Target { whole, components: Some(components) }),
                Some(component) => self.member(whole, &letters(&component), id).map(plain),
                None if base.components.is_some() => {
                    reject!(tree, id, "this swizzle has no member '{}'", tree.word(id))
                }
                None => self.member(whole, tree.word(id), id).map(plain),
            };
        };
        let mut index = self.value(index)?;
        if let Some(components) = base.components {
            let span = tree[id].span;
            let numbers = components
                .iter()
                .map(|component| self.kernel.integer(*component as u32, span))
                .collect::<Result<_>>()?;
            let table = self.add(Operation::Construct(Constructor::Array), numbers, id)?;
            index = self.kernel.element(table, index)?;
        }
        self.element(whole, index, id).map(plain)
    }

    fn store(&mut self, target: &Operand, value: ExpressionId, at: NodeId, block: &mut Block) -> Result {
        let statement = match target {
            Operand::Place(place) => {
                StatementKind::Evaluate(self.access(place, Action::Store, vec![value], at)?).at(self.tree[at].span)
            }
            Operand::Pointer(_) => reject!(self.tree, at, "this is a pointer into a buffer; put '*' before it"),
            Operand::Value(reference) => {
                let value = match self.type_of(target).value() {
                    Some(ty) => self.kernel.wrapped(value, ty)?,
                    None => value,
                };
                self.kernel.assign(*reference, None, value)
            }
        };
        block.push(statement);
        Ok(())
    }

    /// `ty` is that of the swizzle.
    fn store_components(
        &mut self,
        whole: &Operand,
        components: &[usize],
        value: ExpressionId,
        ty: ValueType,
        at: NodeId,
        block: &mut Block,
    ) -> Result {
        if (1..components.len()).any(|position| components[..position].contains(&components[position])) {
            reject!(self.tree, at, "a swizzle that is assigned to must name each component once");
        }
        let vector = Operand::Value(self.kernel.bind_typed(value, &ty, block)?);
        for (from, to) in COMPONENTS.iter().zip(components) {
            let target = self.member(whole.clone(), COMPONENTS[*to], at)?;
            let component = self.member(vector.clone(), from, at)?;
            let component = self.loaded(component, at)?;
            self.store(&target, component, at, block)?;
        }
        Ok(())
    }
}
