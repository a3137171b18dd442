//! Spreads one loop over many workgroups, as two kernels.
//!
//! The first has one more axis in its range, along which the loop's passes are cut into *chunks*. Each of its items
//! accumulates one chunk, and stores that as a partial result. The second is the kernel itself, with a loop over the
//! chunks in place of that one. Both take three more parameters: their index, their range, and the partial results.

use std::rc::Rc;

use super::{
    passes,
    record::{Partial, combine_into, partial_type, type_of},
};
use crate::{
    Result, Type,
    analysis::{
        accumulators::Accumulator,
        division::{Piece, SharedLoop},
    },
    ir::{
        Access, Action, AddressSpace, BinaryOperator, Block, Constructor, ExpressionId, For, Indexing, Kernel,
        Operation, Parameter, Role, Statement, StatementKind, Storage, ValueType, each_block_mut,
    },
    syntax::Span,
};

/// The parameters that both kernels gain.
struct Added {
    index: ExpressionId,
    range: ExpressionId,
    partials: usize,
    ty: Type,
}

impl Added {
    fn to(kernel: &mut Kernel, ty: Type, span: Span) -> Result<Self> {
        let entry = kernel.entry();
        let (index_variable, index) = kernel.parameter("index", Type::VEC3U, span)?;
        let (range_variable, range) = kernel.parameter("range", Type::VEC3U, span)?;
        kernel.functions[entry].parameters.extend([index_variable, range_variable]);
        let parameter = |name: &str, role| Parameter { name: name.into(), role, indexed: role == Role::Buffer };
        let added =
            [parameter("index", Role::Index), parameter("range", Role::Range), parameter("partials", Role::Buffer)];
        kernel.parameters = kernel.parameters.iter().cloned().chain(added).collect();
        kernel.parameter_types.extend([Type::VEC3U, Type::VEC3U, ty.clone()]);
        Ok(Self { index, range, partials: kernel.parameters.len() - 1, ty })
    }

    fn access(&self, action: Action) -> Access {
        Access { index: Indexing::Vector, ..Access::of_element(self.partials, action, self.ty.clone()) }
    }
}

fn along(kernel: &mut Kernel, point: ExpressionId, axis: usize) -> Result<ExpressionId> {
    kernel.member(point, &"xyz"[axis..=axis])
}

/// The point with another coordinate along the axis.
fn moved(kernel: &mut Kernel, point: ExpressionId, axis: usize, coordinate: ExpressionId) -> Result<ExpressionId> {
    let coordinates = (0..3).map(|other| if other == axis { Ok(coordinate) } else { along(kernel, point, other) });
    let coordinates = coordinates.collect::<Result<_>>()?;
    kernel.add(Operation::Construct(Constructor::Of(Type::VEC3U)), coordinates, kernel[point].span)
}

/// Makes it the first kernel. `axis` is the one after those of its own range.
pub fn accumulate_chunks(kernel: &mut Kernel, pieces: &[Piece], shared: &SharedLoop, axis: usize) -> Result {
    let entry = kernel.entry();
    let own_parameters: Vec<_> = kernel.entry_parameters().collect();
    let added = Added::to(kernel, partial_type(kernel, &shared.accumulators), shared.span)?;

    // The kernel's own index and range become values without the new axis, and it reduces nothing.
    let mut body = Block::new();
    for (role, variable) in own_parameters.into_iter().filter(|(role, _)| describes_launch(*role)) {
        let is_range = role == Role::Range;
        let filler = kernel.integer(is_range.into(), shared.span)?;
        let point = moved(kernel, if is_range { added.range } else { added.index }, axis, filler)?;
        let ty = type_of(kernel, variable);
        let width = kernel[variable].ty.width().unwrap_or(1) as usize;
        let part = kernel.member(point, &"xyz"[..width])?;
        body.push(StatementKind::Declare { variable, value: kernel.convert(part, ty)? }.at(shared.span));
        kernel.functions[entry].parameters.retain(|parameter| *parameter != variable);
    }
    let mut parameters = kernel.parameters.to_vec();
    for parameter in &mut parameters[..added.partials - 2] {
        if describes_launch(parameter.role) || matches!(parameter.role, Role::Reduce { .. }) {
            parameter.role = Role::Buffer;
        }
    }
    kernel.parameters = Rc::from(parameters);
    kernel.reductions.clear();

    let mut chunker = Chunker { kernel, shared, added, axis, is_done: false };
    body.append(&mut chunker.pieces(pieces)?);
    kernel.functions[entry].body = body;
    kernel.empty_uncalled_functions();
    Ok(())
}

fn describes_launch(role: Role) -> bool {
    matches!(role, Role::Index | Role::Range | Role::Builtin("global_invocation_id"))
}

struct Chunker<'a> {
    kernel: &'a mut Kernel,
    shared: &'a SharedLoop,
    added: Added,
    axis: usize,
    is_done: bool,
}

impl Chunker<'_> {
    /// What every thread would repeat on the way to the loop, and then the loop.
    fn pieces(&mut self, pieces: &[Piece]) -> Result<Block> {
        let mut block = Block::new();
        for piece in pieces {
            match piece {
                _ if self.is_done => break,
                Piece::Repeated(statement) => block.push(statement.clone()),
                // It may be a total, which starts afresh.
                Piece::Once(Statement { kind: StatementKind::Declare { variable, .. }, span }) => {
                    let value = self.kernel.zero(type_of(self.kernel, *variable), *span)?;
                    block.push(StatementKind::Declare { variable: *variable, value }.at(*span));
                }
                Piece::Once(_) | Piece::Rest(_) => {}
                Piece::Return(span) => block.push(StatementKind::Return(None).at(*span)),
                Piece::Branch { condition, accept, reject } => {
                    let kind = StatementKind::If {
                        condition: *condition,
                        accept: self.pieces(accept)?,
                        reject: self.pieces(reject)?,
                    };
                    block.push(kind.at(self.kernel[*condition].span));
                }
                Piece::Loop(shared) if shared.counted.counter == self.shared.counted.counter => {
                    self.chunk(&mut block)?
                }
                Piece::Loop(earlier) => block.push(StatementKind::For(earlier.counted.clone()).at(earlier.span)),
            }
        }
        Ok(block)
    }

    fn chunk(&mut self, block: &mut Block) -> Result {
        let SharedLoop { counted, span, accumulators, .. } = self.shared;
        let kernel = &mut *self.kernel;
        let partial = Partial::new(kernel, accumulators, *span, block)?;
        // The start may name a total, so it comes before the restart.
        let bounds = passes::bind_bounds(kernel, counted, block)?;
        block.append(&mut partial.restart(kernel, *span)?);
        let count = passes::count(kernel, counted, bounds)?;
        let count = kernel.bind_let("passes", count, block)?;
        let chunks = along(kernel, self.added.range, self.axis)?;
        let ours = along(kernel, self.added.index, self.axis)?;
        let next = kernel.binary_with(ours, BinaryOperator::Add, 1)?;
        let mut first_counter = |chunk| {
            let pass = first_pass(kernel, chunk, chunks, count)?;
            let value = passes::counter(kernel, counted, bounds.start, pass)?;
            kernel.bind_let("bound", value, block)
        };
        let start = first_counter(ours)?;
        let end = first_counter(next)?;

        let comparison =
            if counted.direction == BinaryOperator::Add { BinaryOperator::Less } else { BinaryOperator::Greater };
        let mut chunk = For { start, comparison, end, ..counted.clone() };
        let changed = kernel.integer(1, *span)?;
        partial.stamp_changes(kernel, &mut chunk.body, changed)?;
        block.push(StatementKind::For(chunk).at(*span));
        let result = partial.record.pack(kernel, *span)?;
        let store = kernel.access(self.added.access(Action::Store), vec![self.added.index, result], *span)?;
        block.push(StatementKind::Evaluate(store).at(*span));
        self.is_done = true;
        Ok(())
    }
}

/// The first chunks have one pass more than the others.
fn first_pass(
    kernel: &mut Kernel,
    chunk: ExpressionId,
    chunks: ExpressionId,
    count: ExpressionId,
) -> Result<ExpressionId> {
    let each = kernel.binary(count, BinaryOperator::Divide, chunks)?;
    let left_over = kernel.binary(count, BinaryOperator::Remainder, chunks)?;
    let evenly = kernel.binary(chunk, BinaryOperator::Multiply, each)?;
    let longer_ones = kernel.builtin("min", vec![chunk, left_over])?;
    kernel.binary(evenly, BinaryOperator::Add, longer_ones)
}

/// Makes it the second kernel.
pub fn join_chunks(kernel: &mut Kernel, shared: &SharedLoop, axis: usize) -> Result {
    let span = shared.span;
    let entry = kernel.entry();
    let added = Added::to(kernel, partial_type(kernel, &shared.accumulators), span)?;
    let partial = Partial::new(kernel, &shared.accumulators, span, &mut Block::new())?;
    let counter = kernel.temporary("chunk", Storage::Var(AddressSpace::Function), ValueType::U32);
    let chunk = kernel.variable(counter, span)?;

    let mut body = Block::new();
    let index = moved(kernel, added.index, axis, chunk)?;
    let theirs = kernel.access(added.access(Action::Load), vec![index], span)?;
    let theirs = kernel.bind_let("partial", theirs, &mut body)?;
    for accumulator in &shared.accumulators {
        body.push(join_partial(kernel, &partial, accumulator, theirs)?);
    }
    let shape = kernel.access(Access { index: Indexing::None, ..added.access(Action::Shape) }, Vec::new(), span)?;
    let end = along(kernel, shape, axis)?;
    let start = kernel.zero(Type::U32, span)?;
    let step = kernel.integer(1, span)?;
    let over_chunks =
        For { counter, start, comparison: BinaryOperator::Less, end, direction: BinaryOperator::Add, step, body };

    each_block_mut(&mut kernel.functions[entry].body, &mut |block| {
        for statement in block {
            if let StatementKind::For(counted) = &mut statement.kind
                && counted.counter == shared.counted.counter
            {
                *counted = over_chunks.clone();
            }
        }
        Ok(())
    })?;
    kernel.empty_uncalled_functions();
    Ok(())
}

/// Chunks come in the order of their passes, so the loop's own comparison settles ties as it did.
fn join_partial(
    kernel: &mut Kernel,
    partial: &Partial,
    accumulator: &Accumulator,
    theirs: ExpressionId,
) -> Result<Statement> {
    let span = kernel[theirs].span;
    let variables = accumulator.variables();
    let ours = kernel.variable(variables[0], span)?;
    let value = partial.record.member(kernel, theirs, variables[0])?;
    let best = match accumulator {
        Accumulator::Total(_, operator) => return combine_into(kernel, ours, *operator, value),
        Accumulator::Best(best) => best,
    };
    let stamp = partial.record.member(kernel, theirs, partial.stamp(best))?;
    let has_changed = kernel.binary_with(stamp, BinaryOperator::NotEqual, 0)?;
    let is_better = kernel.binary(value, best.comparison, ours)?;
    let condition = kernel.binary(has_changed, BinaryOperator::LogicalAnd, is_better)?;
    let take =
        variables.into_iter().map(|variable| partial.record.take(kernel, theirs, variable)).collect::<Result<_>>()?;
    Ok(Statement::when(condition, take, span))
}
