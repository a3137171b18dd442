//! Statements, which keep the structure of the source.

use super::{
    expression::{BinaryOperator, ExpressionId},
    kernel::VariableId,
};
use crate::{Type, syntax::Span};

pub type Block = Vec<Statement>;

#[derive(Clone)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone)]
pub enum StatementKind {
    /// A variable always has an initializer, as browsers fail to zero one again in a loop.
    Declare {
        variable: VariableId,
        value: ExpressionId,
    },
    /// To one of the kernel's own variables. A store to memory is an `Evaluate` of an `Access`.
    Assign {
        target: ExpressionId,
        operator: Option<BinaryOperator>,
        value: ExpressionId,
    },
    Evaluate(ExpressionId),
    Block(Block),
    If {
        condition: ExpressionId,
        accept: Block,
        reject: Block,
    },
    Switch {
        selector: ExpressionId,
        cases: Vec<Case>,
    },
    For(For),
    Loop(Loop),
    Break,
    Continue,
    Return(Option<ExpressionId>),
    Assert(ExpressionId),
    /// WGSL has none, so `transform::expand_copies` must come before printing.
    Copy(BlockCopy),
}

#[derive(Clone)]
pub struct Case {
    pub selectors: Vec<ExpressionId>,
    pub is_default: bool,
    pub body: Block,
}

/// `for (var counter = start; counter {comparison} end; counter {direction}= step)`, on `i32` or `u32`.
///
/// `end` and `step` are evaluated at each pass, and may change.
#[derive(Clone)]
pub struct For {
    pub counter: VariableId,
    pub start: ExpressionId,
    pub comparison: BinaryOperator,
    pub end: ExpressionId,
    /// `Add` or `Subtract`.
    pub direction: BinaryOperator,
    pub step: ExpressionId,
    pub body: Block,
}

/// Any other loop. `continuing` and `break_if` see what `body` declares.
#[derive(Clone, Default)]
pub struct Loop {
    /// Tested before each pass.
    pub condition: Option<ExpressionId>,
    pub body: Block,
    pub continuing: Block,
    pub break_if: Option<ExpressionId>,
}

/// Moves `count` elements as `memmove` does. Outside either end, it reads zero and writes nothing.
#[derive(Clone)]
pub struct BlockCopy {
    pub from: CopyEnd,
    pub from_start: ExpressionId,
    pub to: CopyEnd,
    pub to_start: ExpressionId,
    pub count: ExpressionId,
    pub element: Type,
}

#[derive(Clone, Copy)]
pub enum CopyEnd {
    /// A parameter that is memory.
    Parameter(usize),
    /// One of the kernel's own arrays. The expression names the same one each time.
    Array(ExpressionId),
}

impl StatementKind {
    pub fn at(self, span: Span) -> Statement {
        Statement { kind: self, span }
    }
}

/// The two accessors of a statement's parts, for shared and for mutable references.
macro_rules! parts {
    ($expressions:ident, $blocks:ident, $iter:ident $(, $mutable:tt)?) => {
        /// Those that the statement holds itself, outside its blocks.
        pub fn $expressions(&$($mutable)? self) -> Vec<&$($mutable)? ExpressionId> {
            use StatementKind as Kind;
            match &$($mutable)? self.kind {
                Kind::Declare { value, .. } | Kind::Evaluate(value) | Kind::Assert(value) => vec![value],
                Kind::Assign { target, value, .. } => vec![target, value],
                Kind::If { condition, .. } => vec![condition],
                Kind::Switch { selector, cases } => {
                    std::iter::once(selector).chain(cases.$iter().flat_map(|case| case.selectors.$iter())).collect()
                }
                Kind::For(For { start, end, step, .. }) => vec![start, end, step],
                Kind::Loop(Loop { condition, break_if, .. }) => condition.$iter().chain(break_if).collect(),
                Kind::Return(value) => value.$iter().collect(),
                Kind::Copy(BlockCopy { from, from_start, to, to_start, count, .. }) => {
                    let arrays = [from, to].into_iter().filter_map(|end| match end {
                        CopyEnd::Array(array) => Some(array),
                        CopyEnd::Parameter(_) => None,
                    });
                    arrays.chain([from_start, to_start, count]).collect()
                }
                Kind::Block(_) | Kind::Break | Kind::Continue => Vec::new(),
            }
        }

        pub fn $blocks(&$($mutable)? self) -> Vec<&$($mutable)? Block> {
            use StatementKind as Kind;
            match &$($mutable)? self.kind {
                Kind::Block(body) | Kind::For(For { body, .. }) => vec![body],
                Kind::If { accept, reject, .. } => vec![accept, reject],
                Kind::Switch { cases, .. } => cases.$iter().map(|case| &$($mutable)? case.body).collect(),
                Kind::Loop(Loop { body, continuing, .. }) => vec![body, continuing],
                _ => Vec::new(),
            }
        }
    };
}

impl Statement {
    /// An `if` with no `else`.
    pub fn when(condition: ExpressionId, accept: Block, span: Span) -> Self {
        StatementKind::If { condition, accept, reject: Block::new() }.at(span)
    }

    parts!(expressions, blocks, iter);
    parts!(expressions_mut, blocks_mut, iter_mut, mut);

    pub fn is_loop_over(&self, counter: VariableId) -> bool {
        matches!(&self.kind, StatementKind::For(counted) if counted.counter == counter)
    }

    pub fn is_loop(&self) -> bool {
        matches!(self.kind, StatementKind::For(_) | StatementKind::Loop(_) | StatementKind::Copy(_))
    }
}
