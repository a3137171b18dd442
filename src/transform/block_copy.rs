//! Expands `copy(from, fromStart, to, toStart, count)` into a loop.
//!
//! The loop goes backward when the target lies after the source, so that the two may overlap. Narrow elements move a
//! word at a time where the target is aligned.

use crate::{
    Result, Type,
    ir::{
        Access, Action, BinaryOperator::*, Block, BlockCopy, CopyEnd, ExpressionId, Kernel, Loop, Statement,
        StatementKind, each_block_mut,
    },
    syntax::Span,
};

pub fn expand_copies(kernel: &mut Kernel) -> Result {
    kernel.change_bodies(&mut |kernel, body| {
        each_block_mut(body, &mut |block| {
            for statement in block {
                if let StatementKind::Copy(copy) = &statement.kind {
                    statement.kind =
                        StatementKind::Block(Expansion { kernel, copy, span: statement.span }.statements()?);
                }
            }
            Ok(())
        })
    })
}

struct Expansion<'a> {
    kernel: &'a mut Kernel,
    copy: &'a BlockCopy,
    span: Span,
}

/// The variables of the loop.
#[derive(Clone, Copy)]
struct Progress {
    is_backward: ExpressionId,
    done: ExpressionId,
    left: ExpressionId,
}

impl Expansion<'_> {
    fn statements(&mut self) -> Result<Block> {
        let mut block = Block::new();
        let is_backward = self.is_backward()?;
        let is_backward = self.kernel.bind_let("backward", is_backward, &mut block)?;
        let zero = self.kernel.zero(Type::U32, self.span)?;
        let done = self.kernel.bind_var("done", zero, &mut block)?;

        let mut body = Block::new();
        let left = self.kernel.binary(self.copy.count, Subtract, done)?;
        let progress = Progress { is_backward, done, left: self.kernel.bind_let("left", left, &mut body)? };
        let by_element = self.step(progress, 1)?;
        match self.copy.element.stride() {
            stride @ (1 | 2) => {
                let condition = self.has_aligned_word(progress, 4 / stride)?;
                body.push(
                    StatementKind::If { condition, accept: self.step(progress, 4 / stride)?, reject: by_element }
                        .at(self.span),
                );
            }
            _ => body.extend(by_element),
        }
        let condition = Some(self.kernel.binary(done, Less, self.copy.count)?);
        block.push(StatementKind::Loop(Loop { condition, body, ..Loop::default() }).at(self.span));
        Ok(block)
    }

    fn access(&mut self, parameter: usize, action: Action, operands: Vec<ExpressionId>) -> Result<ExpressionId> {
        self.kernel.access(Access::of_element(parameter, action, self.copy.element.clone()), operands, self.span)
    }

    fn is_backward(&mut self) -> Result<ExpressionId> {
        let BlockCopy { from, from_start, to, to_start, .. } = *self.copy;
        match (from, to) {
            (CopyEnd::Parameter(from), CopyEnd::Parameter(to)) => {
                let to = self.access(to, Action::Address, vec![to_start])?;
                let from = self.access(from, Action::Address, vec![from_start])?;
                self.kernel.binary(to, Greater, from)
            }
            (CopyEnd::Array(_), CopyEnd::Array(_)) => self.kernel.binary(to_start, Greater, from_start),
            _ => self.kernel.truth(false, self.span),
        }
    }

    fn has_aligned_word(&mut self, progress: Progress, count: u32) -> Result<ExpressionId> {
        let kernel = &mut *self.kernel;
        let has_enough = kernel.binary_with(progress.left, GreaterOrEqual, count)?;
        let edge = kernel.builtin("select", vec![progress.done, progress.left, progress.is_backward])?;
        let edge = kernel.binary(self.copy.to_start, Add, edge)?;
        let within_word = kernel.binary_with(edge, Remainder, count)?;
        let is_aligned = kernel.binary_with(within_word, Equal, 0)?;
        kernel.binary(has_enough, LogicalAnd, is_aligned)
    }

    /// Moves the next `count` elements.
    fn step(&mut self, progress: Progress, count: u32) -> Result<Block> {
        let mut block = Block::new();
        let from_the_end = self.kernel.binary_with(progress.left, Subtract, count)?;
        let offset = self.kernel.builtin("select", vec![progress.done, from_the_end, progress.is_backward])?;
        let from = self.kernel.binary(self.copy.from_start, Add, offset)?;
        let from = self.kernel.bind_let("from", from, &mut block)?;
        let to = self.kernel.binary(self.copy.to_start, Add, offset)?;
        let to = self.kernel.bind_let("to", to, &mut block)?;
        let value = self.load(from, count, &mut block)?;
        self.store(to, count, value, &mut block)?;
        let count = self.kernel.integer(count, self.span)?;
        block.push(self.kernel.assign(progress.done, Some(Add), count));
        Ok(block)
    }

    /// One element, or an array of several.
    fn load(&mut self, index: ExpressionId, count: u32, block: &mut Block) -> Result<ExpressionId> {
        let element = &self.copy.element;
        match self.copy.from {
            CopyEnd::Parameter(parameter) => {
                let loaded =
                    self.access(parameter, if count == 1 { Action::Load } else { Action::LoadWord }, vec![index])?;
                self.kernel.bind_let("value", loaded, block)
            }
            CopyEnd::Array(array) => {
                let zero =
                    self.kernel.zero(if count == 1 { element.clone() } else { element.array(count) }, self.span)?;
                let value = self.kernel.bind_var("value", zero, block)?;
                self.move_each(array, index, value, count, Action::Load, block)?;
                Ok(value)
            }
        }
    }

    fn store(&mut self, index: ExpressionId, count: u32, value: ExpressionId, block: &mut Block) -> Result {
        match self.copy.to {
            CopyEnd::Parameter(parameter) => {
                let store = self.access(
                    parameter,
                    if count == 1 { Action::Store } else { Action::StoreWord },
                    vec![index, value],
                )?;
                block.push(StatementKind::Evaluate(store).at(self.span));
                Ok(())
            }
            CopyEnd::Array(array) => self.move_each(array, index, value, count, Action::Store, block),
        }
    }

    /// Between the parts of `value` and the elements of `array` from `first` on, where those exist.
    fn move_each(
        &mut self,
        array: ExpressionId,
        first: ExpressionId,
        value: ExpressionId,
        count: u32,
        action: Action,
        block: &mut Block,
    ) -> Result {
        let kernel = &mut *self.kernel;
        let length = kernel[array].ty.value().and_then(Type::element).map_or(0, |(_, length)| length);
        for position in 0..count {
            let position = kernel.integer(position, self.span)?;
            let index = kernel.binary(first, Add, position)?;
            let element = kernel.element(array, index)?;
            let part = if count == 1 { value } else { kernel.element(value, position)? };
            let moved = if action == Action::Load {
                kernel.assign(part, None, element)
            } else {
                kernel.assign(element, None, part)
            };
            let condition = kernel.binary_with(index, Less, length)?;
            block.push(Statement::when(condition, vec![moved], self.span));
        }
        Ok(())
    }
}
