//! Expressions: an operation, and its operands.

use std::rc::Rc;

use super::{
    access::Access,
    arena::Handle,
    builtins::Builtin,
    constant::Constant,
    kernel::{FunctionId, VariableId},
    texture::TextureCall,
    value_type::ValueType,
};
use crate::{Type, syntax::Span};

pub type ExpressionId = Handle<Expression>;

#[derive(Clone)]
pub struct Expression {
    pub operation: Operation,
    pub operands: Vec<ExpressionId>,
    pub ty: ValueType,
    pub span: Span,
    /// It is what WGSL calls a const-expression.
    pub is_constant: bool,
    /// If so its value, unless that takes a function that we cannot work out.
    pub constant: Option<Constant>,
    /// Evaluating it twice, or not at all, may differ from evaluating it once.
    pub has_effects: bool,
}

#[derive(Clone)]
pub enum Operation {
    Literal(Rc<Literal>),
    Variable(VariableId),
    Unary(UnaryOperator),
    Binary(BinaryOperator),
    Construct(Constructor),
    Bitcast(Type),
    Builtin(&'static Builtin),
    /// A function that we do not know, with its template arguments. The browser may.
    Foreign(Rc<str>, Vec<Type>),
    Call(FunctionId),
    /// Its operand in all the threads that share an item, joined by this function. The whole workgroup must get here.
    Join(FunctionId),
    /// Base, index.
    Index,
    /// A struct's member, or a vector's swizzle.
    Member(Rc<str>),
    AddressOf,
    Dereference,
    /// Brings an integer into the range of this narrow type.
    Wrap(Type),
    Access(Rc<Access>),
    Texture(Rc<TextureCall>),
    /// Always a statement of its own. A transform removes it, or turns it into a check, before anything else runs.
    Probe(Probe),
}

/// What only debug mode runs.
#[derive(Clone)]
pub enum Probe {
    Assert,
    Print(Rc<str>),
}

pub struct Literal {
    /// As the source has it, so that the browser reads the very same number.
    pub text: String,
    pub value: Constant,
    pub ty: ValueType,
}

#[derive(Clone)]
pub enum Constructor {
    Of(Type),
    /// A vector or a matrix of this shape, whose scalar comes from the arguments.
    Shaped(Type),
    /// An array of the arguments.
    Array,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnaryOperator {
    Negate,
    Not,
    Complement,
}

impl UnaryOperator {
    pub fn symbol(self) -> &'static str {
        match self {
            UnaryOperator::Negate => "-",
            UnaryOperator::Not => "!",
            UnaryOperator::Complement => "~",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LogicalAnd,
    LogicalOr,
}

use BinaryOperator::*;

const SYMBOLS: [(BinaryOperator, &str); 18] = [
    (Add, "+"),
    (Subtract, "-"),
    (Multiply, "*"),
    (Divide, "/"),
    (Remainder, "%"),
    (ShiftLeft, "<<"),
    (ShiftRight, ">>"),
    (And, "&"),
    (Or, "|"),
    (Xor, "^"),
    (Equal, "=="),
    (NotEqual, "!="),
    (Less, "<"),
    (LessOrEqual, "<="),
    (Greater, ">"),
    (GreaterOrEqual, ">="),
    (LogicalAnd, "&&"),
    (LogicalOr, "||"),
];

impl BinaryOperator {
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        SYMBOLS.iter().find(|(_, spelled)| *spelled == symbol).map(|(operator, _)| *operator)
    }

    pub fn symbol(self) -> &'static str {
        SYMBOLS[self as usize].1
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self, Add | Subtract | Multiply | Divide | Remainder)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, ShiftLeft | ShiftRight)
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, And | Or | Xor)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, LogicalAnd | LogicalOr)
    }
}

/// The components that a name like `zyx` picks from a vector of `width`.
pub fn swizzle(name: &str, width: u32) -> Option<Vec<usize>> {
    let pick = |letters: &str| name.chars().map(|letter| letters[..width.min(4) as usize].find(letter)).collect();
    let components: Option<Vec<usize>> = pick("xyzw");
    components.or_else(|| pick("rgba")).filter(|components| components.len() <= 4)
}

impl Expression {
    pub fn access(&self) -> Option<&Access> {
        if let Operation::Access(access) = &self.operation { Some(access) } else { None }
    }

    pub fn variable(&self) -> Option<VariableId> {
        if let Operation::Variable(variable) = self.operation { Some(variable) } else { None }
    }

    /// Its value, if it is a constant integer.
    pub fn integer(&self) -> Option<i64> {
        self.constant.as_ref()?.integer()
    }
}
