//! `assert` and `print`: removed with their arguments outside debug mode, and records in the log within it.

use super::{checker::Checker, site::Check};
use crate::{
    Result, Scalar, Type,
    ir::{
        BinaryOperator, Block, Expression, ExpressionId, Kernel, Operation, Probe, Statement, StatementKind,
        each_block_mut,
    },
};

pub fn has_probes(kernel: &Kernel) -> bool {
    let is_probe = |expression: &Expression| matches!(expression.operation, Operation::Probe(_));
    kernel.functions.iter().any(|function| kernel.any_expression(&function.body, &is_probe))
}

pub fn remove_probes(kernel: &mut Kernel) -> Result {
    kernel.change_bodies(&mut |kernel, body| {
        let is_probe = |statement: &Statement| {
            matches!(statement.kind, StatementKind::Evaluate(id) if matches!(kernel[id].operation, Operation::Probe(_)))
        };
        each_block_mut(body, &mut |block| {
            block.retain(|statement| !is_probe(statement));
            Ok(())
        })
    })?;
    kernel.empty_uncalled_functions();
    Ok(())
}

impl Checker<'_> {
    pub fn probe(&mut self, probe: &Probe, id: ExpressionId, block: &mut Block) -> Result {
        let span = self.kernel[id].span;
        let operands = self.kernel[id].operands.clone();
        let Probe::Print(text) = probe else {
            let site = self.site(Check::Assert, span)?;
            let record = self.run("open_record", vec![site], span)?;
            block.push(Statement::when(self.kernel.not(operands[0])?, vec![record], span));
            return Ok(());
        };
        let mut types = Vec::new();
        let mut words = Vec::new();
        for value in operands {
            let ty = self.kernel[value].ty.value().cloned().expect("lowering refuses what has no type");
            let value = self.kernel.bind_let("value", value, block)?;
            self.add_words(value, &ty, &mut words)?;
            types.push(ty);
        }
        let site = self.site(Check::Print { text: text.clone(), types }, span)?;
        let first = self.call("open_record", vec![site], span)?;
        let first = self.kernel.bind_let("record", first, block)?;
        let mut stores = Block::new();
        for (word, offset) in words.into_iter().zip(0..) {
            let at = self.kernel.binary_with(first, BinaryOperator::Add, offset)?;
            stores.push(self.run("put", vec![at, word], span)?);
        }
        block.push(Statement::when(self.kernel.binary_with(first, BinaryOperator::NotEqual, 0)?, stores, span));
        Ok(())
    }

    /// Each number of the value as a `u32`. A float gives its bits as an `f32`.
    fn add_words(&mut self, value: ExpressionId, ty: &Type, words: &mut Vec<ExpressionId>) -> Result {
        let parts = self.parts(value, ty)?;
        if !parts.is_empty() {
            return parts.iter().try_for_each(|(part, ty)| self.add_words(*part, ty, words));
        }
        words.push(if ty.has_floats() {
            let number = self.kernel.convert(value, Scalar::F32.into())?;
            self.kernel.add(Operation::Bitcast(Type::U32), vec![number], self.kernel[value].span)?
        } else {
            self.kernel.convert(value, Type::U32)?
        });
        Ok(())
    }
}
