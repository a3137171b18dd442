//! Shares the long loops of one item among several threads of a workgroup, its *ways*.
//!
//! The entry takes the thread's way as one more parameter. With `ways` or more, the thread has no item. Way w makes
//! passes w, w + ways and so on, and then all join what they have accumulated. Joining takes barriers, so branches and
//! returns before the last such loop become flags, and every thread gets to it.

use super::{
    passes::{self, Bounds},
    record::{Partial, combine_into},
};
use crate::{
    Result, Type,
    analysis::{
        accumulators::{Accumulator, Best},
        division::{Piece, SharedLoop},
        independence::Stride,
    },
    ir::{
        AddressSpace, BinaryOperator, Block, Builtin, ExpressionId, Function, FunctionId, Kernel, Operation, Statement,
        StatementKind, Storage, ValueType,
    },
    syntax::Span,
};

pub fn split_loops(kernel: &mut Kernel, pieces: &[Piece], ways: u32) -> Result {
    let mut entry = kernel.take_entry();
    let span = entry.span;
    let (parameter, way) = kernel.parameter("way", Type::U32, span)?;
    entry.parameters.push(parameter);

    let mut body = Block::new();
    let has_item = kernel.binary_with(way, BinaryOperator::Less, ways)?;
    let is_live = kernel.bind_var("live", has_item, &mut body)?;
    let mut splitter = Splitter { kernel, ways, way, is_live, body };
    splitter.pieces(pieces, is_live)?;
    entry.body = splitter.body;
    kernel.functions.add(entry);
    Ok(())
}

struct Splitter<'a> {
    kernel: &'a mut Kernel,
    ways: u32,
    way: ExpressionId,
    /// The thread has an item, which has not returned.
    is_live: ExpressionId,
    body: Block,
}

impl Splitter<'_> {
    /// `is_here` says whether the item gets to them.
    fn pieces(&mut self, pieces: &[Piece], is_here: ExpressionId) -> Result {
        let is_first = self.kernel.binary_with(self.way, BinaryOperator::Equal, 0)?;
        let is_first_here = self.kernel.binary(is_here, BinaryOperator::And, is_first)?;
        for piece in pieces {
            match piece {
                Piece::Repeated(statement) => self.guarded(statement.clone(), is_here)?,
                Piece::Once(statement) => self.guarded(statement.clone(), is_first_here)?,
                Piece::Rest(block) => self.body.push(Statement::when(is_first_here, block.clone(), block[0].span)),
                Piece::Return(span) => {
                    let never = self.kernel.truth(false, *span)?;
                    self.guarded(self.kernel.assign(self.is_live, None, never), is_here)?;
                }
                Piece::Branch { condition, accept, reject } => self.branch(*condition, [accept, reject], is_here)?,
                Piece::Loop(shared) => self.shared_loop(shared, is_here)?,
            }
        }
        Ok(())
    }

    /// What the statement declares stays in scope.
    fn guarded(&mut self, mut statement: Statement, guard: ExpressionId) -> Result {
        let span = statement.span;
        if let StatementKind::Declare { variable, value } = statement.kind {
            if self.kernel[value].is_constant {
                self.body.push(statement);
                return Ok(());
            }
            let ty = self.kernel[variable].ty.value().expect("the division has checked its type").clone();
            self.kernel.variables[variable].storage = Storage::Var(AddressSpace::Function);
            self.body.push(StatementKind::Declare { variable, value: self.kernel.zero(ty, span)? }.at(span));
            statement.kind =
                StatementKind::Assign { target: self.kernel.variable(variable, span)?, operator: None, value };
        }
        self.body.push(Statement::when(guard, vec![statement], span));
        Ok(())
    }

    /// A variable that is zero, unless `guard` holds.
    fn variable_if(&mut self, hint: &str, guard: ExpressionId, value: ExpressionId) -> Result<ExpressionId> {
        let span = self.kernel[value].span;
        let ty = self.kernel[value].ty.value().expect("a value has a type").clone();
        let zero = self.kernel.zero(ty, span)?;
        let variable = self.kernel.bind_var(hint, zero, &mut self.body)?;
        self.body.push(Statement::when(guard, vec![self.kernel.assign(variable, None, value)], span));
        Ok(variable)
    }

    fn branch(&mut self, condition: ExpressionId, [accept, reject]: [&Vec<Piece>; 2], is_here: ExpressionId) -> Result {
        let accepts = self.variable_if("accepts", is_here, condition)?;
        let opposite = self.kernel.not(accepts)?;
        let rejects = self.variable_if("rejects", is_here, opposite)?;
        for (side, is_taken) in [(accept, accepts), (reject, rejects)] {
            let is_here = self.kernel.binary(self.is_live, BinaryOperator::And, is_taken)?;
            self.pieces(side, is_here)?;
        }
        Ok(())
    }

    fn storage_barrier_if(&mut self, is_needed: bool, span: Span) -> Result {
        if is_needed {
            let barrier = Builtin::named("storageBarrier").expect("the table has it");
            let call = self.kernel.add(Operation::Builtin(barrier), Vec::new(), span)?;
            self.body.push(StatementKind::Evaluate(call).at(span));
        }
        Ok(())
    }

    fn shared_loop(&mut self, shared: &SharedLoop, is_here: ExpressionId) -> Result {
        let SharedLoop { counted, span, .. } = shared;
        let partial = Partial::new(self.kernel, &shared.accumulators, *span, &mut self.body)?;
        self.storage_barrier_if(shared.needs_barriers, *span)?;

        let mut here = Block::new();
        // The start may name a total, so it comes before the restart.
        let bounds = passes::bind_bounds(self.kernel, counted, &mut here)?;
        let is_other = self.kernel.binary_with(self.way, BinaryOperator::NotEqual, 0)?;
        here.push(Statement::when(is_other, partial.restart(self.kernel, *span)?, *span));
        self.own_passes(shared, &partial, bounds, &mut here)?;
        self.body.push(Statement::when(is_here, here, *span));

        if !shared.accumulators.is_empty() {
            self.join(&partial, is_here, *span)?;
        }
        self.storage_barrier_if(shared.needs_barriers, *span)
    }

    fn own_passes(&mut self, shared: &SharedLoop, partial: &Partial, bounds: Bounds, block: &mut Block) -> Result {
        use BinaryOperator::{Add, Divide, Less, Multiply, Remainder};
        let SharedLoop { counted, span, .. } = shared;
        let way = self.way;
        let count = passes::count(self.kernel, counted, bounds)?;
        let count = self.kernel.bind_let("passes", count, block)?;
        let ways = self.ways_for(&shared.strides_to_test, count, block)?;
        let kernel = &mut *self.kernel;

        // Counted so, nothing overflows.
        let each = kernel.binary(count, Divide, ways)?;
        let left_over = kernel.binary(count, Remainder, ways)?;
        let takes_one_more = kernel.binary(way, Less, left_over)?;
        let more = kernel.convert(takes_one_more, Type::U32)?;
        let turns = kernel.binary(each, Add, more)?;
        let turns = kernel.bind_let("turns", turns, block)?;

        let (counter, turn) = kernel.counter("turn", *span)?;
        let mut body = Block::new();
        let first_of_turn = kernel.binary(turn, Multiply, ways)?;
        let pass = kernel.binary(first_of_turn, Add, way)?;
        let pass = kernel.bind_let("pass", pass, &mut body)?;
        let value = passes::counter(kernel, counted, bounds.start, pass)?;
        kernel.variables[counted.counter].storage = Storage::Value;
        body.push(StatementKind::Declare { variable: counted.counter, value }.at(*span));
        body.extend(counted.body.iter().cloned());
        let stamp = kernel.binary_with(pass, Add, 1)?;
        partial.stamp_changes(kernel, &mut body, stamp)?;

        let own = kernel.count_up(counter, turns, body, *span)?;
        let takes_part = kernel.binary(way, Less, ways)?;
        block.push(Statement::when(takes_part, vec![own], *span));
        Ok(())
    }

    /// All ways, or only the first if two passes would store to one element. Pass p and pass p + d do so just when d
    /// times the stride is a multiple of 2³².
    fn ways_for(&mut self, strides: &[Stride], count: ExpressionId, block: &mut Block) -> Result<ExpressionId> {
        let span = self.kernel[count].span;
        let all = self.kernel.integer(self.ways, span)?;
        let mut ways = self.kernel.convert(all, Type::U32)?;
        for stride in strides {
            let stride = self.sum(stride, span, block)?;
            let kernel = &mut *self.kernel;
            let farthest = kernel.binary_with(count, BinaryOperator::Subtract, 1)?;
            let room = kernel.builtin("countLeadingZeros", vec![farthest])?;
            let shift = kernel.builtin("countTrailingZeros", vec![stride])?;
            let collides = kernel.binary(room, BinaryOperator::Less, shift)?;
            let one = kernel.integer(1, span)?;
            ways = kernel.builtin("select", vec![ways, one, collides])?;
        }
        self.kernel.bind_let("ways", ways, block)
    }

    fn sum(&mut self, stride: &Stride, span: Span, block: &mut Block) -> Result<ExpressionId> {
        let kernel = &mut *self.kernel;
        let mut sum = kernel.zero(Type::U32, span)?;
        for term in stride {
            let factor = kernel.integer(term.factor, span)?;
            let factor = kernel.convert(factor, Type::U32)?;
            let mut product = kernel.bind_let("factor", factor, block)?;
            for &(mut value, component) in &term.values {
                if kernel[value].ty.width() != Some(1) {
                    value = kernel.member(value, &"xyzw"[component..=component])?;
                }
                let value = kernel.convert(value, Type::U32)?;
                product = kernel.binary(product, BinaryOperator::Multiply, value)?;
            }
            sum = kernel.binary(sum, BinaryOperator::Add, product)?;
        }
        Ok(sum)
    }

    fn join(&mut self, partial: &Partial, is_here: ExpressionId, span: Span) -> Result {
        let kernel = &mut *self.kernel;
        let function = joining_function(kernel, partial, span)?;
        let own = partial.record.pack(kernel, span)?;
        let joined = kernel.add(Operation::Join(function), vec![own], span)?;
        let joined = kernel.bind_let("joined", joined, &mut self.body)?;
        let variables = partial.record.variables.iter();
        let results =
            variables.map(|variable| partial.record.take(kernel, joined, *variable)).collect::<Result<_>>()?;
        self.body.push(Statement::when(is_here, results, span));
        Ok(())
    }
}

/// A function of two partial results. It is commutative, as a stamp is one more than the pass that set it.
fn joining_function(kernel: &mut Kernel, partial: &Partial, span: Span) -> Result<FunctionId> {
    let record = &partial.record;
    let (first, ours) = kernel.parameter("ours", record.ty.clone(), span)?;
    let (second, theirs) = kernel.parameter("theirs", record.ty.clone(), span)?;
    let mut body = Block::new();
    let joined = kernel.bind_var("joined", ours, &mut body)?;
    for accumulator in partial.accumulators {
        match accumulator {
            Accumulator::Total(variable, operator) => {
                let target = record.member(kernel, joined, *variable)?;
                let value = record.member(kernel, theirs, *variable)?;
                body.push(combine_into(kernel, target, *operator, value)?);
            }
            Accumulator::Best(best) => {
                let mut take = Block::new();
                for variable in accumulator.variables().into_iter().chain([partial.stamp(best)]) {
                    let target = record.member(kernel, joined, variable)?;
                    let value = record.member(kernel, theirs, variable)?;
                    take.push(kernel.assign(target, None, value));
                }
                body.push(Statement::when(prevails(kernel, partial, best, theirs, ours)?, take, span));
            }
        }
    }
    body.push(StatementKind::Return(Some(joined)).at(span));
    let result = ValueType::Concrete(record.ty.clone());
    Ok(kernel.functions.add(Function { name: "join".into(), parameters: vec![first, second], result, body, span }))
}

/// Whether the loop would have ended with the best value of `theirs`. The later of the two must have beaten the other.
fn prevails(
    kernel: &mut Kernel,
    partial: &Partial,
    best: &Best,
    theirs: ExpressionId,
    ours: ExpressionId,
) -> Result<ExpressionId> {
    let mut members = |variable| {
        Ok::<_, crate::Error>([
            partial.record.member(kernel, theirs, variable)?,
            partial.record.member(kernel, ours, variable)?,
        ])
    };
    let [their_value, our_value] = members(best.variable)?;
    let [their_stamp, our_stamp] = members(partial.stamp(best))?;
    let is_later = kernel.binary(their_stamp, BinaryOperator::Greater, our_stamp)?;
    let beats = kernel.binary(their_value, best.comparison, our_value)?;
    let is_beaten = kernel.binary(our_value, best.comparison, their_value)?;
    let stands = kernel.not(is_beaten)?;
    kernel.builtin("select", vec![stands, beats, is_later])
}
