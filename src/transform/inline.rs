//! Puts the code of helpers into the entry, where the analyses of loops can see it.
//!
//! Only a helper that returns at its end, and takes no pointer, is put in.

use super::rename::rename_declared;
use crate::{
    Result,
    analysis::{EffectTable, first_return, size},
    ir::{
        Block, ExpressionId, FunctionId, Kernel, Operation, Statement, StatementKind, Storage, ValueType,
        each_declared, nesting,
    },
};

/// Of all the code that is put in.
const MOST_ADDED: u32 = 2000;
/// WGSL allows 127 levels of braces, and later transforms add a few.
const DEEPEST: u32 = 40;

pub fn inline_helpers(kernel: &mut Kernel) -> Result {
    let entry = kernel.entry();
    let effects = EffectTable::of(kernel);
    let body = std::mem::take(&mut kernel.functions[entry].body);
    let mut inliner = Inliner { kernel, effects, room: MOST_ADDED };
    inliner.kernel.functions[entry].body = inliner.block(body, 0)?;
    Ok(())
}

struct Inliner<'a> {
    kernel: &'a mut Kernel,
    effects: EffectTable,
    room: u32,
}

impl Inliner<'_> {
    fn block(&mut self, block: Block, depth: u32) -> Result<Block> {
        let mut result = Block::new();
        block.into_iter().try_for_each(|statement| self.statement(statement, depth, &mut result))?;
        Ok(result)
    }

    fn statement(&mut self, mut statement: Statement, depth: u32, block: &mut Block) -> Result {
        for inner in statement.blocks_mut() {
            *inner = self.block(std::mem::take(inner), depth + 1)?;
        }
        if self.may_hoist_from(&statement) {
            if let StatementKind::Evaluate(call) = statement.kind
                && self.kernel[call].ty == ValueType::Nothing
                && let Some(function) = self.suitable_callee(call, depth)
            {
                return self.call(function, call, depth, block).map(drop);
            }
            for id in statement.expressions_mut() {
                *id = self.expression(*id, depth, block)?;
            }
        }
        block.push(statement);
        Ok(())
    }

    /// Whether its calls may come before it. Loads may come in any order, and the outermost operation is the last.
    fn may_hoist_from(&self, statement: &Statement) -> bool {
        let only_loads = |id: &ExpressionId| self.effects.of_expression(self.kernel, *id).only_loads();
        match &statement.kind {
            StatementKind::Declare { value, .. } | StatementKind::Evaluate(value) => {
                self.kernel[*value].operands.iter().all(only_loads)
            }
            StatementKind::Assign { .. } | StatementKind::If { .. } => {
                statement.expressions().into_iter().all(only_loads)
            }
            _ => false,
        }
    }

    fn expression(&mut self, id: ExpressionId, depth: u32, block: &mut Block) -> Result<ExpressionId> {
        if !self.kernel[id].has_effects {
            return Ok(id);
        } else if let Some(function) = self.suitable_callee(id, depth) {
            return Ok(self.call(function, id, depth, block)?.unwrap_or(id));
        }
        let is_conditional = matches!(self.kernel[id].operation, Operation::Binary(operator) if operator.is_logical());
        let mut operands = self.kernel[id].operands.clone();
        for operand in operands.iter_mut().take(if is_conditional { 1 } else { usize::MAX }) {
            *operand = self.expression(*operand, depth, block)?;
        }
        self.kernel.with_operands(id, operands)
    }

    fn suitable_callee(&self, call: ExpressionId, depth: u32) -> Option<FunctionId> {
        let kernel = &*self.kernel;
        let Operation::Call(id) = kernel[call].operation else { return None };
        let body = &kernel[id].body[..];
        let before_return = match body {
            [rest @ .., Statement { kind: StatementKind::Return(Some(_)), .. }] => rest,
            _ if kernel[id].result == ValueType::Nothing => body,
            _ => return None,
        };
        // The arrays of several helpers could pass WGSL's limit on one function's variables.
        let mut has_simple_variables = true;
        each_declared(body, &mut |variable| {
            has_simple_variables &=
                !matches!(kernel[variable].storage, Storage::Var(_)) || kernel[variable].ty.width().is_some();
        });
        let suits = has_simple_variables
            && !self.effects.of_operation(kernel, &kernel[call]).is_opaque
            && first_return(before_return).is_none()
            && size(kernel, body) < self.room
            && depth + nesting(body) <= DEEPEST;
        suits.then_some(id)
    }

    /// Appends the helper's code, and gives its result.
    fn call(
        &mut self,
        function: FunctionId,
        call: ExpressionId,
        depth: u32,
        block: &mut Block,
    ) -> Result<Option<ExpressionId>> {
        let span = self.kernel[call].span;
        let callee = self.kernel[function].clone();
        self.room -= size(self.kernel, &callee.body) + 1;

        let arguments = callee.parameters.iter().zip(&self.kernel[call].operands);
        let mut code: Block =
            arguments.map(|(&variable, &value)| StatementKind::Declare { variable, value }.at(span)).collect();
        code.extend(callee.body);
        let result = (callee.result != ValueType::Nothing)
            .then(|| self.kernel.temporary("result", Storage::Value, callee.result));
        if let (Some(variable), Some(last)) = (result, code.last_mut())
            && let StatementKind::Return(Some(value)) = last.kind
        {
            last.kind = StatementKind::Declare { variable, value };
        }
        let renamed = rename_declared(self.kernel, &mut code)?;
        // The types of these came from the signature.
        for variable in callee.parameters.iter().chain(&result) {
            self.kernel.variables[renamed[variable]].is_annotated = true;
        }
        code.into_iter().try_for_each(|statement| self.statement(statement, depth, block))?;
        result.map(|variable| self.kernel.variable(renamed[&variable], span)).transpose()
    }
}
