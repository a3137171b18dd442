//! What could be done with the loops of one kernel, whatever its launch, and the kernels that come of it.

use std::{cell::RefCell, rc::Rc};

use crate::{
    Scalar, Type,
    analysis::{
        Facts,
        division::{Piece, SharedLoop, divide, shared_loops},
        foresight::{inner_plain_loops, plain_loops, repeated_loops},
        nest::{Nest, nests},
        obstacle::Possible,
        reuse::{Blocking, Reuse, reuse},
        strides::{Walks, coalescing, walks},
    },
    ir::Kernel,
    syntax::Span,
    transform::{self, Outline, Schedule, checked},
};

const BLOCKINGS: [Blocking; 4] = [Blocking::Product, Blocking::Strip(0), Blocking::Strip(1), Blocking::Strip(2)];

pub struct Loops {
    /// After `transform::expose_loops`. All the rest is about this one.
    pub kernel: Kernel,
    /// See `strides::coalescing`.
    pub coalescing: [u32; 3],
    pub division: Possible<Vec<Piece>>,
    /// One for each of the division's loops.
    pub walks: Vec<Walks>,
    /// Each of `foresight::plain_loops`.
    pub plain: Vec<(Span, Walks)>,
    /// Each of `foresight::inner_plain_loops`.
    pub inner_plain: Vec<Walks>,
    /// Of the loads of all `foresight::repeated_loops`.
    pub repeated_bytes: u32,
    pub nests: Vec<Nest>,
    pub blockable: Vec<Blockable>,
    split: RefCell<Vec<(u32, Schedule, Rc<Kernel>)>>,
}

/// A nest, and what blocks of one kind would share of it.
pub struct Blockable {
    pub nest: usize,
    pub blocking: Blocking,
    pub reuse: Reuse,
    /// For each level.
    pub walks: Vec<Walks>,
    outlined: std::cell::OnceCell<(Kernel, Outline)>,
}

impl Loops {
    pub fn of(kernel: &Kernel) -> Self {
        let kernel = transform::expose_loops(kernel);
        let facts = Facts::of(&kernel);
        let division = divide(&facts);
        let shared = shared_loops(division.as_deref().unwrap_or_default());
        let nests = nests(&facts);
        let mut blockable = Vec::new();
        for (position, nest) in nests.iter().enumerate() {
            for blocking in BLOCKINGS {
                let Some(reuse) = reuse(&facts, nest, blocking) else { continue };
                let walks = nest.levels.iter().map(|level| walks(&facts, &level.counted)).collect();
                blockable.push(Blockable { nest: position, blocking, reuse, walks, outlined: Default::default() });
            }
        }
        let plain = plain_loops(&facts).iter().map(|plain| (plain.span, walks(&facts, &plain.counted))).collect();
        let inner_plain = inner_plain_loops(&facts).iter().map(|plain| walks(&facts, &plain.counted)).collect();
        let walks = shared.iter().map(|shared| walks(&facts, &shared.counted)).collect();
        let repeated_bytes =
            repeated_loops(&facts).iter().map(|repeated| repeated.bytes(&kernel)).fold(0, u32::saturating_add);
        let coalescing = coalescing(&facts);
        Self {
            kernel,
            coalescing,
            division,
            walks,
            plain,
            inner_plain,
            repeated_bytes,
            nests,
            blockable,
            split: RefCell::default(),
        }
    }

    /// None if the kernel cannot be divided.
    pub fn shared(&self) -> Vec<&SharedLoop> {
        shared_loops(self.pieces())
    }

    fn pieces(&self) -> &[Piece] {
        self.division.as_deref().unwrap_or_default()
    }

    /// What a part of the passes of this loop leaves.
    pub fn partial_type(&self, shared: &SharedLoop) -> Option<Type> {
        (!shared.accumulators.is_empty()).then(|| transform::partial_type(&self.kernel, &shared.accumulators))
    }

    /// What a nest carries.
    pub fn carried_bytes(&self, blockable: &Blockable) -> u32 {
        let types =
            self.nests[blockable.nest].carried.iter().filter_map(|carried| self.kernel[carried.variable].ty.value());
        transform::record_type(types.cloned().collect()).register_size()
    }

    pub fn split(&self, ways: u32, schedule: Schedule) -> Rc<Kernel> {
        let mut known = self.split.borrow_mut();
        if let Some((.., kernel)) =
            known.iter().find(|(their_ways, theirs, _)| (*their_ways, *theirs) == (ways, schedule))
        {
            return kernel.clone();
        }
        let mut kernel = self.kernel.clone();
        checked("split", &mut kernel, &|kernel| transform::split_loops(kernel, self.pieces(), ways));
        let kernel = Rc::new(schedule.apply(&kernel));
        known.push((ways, schedule, kernel.clone()));
        kernel
    }

    pub fn outlined<'a>(&self, blockable: &'a Blockable) -> &'a (Kernel, Outline) {
        blockable.outlined.get_or_init(|| {
            let Blockable { nest, blocking, reuse, .. } = blockable;
            let facts = Facts::of(&self.kernel);
            let mut kernel = self.kernel.clone();
            let transform =
                |kernel: &mut Kernel| transform::outline(kernel, &facts, &self.nests[*nest], *blocking, reuse);
            let outline = checked("outline", &mut kernel, &transform);
            (kernel, outline)
        })
    }

    /// Whether a kernel of its own could run the shared loop with this number, and leave its results in a buffer.
    pub fn can_spread(&self, number: usize) -> bool {
        let loops = self.shared();
        let is_storable = self.partial_type(loops[number]).is_some_and(|ty| !ty.contains(Scalar::Bool));
        is_storable
            && loops[..=number].iter().all(|shared| !shared.needs_barriers)
            && loops[..number].iter().all(|shared| !shared.starts_unshared)
    }

    /// The two kernels of `transform::spread`.
    pub fn spread(&self, number: usize, axis: usize) -> [Kernel; 2] {
        let shared = self.shared()[number];
        let mut first = self.kernel.clone();
        let mut second = self.kernel.clone();
        checked("spread", &mut first, &|kernel| transform::accumulate_chunks(kernel, self.pieces(), shared, axis));
        checked("spread", &mut second, &|kernel| transform::join_chunks(kernel, shared, axis));
        [first, second]
    }
}
