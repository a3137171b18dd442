//! How the threads that share one item would divide its code.
//!
//! They divide the passes of its long loops. What those loops need, each thread works out for itself. All the rest,
//! which has the item's stores, is left to the first thread, and so is whatever depends on that.

use super::{
    accumulators::{Accumulator, accumulators},
    facts::Facts,
    independence::{Stride, strides_to_test},
    invariance::Invariance,
    loops::{counts_by_one, early_exit, first_return, is_short, outer_loops},
    obstacle::{Cause, Possible, require},
};
use crate::{
    ir::{Block, ExpressionId, For, Statement, StatementKind, Storage, VariableId},
    syntax::Span,
    util::Set,
};

/// A `let` may be larger than a `var`, whose bytes count toward a function's limit.
const MOST_UNSHARED_BYTES: u32 = 256;

#[derive(Clone)]
pub enum Piece {
    /// Every thread runs it.
    Repeated(Statement),
    /// Only the first thread runs it.
    Once(Statement),
    /// The same, for all that is left of a block after the item's last shared loop.
    Rest(Block),
    Return(Span),
    /// An `if` that holds a shared loop or a `return`. Every thread knows its condition.
    Branch {
        condition: ExpressionId,
        accept: Vec<Piece>,
        reject: Vec<Piece>,
    },
    Loop(SharedLoop),
}

#[derive(Clone)]
pub struct SharedLoop {
    pub counted: For,
    pub span: Span,
    pub accumulators: Vec<Accumulator>,
    /// Only the first thread has the first value of some total.
    pub starts_unshared: bool,
    /// It touches a buffer that the kernel writes, so threads must see each other's stores before and after it.
    pub needs_barriers: bool,
    /// See `independence`.
    pub strides_to_test: Vec<Stride>,
}

/// The entry's pieces. It has none if all its loops are short.
pub fn divide(facts: &Facts) -> Possible<Vec<Piece>> {
    let body = &facts.kernel[facts.kernel.entry()].body;
    let loops_left = long_loops(facts, body);
    let mut pieces = Vec::new();
    if loops_left > 0 {
        Divider { facts, loops_left, unshared: Set::default() }.block(body, &mut pieces)?;
    }
    Ok(pieces)
}

/// In the order of the source.
pub fn shared_loops(pieces: &[Piece]) -> Vec<&SharedLoop> {
    let mut loops = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Loop(shared) => loops.push(shared),
            Piece::Branch { accept, reject, .. } => {
                loops.extend([accept, reject].into_iter().flat_map(|side| shared_loops(side)))
            }
            _ => {}
        }
    }
    loops
}

fn long_loops(facts: &Facts, block: &[Statement]) -> usize {
    outer_loops(block).into_iter().filter(|statement| !is_short(facts.kernel, statement)).count()
}

struct Divider<'a> {
    facts: &'a Facts<'a>,
    loops_left: usize,
    /// The variables whose value only the first thread has.
    unshared: Set<VariableId>,
}

impl Divider<'_> {
    fn block(&mut self, block: &[Statement], pieces: &mut Vec<Piece>) -> Possible {
        for (position, statement) in block.iter().enumerate() {
            if self.loops_left == 0 {
                pieces.push(Piece::Rest(block[position..].to_vec()));
                break;
            }
            self.statement(statement, pieces)?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, pieces: &mut Vec<Piece>) -> Possible {
        let alone = std::slice::from_ref(statement);
        let piece = match (&statement.kind, first_return(alone)) {
            (_, None) if long_loops(self.facts, alone) == 0 => self.straight(statement)?,
            // Names are unique, so a block needs no scope of its own.
            (StatementKind::Block(inner), _) => return self.block(inner, pieces),
            (StatementKind::Return(_), _) => Piece::Return(statement.span),
            (StatementKind::If { condition, accept, reject }, _) => self.branch(*condition, accept, reject)?,
            (_, Some(exit)) => return Err(Cause::LeavesEarly.at(exit)),
            (StatementKind::For(counted), _) => Piece::Loop(self.shared_loop(counted, statement.span)?),
            _ => return Err(Cause::Uncounted.at(statement.span)),
        };
        pieces.push(piece);
        Ok(())
    }

    fn is_unshared(&self, id: ExpressionId) -> bool {
        self.facts.kernel.mentions(id, &|variable| self.unshared.contains(&variable))
    }

    /// Every thread can work it out.
    fn require_shared(&self, id: ExpressionId) -> Possible {
        let span = self.facts.kernel[id].span;
        require(!self.facts.effects_of(id).is_opaque, Cause::Opaque, span)?;
        require(self.facts.is_repeatable(id) && !self.is_unshared(id), Cause::WrittenValue, span)
    }

    fn straight(&mut self, statement: &Statement) -> Possible<Piece> {
        let kernel = self.facts.kernel;
        let alone = std::slice::from_ref(statement);
        let effects = self.facts.effects_in(alone);
        // Threads repeat what is cheap. A loop within a helper may be all of the item's work.
        let hides_loop = kernel.any_expression(alone, &|call| self.facts.effects.of_operation(kernel, call).has_loop);
        require(!hides_loop, Cause::Uncounted, statement.span)?;
        let sees_unshared =
            kernel.any_expression(alone, &|used| used.variable().is_some_and(|v| self.unshared.contains(&v)));
        if self.facts.effects.is_repeatable(effects) && !sees_unshared {
            return Ok(Piece::Repeated(statement.clone()));
        }
        kernel.each_changed_variable(alone, &mut |variable| _ = self.unshared.insert(variable));
        if let StatementKind::Declare { variable, .. } = statement.kind {
            // It becomes a `var` that starts at zero.
            let ty = &kernel[variable].ty;
            let is_large = ty.value().is_some_and(|value| value.size() > MOST_UNSHARED_BYTES);
            let is_simple = ty.width().is_some() || !(effects.is_opaque || is_large);
            require(
                is_simple && !matches!(kernel[variable].storage, Storage::Constant(_)),
                Cause::Opaque,
                statement.span,
            )?;
            self.unshared.insert(variable);
        }
        Ok(Piece::Once(statement.clone()))
    }

    fn branch(&mut self, condition: ExpressionId, accept: &[Statement], reject: &[Statement]) -> Possible<Piece> {
        self.require_shared(condition)?;
        Ok(Piece::Branch { condition, accept: self.side(accept)?, reject: self.side(reject)? })
    }

    fn side(&mut self, block: &[Statement]) -> Possible<Vec<Piece>> {
        let before = self.unshared.clone();
        let mut pieces = Vec::new();
        self.block(block, &mut pieces)?;
        self.unshared.extend(before);
        Ok(pieces)
    }

    fn shared_loop(&mut self, counted: &For, span: Span) -> Possible<SharedLoop> {
        let facts = self.facts;
        let invariance = Invariance::of(facts, counted);
        early_exit(&counted.body).map_or(Ok(()), |exit| Err(Cause::LeavesEarly.at(exit)))?;
        [counted.start, counted.end].into_iter().try_for_each(|bound| self.require_shared(bound))?;
        require(counts_by_one(facts.kernel, counted) && invariance.holds_for(counted.end), Cause::Uncounted, span)?;
        self.require_plain(&counted.body)?;
        let accumulators = accumulators(facts, &counted.body)?;

        // The first thread brings a total's first value, and after the loop all have the result.
        let mut starts_unshared = false;
        for accumulator in accumulators.iter().filter(|accumulator| accumulator.has_identity()) {
            accumulator.variables().iter().for_each(|variable| starts_unshared |= self.unshared.remove(variable));
        }
        let mut unshared_use = None;
        facts.kernel.each_expression(&counted.body, &mut |used| {
            if used.variable().is_some_and(|variable| self.unshared.contains(&variable)) {
                unshared_use = unshared_use.or(Some(Cause::WrittenValue.at(used.span)));
            }
        });
        unshared_use.map_or(Ok(()), Err)?;

        self.loops_left -= 1;
        Ok(SharedLoop {
            counted: counted.clone(),
            span,
            accumulators,
            starts_unshared,
            needs_barriers: facts.effects_in(&counted.body).touched() & facts.effects.written != 0,
            strides_to_test: strides_to_test(facts, &invariance, counted)?,
        })
    }

    fn require_plain(&self, body: &[Statement]) -> Possible {
        let Facts { kernel, effects, .. } = self.facts;
        let mut fault = None;
        kernel.each_expression(body, &mut |expression| {
            if effects.of_operation(kernel, expression).is_opaque {
                fault = fault.or(Some(Cause::Opaque.at(expression.span)));
            }
        });
        fault.map_or(Ok(()), Err)
    }
}
