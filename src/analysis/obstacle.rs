//! Why a loop must run as it is written.

use crate::syntax::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obstacle {
    pub cause: Cause,
    /// The code at fault.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// It is no `for` that counts by one to a fixed end.
    Uncounted,
    /// A `break` or a `return`.
    LeavesEarly,
    /// One pass uses what another has worked out.
    RunningValue,
    /// One pass may touch an element that another stores.
    SharedElement,
    /// See `Effects::is_opaque`.
    Opaque,
    /// It depends on what the item has loaded from a buffer that the kernel also writes.
    WrittenValue,
}

impl Cause {
    pub fn at(self, span: Span) -> Obstacle {
        Obstacle { cause: self, span }
    }
}

pub type Possible<T = ()> = Result<T, Obstacle>;

pub fn require(holds: bool, cause: Cause, span: Span) -> Possible {
    if holds { Ok(()) } else { Err(cause.at(span)) }
}
