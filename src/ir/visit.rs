//! Walks over statements and expressions.

use super::{
    expression::{Expression, ExpressionId, Operation},
    kernel::{FunctionId, Kernel, VariableId},
    statement::{Block, BlockCopy, CopyEnd, Statement, StatementKind},
};
use crate::{
    Result,
    util::{Map, Set},
};

/// Visits each statement before those within it.
pub fn each_statement<'a>(block: &'a [Statement], visit: &mut dyn FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        statement.blocks().into_iter().for_each(|inner| each_statement(inner, visit));
    }
}

/// Visits each variable that a block declares, at any depth.
pub fn each_declared(block: &[Statement], visit: &mut dyn FnMut(VariableId)) {
    each_statement(block, &mut |statement| match &statement.kind {
        StatementKind::Declare { variable, .. } => visit(*variable),
        StatementKind::For(counted) => visit(counted.counter),
        _ => {}
    });
}

pub fn any_statement(block: &[Statement], test: &dyn Fn(&Statement) -> bool) -> bool {
    block.iter().any(|statement| test(statement) || statement.blocks().iter().any(|inner| any_statement(inner, test)))
}

/// The levels of blocks within a block.
pub fn nesting(block: &[Statement]) -> u32 {
    block.iter().flat_map(Statement::blocks).map(|inner| 1 + nesting(inner)).max().unwrap_or(0)
}

/// Visits each block after those within it.
pub fn each_block_mut(block: &mut Block, visit: &mut dyn FnMut(&mut Block) -> Result) -> Result {
    for statement in block.iter_mut() {
        statement.blocks_mut().into_iter().try_for_each(|inner| each_block_mut(inner, visit))?;
    }
    visit(block)
}

impl Kernel {
    /// Visits an expression after its operands.
    pub fn each_within<'a>(&'a self, id: ExpressionId, visit: &mut dyn FnMut(&'a Expression)) {
        self[id].operands.iter().for_each(|operand| self.each_within(*operand, visit));
        visit(&self[id]);
    }

    /// Visits every expression of a block. It does not follow calls.
    pub fn each_expression<'a>(&'a self, block: &[Statement], visit: &mut dyn FnMut(&'a Expression)) {
        each_statement(block, &mut |statement| {
            statement.expressions().into_iter().for_each(|id| self.each_within(*id, visit));
        });
    }

    pub fn any_expression(&self, block: &[Statement], test: &dyn Fn(&Expression) -> bool) -> bool {
        let mut found = false;
        self.each_expression(block, &mut |expression| found = found || test(expression));
        found
    }

    /// Whether an expression names a variable that passes the test.
    pub fn mentions(&self, id: ExpressionId, test: &dyn Fn(VariableId) -> bool) -> bool {
        self[id].variable().is_some_and(test) || self[id].operands.iter().any(|operand| self.mentions(*operand, test))
    }

    /// The variable that a reference names a part of, unless it goes through a pointer.
    pub fn root_variable(&self, reference: ExpressionId) -> Option<VariableId> {
        match self[reference].operation {
            Operation::Index | Operation::Member(_) => self.root_variable(self[reference].operands[0]),
            _ => self[reference].variable(),
        }
    }

    /// Visits each variable that a block assigns to or takes the address of, perhaps more than once.
    pub fn each_changed_variable(&self, block: &[Statement], visit: &mut dyn FnMut(VariableId)) {
        each_statement(block, &mut |statement| {
            if let StatementKind::Assign { target, .. }
            | StatementKind::Copy(BlockCopy { to: CopyEnd::Array(target), .. }) = statement.kind
            {
                self.root_variable(target).into_iter().for_each(&mut *visit);
            }
        });
        self.each_expression(block, &mut |expression| {
            if matches!(expression.operation, Operation::AddressOf) {
                self.root_variable(expression.operands[0]).into_iter().for_each(&mut *visit);
            }
        });
    }

    /// An expression with each part, innermost first, replaced by what `replace` gives for it.
    pub fn rewrite(&mut self, id: ExpressionId, replace: &mut Replace) -> Result<ExpressionId> {
        let mut operands = self[id].operands.clone();
        for operand in &mut operands {
            *operand = self.rewrite(*operand, replace)?;
        }
        let rebuilt = self.with_operands(id, operands)?;
        replace(self, rebuilt)
    }

    /// An expression with the outermost parts that have a replacement replaced.
    pub fn replace(
        &mut self,
        id: ExpressionId,
        replacements: &Map<ExpressionId, ExpressionId>,
    ) -> Result<ExpressionId> {
        if let Some(replacement) = replacements.get(&id) {
            return Ok(*replacement);
        }
        let operands = self[id].operands.clone().into_iter().map(|operand| self.replace(operand, replacements));
        let operands = operands.collect::<Result<_>>()?;
        self.with_operands(id, operands)
    }

    /// As `rewrite`, for every expression of a block.
    pub fn rewrite_block(&mut self, block: &mut Block, replace: &mut Replace) -> Result {
        each_block_mut(block, &mut |block| {
            for id in block.iter_mut().flat_map(Statement::expressions_mut) {
                *id = self.rewrite(*id, replace)?;
            }
            Ok(())
        })
    }

    /// What a transform has left uncalled then counts in no analysis. Each function comes after those that it calls.
    pub fn empty_uncalled_functions(&mut self) {
        let operators = self.reductions.iter().flat_map(|reduction| [reduction.operator, reduction.identity]).flatten();
        let mut called: Set<FunctionId> = operators.chain([self.entry()]).collect();
        for function in self.functions.handles().rev() {
            if !called.contains(&function) {
                self.functions[function].body.clear();
            }
            self.each_expression(&self[function].body, &mut |expression| {
                if let Operation::Call(callee) = expression.operation {
                    called.insert(callee);
                }
            });
        }
    }

    /// Lets `change` work on the body of each function, while it adds to the kernel.
    pub fn change_bodies(&mut self, change: &mut dyn FnMut(&mut Kernel, &mut Block) -> Result) -> Result {
        for function in self.functions.handles() {
            let mut body = std::mem::take(&mut self.functions[function].body);
            change(self, &mut body)?;
            self.functions[function].body = body;
        }
        Ok(())
    }
}

type Replace<'a> = dyn FnMut(&mut Kernel, ExpressionId) -> Result<ExpressionId> + 'a;
