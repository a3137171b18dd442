//! Statements other than assignments. Each appends to a block, as one may become several.

use super::lowering::{Binding, Lowering, Operand};
use crate::{
    Result, Scalar, Type,
    ir::{
        AddressSpace, BinaryOperator, Block, Case, ExpressionId, For, Loop, Operation, Statement, StatementKind,
        Storage, ValueType,
    },
    syntax::{Kind, NodeId, reject},
};

impl Lowering<'_> {
    pub fn block(&mut self, id: NodeId) -> Result<Block> {
        self.statements(&self.tree[id].children)
    }

    fn statements(&mut self, ids: &[NodeId]) -> Result<Block> {
        let mut block = Block::new();
        for &id in ids {
            self.nested(id, |lowering| lowering.statement(id, &mut block))?;
        }
        Ok(block)
    }

    fn optional_value(&mut self, id: NodeId, position: usize) -> Result<Option<ExpressionId>> {
        self.tree.optional(id, position).map(|value| self.value(value)).transpose()
    }

    fn statement(&mut self, id: NodeId, block: &mut Block) -> Result {
        let tree = self.tree;
        let kind = match tree[id].kind {
            Kind::Empty => return Ok(()),
            Kind::Let | Kind::Var | Kind::Const => return self.declaration(id, block),
            Kind::Assign => return self.assignment(id, block),
            Kind::For => return self.for_loop(id, block),
            Kind::Call if self.predeclared_callee(id) == Some("copy") => return self.block_copy(id, block),
            Kind::Call if self.predeclared_callee(id) == Some("assert") => self.assertion(id),
            Kind::Call if self.predeclared_callee(id) == Some("print") => self.print(id),
            Kind::Block => self.block(id).map(StatementKind::Block),
            Kind::If => self.branch(id),
            Kind::Switch => self.switch(id),
            Kind::While => self.while_loop(id),
            Kind::Return => self.result(id),
            Kind::Assertion => self.value(tree.child(id, 0)).map(StatementKind::Assert),
            Kind::Break if tree.optional(id, 0).is_none() => Ok(StatementKind::Break),
            Kind::Continue => Ok(StatementKind::Continue),
            Kind::Break => reject!(tree, id, "'break if' belongs at the end of a 'continuing' block"),
            Kind::Continuing => reject!(tree, id, "'continuing' belongs at the end of a 'loop'"),
            Kind::Discard => reject!(tree, id, "'discard' is for fragment shaders; use 'return'"),
            _ => self.call_statement(id),
        }?;
        block.push(kind.at(tree[id].span));
        Ok(())
    }

    fn call_statement(&mut self, id: NodeId) -> Result<StatementKind> {
        let call = self.value(id)?;
        if !self.kernel[call].has_effects {
            reject!(self.tree, id, "the result of this call is not used");
        }
        Ok(StatementKind::Evaluate(call))
    }

    fn declaration(&mut self, id: NodeId, block: &mut Block) -> Result {
        let tree = self.tree;
        let value = match tree.declared_value(id).map(|value| self.operand(value)).transpose()? {
            Some(Operand::Pointer(mut place)) if tree[id].kind == Kind::Let => {
                self.pin(&mut place, block)?;
                self.bindings.insert(id, Binding::Memory(Operand::Pointer(place)));
                return Ok(());
            }
            operand => operand.map(|operand| self.loaded(operand, id)).transpose()?,
        };
        let initialized = self.initialized(id, value)?;
        let storage = match (tree[id].kind, tree.address_space(id)) {
            (Kind::Const, _) => None,
            (Kind::Let, _) => Some(Storage::Value),
            (_, "" | "function") => Some(Storage::Var(AddressSpace::Function)),
            (_, space) => reject!(tree, id, "declare a var<{space}> outside all functions"),
        };
        let variable = match storage {
            Some(storage) => self.declare(id, storage, initialized.ty, initialized.is_annotated),
            None => self.declare_constant(id, &initialized)?,
        };
        block.push(StatementKind::Declare { variable, value: initialized.value }.at(tree[id].span));
        Ok(())
    }

    fn result(&mut self, id: NodeId) -> Result<StatementKind> {
        let value = self.optional_value(id, 0)?;
        Ok(StatementKind::Return(match (value, self.frames.last().map(|frame| frame.result.clone())) {
            (Some(value), Some(ValueType::Concrete(ty))) => Some(self.kernel.wrapped(value, &ty)?),
            _ => value,
        }))
    }

    fn branch(&mut self, id: NodeId) -> Result<StatementKind> {
        let tree = self.tree;
        let condition = self.value(tree.child(id, 0))?;
        let accept = self.block(tree.child(id, 1))?;
        let otherwise = tree.child(id, 2);
        let reject =
            if tree[otherwise].kind == Kind::If { self.statements(&[otherwise]) } else { self.block(otherwise) }?;
        Ok(StatementKind::If { condition, accept, reject })
    }

    fn switch(&mut self, id: NodeId) -> Result<StatementKind> {
        let tree = self.tree;
        let selector = self.value(tree.child(id, 0))?;
        let mut cases = Vec::new();
        for &case in &tree[id].children[1..] {
            let listed = &tree[tree.child(case, 0)].children;
            let values = listed.iter().filter(|selector| tree[**selector].kind != Kind::Empty);
            let selectors: Vec<ExpressionId> = values.map(|selector| self.value(*selector)).collect::<Result<_>>()?;
            let is_default = selectors.len() < listed.len();
            cases.push(Case { selectors, is_default, body: self.block(tree.child(case, 1))? });
        }
        Ok(StatementKind::Switch { selector, cases })
    }

    /// The nodes but for the last, and that, if it is of this kind and has its first child.
    fn without_last<'n>(&self, ids: &'n [NodeId], kind: Kind) -> (&'n [NodeId], Option<NodeId>) {
        let last =
            ids.last().filter(|last| self.tree[**last].kind == kind).and_then(|last| self.tree.optional(*last, 0));
        (&ids[..ids.len() - usize::from(last.is_some())], last)
    }

    fn while_loop(&mut self, id: NodeId) -> Result<StatementKind> {
        let tree = self.tree;
        let condition = self.optional_value(id, 0)?;
        let statements = &tree[tree.child(id, 1)].children[..];
        let (body, continuing) =
            if condition.is_none() { self.without_last(statements, Kind::Continuing) } else { (statements, None) };
        let (continuing, break_if) =
            self.without_last(continuing.map_or(&[], |block| &tree[block].children), Kind::Break);
        let body = self.statements(body)?;
        let continuing = self.statements(continuing)?;
        let break_if = break_if.map(|condition| self.value(condition)).transpose()?;
        Ok(StatementKind::Loop(Loop { condition, body, continuing, break_if }))
    }

    fn for_loop(&mut self, id: NodeId, block: &mut Block) -> Result {
        let tree = self.tree;
        let start = self.statements(&[tree.child(id, 0)])?;
        let condition = self.optional_value(id, 1)?;
        let continuing = self.statements(&[tree.child(id, 2)])?;
        let general = Loop { condition, body: self.block(tree.child(id, 3))?, continuing, break_if: None };
        let kind = match self.counted(&start, &general) {
            Some(counted) => StatementKind::For(For { body: general.body, ..counted }),
            None => {
                block.extend(start);
                StatementKind::Loop(general)
            }
        };
        block.push(kind.at(tree[id].span));
        Ok(())
    }

    /// The loop as a `For` with no body, if it is one.
    fn counted(&self, start: &[Statement], general: &Loop) -> Option<For> {
        let kernel = &self.kernel;
        let [Statement { kind: StatementKind::Declare { variable: counter, value: start }, .. }] = *start else {
            return None;
        };
        let [Statement { kind: StatementKind::Assign { target, operator: Some(direction), value: step }, .. }] =
            general.continuing[..]
        else {
            return None;
        };
        let test = &kernel[general.condition?];
        let Operation::Binary(comparison) = test.operation else { return None };
        let mut changes = 0;
        for block in
            [&general.body[..], &general.continuing, &[StatementKind::Evaluate(general.condition?).at(test.span)]]
        {
            kernel.each_changed_variable(block, &mut |variable| changes += u32::from(variable == counter));
        }
        let is_counted = matches!(kernel[counter].storage, Storage::Var(_))
            && matches!(kernel[counter].ty, ValueType::Concrete(Type::Scalar(Scalar::I32 | Scalar::U32)))
            && comparison.is_comparison()
            && matches!(direction, BinaryOperator::Add | BinaryOperator::Subtract)
            && [test.operands[0], target].iter().all(|name| kernel[*name].variable() == Some(counter))
            && changes == 1;
        is_counted.then(|| For {
            counter,
            start,
            comparison,
            end: test.operands[1],
            direction,
            step,
            body: Block::new(),
        })
    }
}
