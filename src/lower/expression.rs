//! Expressions other than calls.

use super::{
    literal,
    lowering::{Binding, Lowering, Operand},
};
use crate::{
    Result,
    ir::{Action, BinaryOperator, Constant, ExpressionId, Operation, UnaryOperator, ValueType},
    syntax::{Kind, NodeId, reject},
};

impl Lowering<'_> {
    /// An expression, loaded if it names a place in memory.
    pub fn value(&mut self, id: NodeId) -> Result<ExpressionId> {
        let operand = self.operand(id)?;
        self.loaded(operand, id)
    }

    pub fn loaded(&mut self, operand: Operand, at: NodeId) -> Result<ExpressionId> {
        match operand {
            Operand::Value(value) => Ok(value),
            Operand::Place(place) => self.access(&place, Action::Load, Vec::new(), at),
            Operand::Pointer(_) => reject!(self.tree, at, "this is a pointer into a buffer; put '*' before it"),
        }
    }

    pub fn operand(&mut self, id: NodeId) -> Result<Operand> {
        let tree = self.tree;
        self.nested(id, |lowering| match tree[id].kind {
            Kind::Name => lowering.name(id),
            Kind::Paren => lowering.operand(tree.child(id, 0)),
            Kind::Unary => lowering.unary(id),
            Kind::Index | Kind::Member => lowering.part(id),
            Kind::Binary => lowering.binary(id).map(Operand::Value),
            Kind::Call => lowering.call(id).map(Operand::Value),
            _ => lowering.literal(id).map(Operand::Value),
        })
    }

    fn literal(&mut self, id: NodeId) -> Result<ExpressionId> {
        match literal::parse(self.tree.word(id)) {
            Some(literal) => self.kernel.literal(literal, self.tree[id].span),
            None if self.quoted_text(id).is_some() => reject!(self.tree, id, "text can only come first in a print"),
            None => reject!(self.tree, id, "'{:.40}' is not a number", self.tree.word(id)),
        }
    }

    fn name(&mut self, id: NodeId) -> Result<Operand> {
        let tree = self.tree;
        let name = tree.word(id);
        let Some(declaration) = tree[id].declaration else { reject!(tree, id, "no value is called '{name}'") };
        let variable = match (self.bindings.get(&declaration), tree[declaration].kind) {
            _ if !tree[id].children.is_empty() => reject!(tree, id, "'{name}' takes no template arguments"),
            (Some(Binding::Memory(operand)), _) => return Ok(operand.clone()),
            (Some(Binding::Variable(variable)), _) => *variable,
            (None, Kind::Const | Kind::Override | Kind::Var) if tree[declaration].is_global => {
                self.global(declaration)?
            }
            (None, Kind::Function) => reject!(tree, id, "the function '{name}' can only be called"),
            (None, _) => reject!(tree, id, "'{name}' is not a value"),
        };
        self.add(Operation::Variable(variable), Vec::new(), id).map(Operand::Value)
    }

    fn unary(&mut self, id: NodeId) -> Result<Operand> {
        let inner = self.tree.child(id, 0);
        let operand = self.operand(inner)?;
        let operation = match (self.tree.word(id), &operand) {
            // A kernel's buffer serves both as an array and as a pointer to one.
            ("&", Operand::Place(place) | Operand::Pointer(place)) => return Ok(Operand::Pointer(place.clone())),
            ("*", Operand::Pointer(place)) => return Ok(Operand::Place(place.clone())),
            ("*", Operand::Place(place)) if place.is_root() => return Ok(operand),
            ("&", _) => Operation::AddressOf,
            ("*", _) => Operation::Dereference,
            ("-", _) => Operation::Unary(UnaryOperator::Negate),
            ("!", _) => Operation::Unary(UnaryOperator::Not),
            _ => Operation::Unary(UnaryOperator::Complement),
        };
        let value = self.loaded(operand, inner)?;
        self.add(operation, vec![value], id).map(Operand::Value)
    }

    fn binary(&mut self, id: NodeId) -> Result<ExpressionId> {
        let operator = BinaryOperator::from_symbol(self.tree.word(id)).expect("the parser knows the same operators");
        let left = self.value(self.tree.child(id, 0))?;
        // The right side is then never evaluated, but Firefox would report what goes wrong in its constants.
        let deciding = Constant::Bool(operator == BinaryOperator::LogicalOr);
        if operator.is_logical() && self.kernel[left].constant == Some(deciding) {
            return Ok(left);
        }
        let right = self.value(self.tree.child(id, 1))?;
        self.add(Operation::Binary(operator), vec![left, right], id)
    }

    /// What `[…]` or `.name` applies to, which may be given by a pointer.
    pub fn through_pointer(&mut self, base: Operand, id: NodeId) -> Result<Operand> {
        Ok(match base {
            Operand::Pointer(place) => Operand::Place(place),
            Operand::Value(pointer) if matches!(self.kernel[pointer].ty, ValueType::Pointer(..)) => {
                Operand::Value(self.add(Operation::Dereference, vec![pointer], id)?)
            }
            other => other,
        })
    }

    fn part(&mut self, id: NodeId) -> Result<Operand> {
        let base = self.operand(self.tree.child(id, 0))?;
        let base = self.through_pointer(base, id)?;
        match self.tree.optional(id, 1) {
            Some(index) => {
                let index = self.value(index)?;
                self.element(base, index, id)
            }
            None => self.member(base, self.tree.word(id), id),
        }
    }

    pub fn element(&mut self, base: Operand, index: ExpressionId, at: NodeId) -> Result<Operand> {
        match base {
            Operand::Place(place) => self.element_of_place(place, index, at).map(Operand::Place),
            _ => {
                let base = self.loaded(base, at)?;
                self.add(Operation::Index, vec![base, index], at).map(Operand::Value)
            }
        }
    }

    pub fn member(&mut self, base: Operand, name: &str, at: NodeId) -> Result<Operand> {
        if let Operand::Place(place) = &base
            && let Some(member) = self.member_of_place(place, name, at)?
        {
            return Ok(Operand::Place(member));
        }
        let base = self.loaded(base, at)?;
        self.add(Operation::Member(name.into()), vec![base], at).map(Operand::Value)
    }
}
