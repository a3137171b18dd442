//! The transforms that one stage gets, and their order.

use super::{
    clamp::clamp_indices, hoist_checks::hoist_checks, hold_loads::hold_loads, inline::inline_helpers,
    load_ahead::load_ahead, predicate::predicate, promote::promote_elements, separate_loads, unroll,
};
use crate::{
    Result,
    analysis::foresight::{inner_plain_loops, plain_loops},
    ir::{self, Kernel},
};

/// The transforms that the planner has chosen for a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Schedule {
    /// The passes that a loop over a buffer takes at a time.
    pub unrolling: u32,
    /// Each load has a site, so that a tile can serve it by its tap.
    pub separates_loads: bool,
    /// Indices into the kernel's own arrays stay within them, as a tile's rim runs the kernel on stale values.
    pub clamps_indices: bool,
    /// Branches become a flag that stores obey. The entry takes the flag's first value as one more parameter.
    pub predicates: bool,
    /// Short loops with constant bounds are written out, so that their counters pick registers.
    pub writes_out_loops: bool,
    pub loop_loads: LoopLoads,
    /// A load that may be out of bounds stands in a branch. Otherwise it always runs, on an index that is safe.
    pub branches_around_loads: bool,
}

/// What happens to the loads of a long loop. All but the first need the kernel that `expose_loops` gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LoopLoads {
    AsWritten,
    CheckedOnce,
    /// Those of so many passes come first.
    Ahead(u32),
    /// Its inner loops are checked once. If it `holds`, what they would load again at each pass comes before it.
    Inner {
        holds: bool,
    },
}

type Transform<'a> = &'a dyn Fn(&mut Kernel) -> Result;

impl Schedule {
    #[cfg(all(test, not(target_arch = "wasm32")))]
    pub const NONE: Self = Self {
        unrolling: 1,
        separates_loads: false,
        clamps_indices: false,
        predicates: false,
        writes_out_loops: false,
        loop_loads: LoopLoads::AsWritten,
        branches_around_loads: false,
    };

    pub fn apply(self, kernel: &Kernel) -> Kernel {
        let transforms: [(&str, bool, Transform); 7] = [
            // Taps are found in the kernel after this one alone, so it comes first.
            ("separate loads", self.separates_loads, &separate_loads),
            ("clamp", self.clamps_indices, &clamp_indices),
            ("predicate", self.predicates, &predicate),
            ("unroll fixed loops", self.predicates || self.writes_out_loops, &unroll::fixed_loops),
            ("hold loads", self.loop_loads == LoopLoads::Inner { holds: true }, &hold_loads),
            ("loop loads", self.loop_loads != LoopLoads::AsWritten, &|kernel| match self.loop_loads {
                LoopLoads::Ahead(passes) => load_ahead(kernel, passes),
                LoopLoads::Inner { .. } => hoist_checks(kernel, inner_plain_loops),
                _ => hoist_checks(kernel, plain_loops),
            }),
            ("unroll", self.unrolling > 1 && !self.predicates, &|kernel| {
                unroll::loops_over_buffers(kernel, self.unrolling)
            }),
        ];
        let mut kernel = kernel.clone();
        for (name, _, transform) in transforms.into_iter().filter(|(_, applies, _)| *applies) {
            checked(name, &mut kernel, transform);
        }
        kernel
    }
}

/// The kernel as the analyses of loops want it. It is the same only where no two of its parameters overlap.
pub fn expose_loops(kernel: &Kernel) -> Kernel {
    let mut kernel = kernel.clone();
    checked("inline", &mut kernel, &inline_helpers);
    checked("promote", &mut kernel, &promote_elements);
    checked("clamp", &mut kernel, &clamp_indices);
    kernel
}

/// A transform makes only expressions that it knows to be well typed, so a failure here is our fault.
pub fn checked<T>(name: &str, kernel: &mut Kernel, transform: &dyn Fn(&mut Kernel) -> Result<T>) -> T {
    let outcome = transform(kernel);
    let validation = if cfg!(debug_assertions) && outcome.is_ok() { ir::validate(kernel) } else { Ok(()) };
    validation.and(outcome).unwrap_or_else(|error| panic!("the transform '{name}' broke the kernel: {error}"))
}
