//! The typed kernel.
//!
//! A [`Kernel`] has arenas of functions, variables and expressions, which refer to each other by typed handles.
//! Statements are structured, and lie in their function's blocks. An expression is an operation on operands, with a
//! type and a span. It is evaluated, left to right, wherever a statement uses it, so two statements may share one.
//!
//! Invariants, which `validate` checks:
//!
//! - Each expression has the type that `typing` gives it. Expressions never change: a transform adds new ones.
//! - Only an [`Access`] or a [`TextureCall`] touches a parameter that is memory. Pointers are to the kernel's own
//!   variables alone.
//! - A variable is used only after its declaration, in its block. Its name is unique within its function.
//! - Nothing but its step changes the counter of a [`For`].
//! - A narrow integer is held widened to 32 bits, and every store of one has a `Wrap`.

mod access;
mod arena;
mod build;
mod builtins;
mod constant;
mod equality;
mod expression;
mod fold;
mod fold_builtins;
mod fold_geometry;
mod fold_packing;
#[cfg(all(test, not(target_arch = "wasm32")))]
pub mod interpreter;
mod kernel;
mod parameter;
mod print;
mod statement;
mod texture;
mod typing;
mod validate;
mod value_type;
mod visit;

pub use access::{Access, Action, Indexing, PathStep};
pub use builtins::{Builtin, Effect, Rule};
pub use constant::Constant;
pub use expression::{
    BinaryOperator, Constructor, Expression, ExpressionId, Literal, Operation, Probe, UnaryOperator, swizzle,
};
pub use kernel::{Function, FunctionId, Global, Kernel, Reduction, Storage, Variable, VariableId};
pub use parameter::{Operator, Parameter, Role};
pub use print::{Code, Linker, print_function, print_globals};
pub use statement::{Block, BlockCopy, Case, CopyEnd, For, Loop, Statement, StatementKind};
pub use texture::{Dimension, StorageAccess, TextureCall, TextureType, scalar_of_format};
pub use typing::no_member;
pub use validate::validate;
pub use value_type::{AddressSpace, ValueType, are_alike, shorthand};
pub use visit::{any_statement, each_block_mut, each_declared, each_statement, nesting};
