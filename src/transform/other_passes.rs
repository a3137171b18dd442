//! Works out what an expression of a loop's body would be in another pass.

use super::rename::rename_declared;
use crate::{
    Result,
    analysis::foresight::Load,
    ir::{Block, ExpressionId, For, Kernel, Statement, StatementKind, Storage, each_block_mut},
    util::{Map, Set},
};

/// Expressions that are functions of the counter, and of what the loop leaves alone.
#[derive(Clone, Default)]
pub struct OfCounter {
    /// Those of the body's declarations that they need, in order.
    pub declarations: Block,
    pub expressions: Vec<ExpressionId>,
}

impl OfCounter {
    /// One expression for each load, which `part` picks.
    pub fn of_loads<'a>(loads: impl Iterator<Item = &'a Load>, part: impl Fn(&Load) -> ExpressionId) -> Self {
        let mut all = Self::default();
        let mut declared = Set::default();
        for load in loads {
            let is_new = |statement: &&Statement| matches!(statement.kind, StatementKind::Declare { variable, .. } if declared.insert(variable));
            all.declarations.extend(load.declarations.iter().filter(is_new).cloned());
            all.expressions.push(part(load));
        }
        all
    }

    /// Appends their evaluation for this value of the counter, and gives a name for each.
    pub fn at(
        &self,
        kernel: &mut Kernel,
        counted: &For,
        value: ExpressionId,
        block: &mut Block,
    ) -> Result<Vec<ExpressionId>> {
        let span = kernel[value].span;
        // The value may name the counter itself, which is about to be renamed.
        let value = kernel.bind_let("counter", value, block)?;
        let mut code = vec![StatementKind::Declare { variable: counted.counter, value }.at(span)];
        code.extend(self.declarations.iter().cloned());
        let names: Vec<ExpressionId> =
            self.expressions.iter().map(|id| kernel.bind_let("ahead", *id, &mut code)).collect::<Result<_>>()?;
        let renamed = rename_declared(kernel, &mut code)?;
        kernel.variables[renamed[&counted.counter]].storage = Storage::Value;
        block.append(&mut code);
        let variables: Vec<_> = names.into_iter().filter_map(|name| kernel[name].variable()).collect();
        variables.into_iter().map(|variable| kernel.variable(renamed[&variable], span)).collect()
    }
}

/// A copy of the statements, with other expressions in the place of some.
pub fn with_replacements(
    kernel: &mut Kernel,
    statements: &[Statement],
    replacements: &Map<ExpressionId, ExpressionId>,
) -> Result<Block> {
    let mut copy = statements.to_vec();
    each_block_mut(&mut copy, &mut |block| {
        let mut expressions = block.iter_mut().flat_map(Statement::expressions_mut);
        expressions.try_for_each(|id| kernel.replace(*id, replacements).map(|new| *id = new))
    })?;
    Ok(copy)
}
