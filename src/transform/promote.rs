//! Keeps an element that a loop only accumulates into in a variable: `y[i] += x[k]` becomes `total += x[k]`.
//!
//! The element is loaded before the loop and stored after it, if the loop makes a pass. Outside its buffer it would
//! have read zero at each pass, but as only its own update sees it, nothing can tell.

use crate::{
    Result,
    analysis::{Facts, early_exit, has_jump, invariance::Invariance, is_short, outer_loops},
    ir::{Action, Block, ExpressionId, For, Kernel, Statement, StatementKind, VariableId, each_block_mut},
    syntax::Span,
};

/// A statement of a loop's own block that stores what it has made of one load of the same element.
struct Update {
    counter: VariableId,
    store: ExpressionId,
    load: ExpressionId,
}

pub fn promote_elements(kernel: &mut Kernel) -> Result {
    let entry = kernel.entry();
    let facts = Facts::of(kernel);
    let long_loops = outer_loops(&kernel[entry].body).into_iter().filter(|statement| !is_short(kernel, statement));
    let mut updates = Vec::new();
    for statement in long_loops {
        if let StatementKind::For(counted) = &statement.kind {
            updates.extend(counted.body.iter().filter_map(|statement| update(&facts, counted, statement)));
        }
    }
    let mut body = std::mem::take(&mut kernel.functions[entry].body);
    each_block_mut(&mut body, &mut |block| {
        for mut statement in std::mem::take(block) {
            let mut after = Block::new();
            if let StatementKind::For(counted) = &mut statement.kind {
                let counter = counted.counter;
                for update in updates.iter().filter(|update| update.counter == counter) {
                    after.push(promote(kernel, update, counted, statement.span, block)?);
                }
            }
            block.push(statement);
            block.append(&mut after);
        }
        Ok(())
    })?;
    kernel.functions[entry].body = body;
    Ok(())
}

fn update(facts: &Facts, counted: &For, statement: &Statement) -> Option<Update> {
    let kernel = facts.kernel;
    let StatementKind::Evaluate(store) = statement.kind else { return None };
    let access = kernel[store].access().filter(|access| access.action == Action::Store)?;
    let (value, indices) = kernel[store].operands.split_last()?;

    let is_ours =
        |expression: &_| facts.effects.of_operation(kernel, expression).touched() >> access.parameter & 1 != 0;
    let mut touches = 0;
    kernel.each_expression(&counted.body, &mut |expression| touches += u32::from(is_ours(expression)));
    let load = find(kernel, *value, &|id| {
        let loaded = kernel[id].access().is_some_and(|ours| {
            ours.parameter == access.parameter && ours.path == access.path && ours.index == access.index
        });
        loaded && kernel[id].operands.iter().zip(indices).all(|(a, b)| kernel.is_same(*a, *b))
    })?;

    let invariance = Invariance::of(facts, counted);
    let stands_outside = |id: &ExpressionId| invariance.hoisted(*id) == Some(*id);
    let is_safe = touches == 2
        && access.ty.components().is_some_and(|(scalar, _)| !scalar.is_narrow())
        && facts.effects_of(*value).only_loads()
        && [counted.start, counted.end].iter().chain(indices).all(stands_outside)
        && !has_jump(&counted.body)
        && early_exit(&counted.body).is_none();
    is_safe.then_some(Update { counter: counted.counter, store, load })
}

fn find(kernel: &Kernel, id: ExpressionId, test: &dyn Fn(ExpressionId) -> bool) -> Option<ExpressionId> {
    if test(id) { Some(id) } else { kernel[id].operands.iter().find_map(|operand| find(kernel, *operand, test)) }
}

/// Appends the load to `before`, and gives the statement that stores.
fn promote(
    kernel: &mut Kernel,
    update: &Update,
    counted: &mut For,
    span: Span,
    before: &mut Block,
) -> Result<Statement> {
    let total = kernel.bind_var("total", update.load, before)?;
    let mut operands = kernel[update.store].operands.clone();
    let value = std::mem::replace(operands.last_mut().expect("a store has a value"), total);
    let value = kernel.rewrite(value, &mut |_, id| Ok(if id == update.load { total } else { id }))?;
    for statement in &mut counted.body {
        if matches!(statement.kind, StatementKind::Evaluate(store) if store == update.store) {
            statement.kind = StatementKind::Assign { target: total, operator: None, value };
        }
    }
    let store = StatementKind::Evaluate(kernel.with_operands(update.store, operands)?).at(span);
    let makes_a_pass = kernel.binary(counted.start, counted.comparison, counted.end)?;
    Ok(Statement::when(makes_a_pass, vec![store], span))
}
