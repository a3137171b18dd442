//! The transforms that one stage gets, and their order.

use super::{clamp::clamp_indices, predicate::predicate, separate_loads, unroll};
use crate::{
    Result,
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
}

type Transform<'a> = &'a dyn Fn(&mut Kernel) -> Result;

impl Schedule {
    /// A transform makes only expressions that it knows to be well typed, so a failure here is our fault.
    pub fn apply(self, kernel: &Kernel) -> Kernel {
        let transforms: [(&str, bool, Transform); 5] = [
            // Taps are found in the kernel after this one alone, so it comes first.
            ("separate loads", self.separates_loads, &separate_loads),
            ("clamp", self.clamps_indices, &clamp_indices),
            ("predicate", self.predicates, &predicate),
            ("unroll fixed loops", self.predicates || self.writes_out_loops, &unroll::fixed_loops),
            ("unroll", self.unrolling > 1 && !self.predicates, &|kernel| {
                unroll::loops_over_buffers(kernel, self.unrolling)
            }),
        ];
        let mut kernel = kernel.clone();
        for (name, _, transform) in transforms.into_iter().filter(|(_, applies, _)| *applies) {
            let outcome = transform(&mut kernel)
                .and_then(|()| if cfg!(debug_assertions) { ir::validate(&kernel) } else { Ok(()) });
            if let Err(error) = outcome {
                panic!("the transform '{name}' broke the kernel: {error}");
            }
        }
        kernel
    }
}
