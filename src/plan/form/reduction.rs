//! How a reduction runs. Its items leave several *copies* of its bins, as partial results. A later stage *finishes* it:
//! that joins the copies of each bin, and stores the target. A reduction into one value has one bin.

use crate::{Operator, Scalar, Type, algebra::Algebra, layout::View};

/// Where the bins are while the items run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strategy {
    /// In each thread's own variables. Each workgroup leaves one copy.
    Private { bins: u32 },
    /// The same, but each thread's bins are a column of workgroup memory, where an index may vary at no cost.
    Columns { bins: u32, threads: u32 },
    /// In atomics in workgroup memory. Each workgroup leaves one copy.
    Shared { bins: u32 },
    /// Among the partial results, where each thread has a copy of its own.
    PerThread,
    /// Among the partial results, as one copy of atomics that start at zero.
    Atomic,
}

impl Strategy {
    /// The copies that these workgroups leave.
    pub fn copies(self, workgroups: u32, workgroup_size: u32) -> u32 {
        match self {
            Strategy::Atomic => 1,
            Strategy::PerThread => workgroups * workgroup_size,
            _ => workgroups,
        }
    }
}

/// What the code of a reduction depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reducer {
    pub operand: usize,
    /// With none, the kernel has its own.
    pub operator: Option<Operator>,
    pub strategy: Strategy,
    /// The type of partial results. `min`, `max` and `and` work on unsigned keys for which zero is the identity.
    pub partial: Type,
    pub target: Type,
    pub accumulates: bool,
    /// How many partial results fit the workgroup memory through which a workgroup joins those of its threads.
    pub window: u32,
}

impl Reducer {
    /// For a built-in operator.
    pub fn algebra(&self) -> Option<Algebra<'_>> {
        self.operator.map(|operator| Algebra::new(operator, &self.target))
    }

    /// The name after `subgroup` or `atomic` of the function that joins partial results.
    pub fn builtin(&self) -> Option<&'static str> {
        self.algebra()?.builtin()
    }

    /// Whether one of WGSL's atomic functions does it.
    pub fn is_native(&self) -> bool {
        matches!(self.partial, Type::Scalar(Scalar::U32 | Scalar::I32))
            && self.operator.is_some_and(|operator| operator != Operator::Mul)
    }

    pub fn window_bytes(&self) -> u32 {
        (self.window * self.partial.register_size()).next_multiple_of(16)
    }

    pub fn workgroup_bytes(&self) -> u32 {
        let bins = match self.strategy {
            Strategy::Shared { bins } => bins * 4,
            Strategy::Columns { bins, threads } => bins * threads * self.partial.register_size(),
            _ => 0,
        };
        self.window_bytes() + bins.next_multiple_of(16)
    }
}

#[derive(Clone)]
pub struct Reduction {
    pub reducer: Reducer,
    pub partials: View,
    /// The most workgroups whose results `partials` can hold.
    pub workgroups: u32,
}
