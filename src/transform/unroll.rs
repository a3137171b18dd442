//! Unrolls loops: those with few constant passes wholly, and those over a buffer by some passes at a time.

use crate::{
    Result, Type,
    analysis::{Uniformity, fixed_passes, has_jump, size},
    ir::{
        Action, BinaryOperator, Block, For, Kernel, Loop, Statement, StatementKind, Storage, VariableId, any_statement,
        each_block_mut, each_statement, nesting,
    },
    syntax::Span,
};

/// A larger body has enough to do between its loads.
const LARGEST_BODY: u32 = 160;
/// Of all passes of a loop that is unrolled wholly.
const LARGEST_UNROLLED: u32 = 1024;
/// WGSL allows 127 levels of braces, and each loop that is unrolled adds one.
const DEEPEST: u32 = 60;

/// Whether copies of the body keep its meaning, and WGSL's limit on a function's variables.
pub(super) fn may_repeat(kernel: &Kernel, body: &[Statement]) -> bool {
    let declares_large_variable = |statement: &Statement| match statement.kind {
        StatementKind::Declare { variable, .. } if matches!(kernel[variable].storage, Storage::Var(_)) => {
            kernel[variable].ty.value().is_none_or(|ty| ty.register_size() > 16)
        }
        _ => false,
    };
    !has_jump(body) && !any_statement(body, &declares_large_variable)
}

type Replacement<'a> = dyn Fn(&mut Kernel, &For, Span) -> Result<Option<Block>> + 'a;

/// Replaces each `For`, innermost first, for which `replace` gives statements.
pub(super) fn replace_loops(kernel: &mut Kernel, replace: &Replacement) -> Result {
    kernel.change_bodies(&mut |kernel, body| {
        if nesting(body) > DEEPEST {
            return Ok(());
        }
        each_block_mut(body, &mut |block| {
            for statement in std::mem::take(block) {
                let replaced = match &statement.kind {
                    StatementKind::For(counted) => replace(kernel, counted, statement.span)?,
                    _ => None,
                };
                block.extend(replaced.unwrap_or_else(|| vec![statement]));
            }
            Ok(())
        })
    })
}

fn start(counted: &For, span: Span) -> Statement {
    StatementKind::Declare { variable: counted.counter, value: counted.start }.at(span)
}

fn step(kernel: &mut Kernel, counted: &For, span: Span) -> Result<Statement> {
    let counter = kernel.variable(counted.counter, span)?;
    Ok(kernel.assign(counter, Some(counted.direction), counted.step))
}

/// The body and the step, so many times.
fn passes(kernel: &mut Kernel, counted: &For, count: u32, span: Span) -> Result<Block> {
    let pass = [StatementKind::Block(counted.body.clone()).at(span), step(kernel, counted, span)?];
    Ok((0..count).flat_map(|_| pass.clone()).collect())
}

/// Drivers leave a loop rolled if its indices wrap, and then work those out again for each sweep of a tile.
pub fn fixed_loops(kernel: &mut Kernel) -> Result {
    replace_loops(kernel, &|kernel, counted, span| {
        let is_small = |count: &u32| {
            size(kernel, &counted.body).saturating_mul(*count) <= LARGEST_UNROLLED && *count <= LARGEST_UNROLLED
        };
        let count = fixed_passes(kernel, counted).filter(|count| is_small(count) && may_repeat(kernel, &counted.body));
        count.map(|count| Ok([vec![start(counted, span)], passes(kernel, counted, count, span)?].concat())).transpose()
    })
}

/// Whether it is `for (var k = a; k < b; k++)` with a short body, in which each pass loads another element.
fn walks_a_buffer(uniformity: &Uniformity, counted: &For) -> bool {
    let kernel = uniformity.kernel;
    let loads_anew = kernel.any_expression(&counted.body, &|expression| {
        let moves = |index| uniformity.variation(index).counters.contains(&counted.counter);
        expression.access().is_some_and(|access| access.action == Action::Load)
            && expression.operands.iter().copied().any(moves)
    });
    (counted.comparison, counted.direction) == (BinaryOperator::Less, BinaryOperator::Add)
        && kernel[counted.step].integer() == Some(1)
        && kernel[counted.end].ty.is_integer()
        && !kernel[counted.end].is_constant
        && uniformity.is_invariant(counted.end, counted.counter)
        && !any_statement(&counted.body, &Statement::is_loop)
        && size(kernel, &counted.body) <= LARGEST_BODY
        && may_repeat(kernel, &counted.body)
        && loads_anew
}

/// Takes `count` passes at a time, so that their loads overlap, and then the rest one by one.
///
/// Drivers do that for a loop with constant bounds, and a kernel's bounds mostly come with the launch. On an H100 it
/// nearly halves the time of an n-body kernel.
pub fn loops_over_buffers(kernel: &mut Kernel, count: u32) -> Result {
    let uniformity = Uniformity::of(kernel);
    let mut counters = Vec::<VariableId>::new();
    for function in kernel.functions.iter() {
        each_statement(&function.body, &mut |statement| match &statement.kind {
            StatementKind::For(counted) if walks_a_buffer(&uniformity, counted) => counters.push(counted.counter),
            _ => {}
        });
    }
    replace_loops(kernel, &|kernel, counted, span| {
        counters.contains(&counted.counter).then(|| in_rounds(kernel, counted, count, span)).transpose()
    })
}

fn in_rounds(kernel: &mut Kernel, counted: &For, count: u32, span: Span) -> Result<Block> {
    let counter = kernel.variable(counted.counter, span)?;
    let goes_on = kernel.binary(counter, BinaryOperator::Less, counted.end)?;
    // As an unsigned number, the distance is right even where the signed one overflows.
    let distance = kernel.binary(counted.end, BinaryOperator::Subtract, counter)?;
    let distance = kernel.convert(distance, Type::U32)?;
    let has_a_round = kernel.binary_with(distance, BinaryOperator::GreaterOrEqual, count)?;
    let condition = kernel.binary(goes_on, BinaryOperator::LogicalAnd, has_a_round)?;
    let rounds = Loop { condition: Some(condition), body: passes(kernel, counted, count, span)?, ..Loop::default() };
    let rest = Loop { condition: Some(goes_on), body: passes(kernel, counted, 1, span)?, ..Loop::default() };
    Ok(vec![start(counted, span), StatementKind::Loop(rounds).at(span), StatementKind::Loop(rest).at(span)])
}
