//! A kernel with its types and constants settled.

use std::{
    cell::{OnceCell, RefCell},
    ops::Deref,
    rc::Rc,
};

use super::loops::Loops;
use crate::{
    Result, Scalar, Shape,
    analysis::{self, Analysis, Reach, Tap, Usage},
    ir::{Expression, Kernel, Parameter},
    lower::Lowered,
    transform::{
        self, LoopLoads, Schedule,
        checks::{self, Area, Checks, Site},
    },
    util::{Cache, Map, Shared, hash_of},
};

const ANALYSES_KEPT: usize = 64;
/// These are small, and differ with values too.
const ROWS_KEPT: usize = 1024;

/// One parameter in one launch.
#[derive(PartialEq, Eq, Hash)]
struct Launched {
    analysis: Shared<Analysis>,
    parameter: usize,
}

/// For each parameter, the most rows that the items keep to.
pub type Rows = Rc<[u32]>;

/// The kernel that works out partial totals, and the one that joins them.
type SpreadHalves = [Shared<Instance>; 2];

/// A kernel with debug mode's checks.
pub struct Checked {
    pub instance: Shared<Instance>,
    pub sites: Rc<[Site]>,
    pub areas: Vec<Area>,
}

/// It has the fields of its `Usage` too.
pub struct Instance {
    /// As it was written, but for `assert` and `print`.
    pub kernel: Kernel,
    /// With those, if it has any.
    probed: Option<Kernel>,
    checked: RefCell<Vec<(Checks, Rc<Checked>)>>,
    pub parameters: Rc<[Parameter]>,
    usage: Usage,
    /// A plain shader's `@workgroup_size`.
    pub fixed_group: Option<[u32; 3]>,
    /// What the source enables, and the language features that it requires.
    pub extensions: Vec<String>,
    pub features: Vec<String>,
    /// Subgroup functions may be called where control flow is not uniform.
    pub allows_divergence: bool,
    /// The positions of the values on which `rows` may depend.
    pub values_in_indices: Vec<usize>,
    can_predicate: bool,
    rows: RefCell<Cache<Vec<Option<Shape>>, Rows>>,
    scheduled: RefCell<Vec<(Schedule, Rc<Kernel>)>>,
    loops: OnceCell<Loops>,
    /// By the number of the loop, and the axis of its chunks.
    spread: RefCell<Map<(usize, usize), SpreadHalves>>,
    analyses: RefCell<Cache<Vec<Option<Shape>>, Shared<Analysis>>>,
    taps: RefCell<Cache<Launched, Rc<[Tap]>>>,
}

impl Deref for Instance {
    type Target = Usage;
    fn deref(&self) -> &Usage {
        &self.usage
    }
}

impl Instance {
    pub(super) fn new(lowered: Lowered) -> Result<Self> {
        let Lowered { mut kernel, workgroup_size, extensions, features, allows_divergence } = lowered;
        transform::expand_copies(&mut kernel)?;
        let probed = checks::has_probes(&kernel).then(|| kernel.clone());
        if probed.is_some() {
            checks::remove_probes(&mut kernel)?;
        }
        Ok(Self {
            probed,
            checked: RefCell::default(),
            parameters: kernel.parameters.clone(),
            usage: Usage::of(&kernel)?,
            fixed_group: workgroup_size,
            extensions,
            features,
            allows_divergence,
            can_predicate: transform::can_predicate(&kernel),
            values_in_indices: analysis::values_in_indices(&kernel),
            rows: RefCell::new(Cache::new(ROWS_KEPT)),
            scheduled: RefCell::default(),
            loops: OnceCell::new(),
            spread: RefCell::default(),
            analyses: RefCell::new(Cache::new(ANALYSES_KEPT)),
            taps: RefCell::new(Cache::new(ANALYSES_KEPT)),
            kernel,
        })
    }

    pub fn name(&self) -> &str {
        &self.kernel[self.kernel.entry()].name
    }

    /// The same in every page for the same source, entry point, types and integer constants.
    pub fn fingerprint(&self) -> u64 {
        let kernel = &self.kernel;
        let integer = |expression: &Expression| expression.constant.as_ref()?.integer();
        let integers: Vec<i64> = kernel.expressions.iter().filter_map(integer).collect();
        hash_of(&(&kernel.source.text, self.name(), &kernel.parameter_types, integers))
    }

    /// The kernel after the schedule's transforms.
    pub fn scheduled(&self, schedule: Schedule) -> Rc<Kernel> {
        let mut scheduled = self.scheduled.borrow_mut();
        let position = scheduled.iter().position(|entry| entry.0 == schedule).unwrap_or_else(|| {
            let kernel = if schedule.loop_loads == LoopLoads::AsWritten { &self.kernel } else { &self.loops().kernel };
            scheduled.push((schedule, Rc::new(schedule.apply(kernel))));
            scheduled.len() - 1
        });
        scheduled[position].1.clone()
    }

    pub fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| Loops::of(&self.kernel))
    }

    /// The two kernels that run one of the shared loops in chunks. See `Loops::can_spread`.
    pub fn spread(&self, number: usize, axis: usize) -> Result<[Shared<Instance>; 2]> {
        if let Some(known) = self.spread.borrow().get(&(number, axis)) {
            return Ok(known.clone());
        }
        let [first, second] = self.loops().spread(number, axis).map(|kernel| {
            let extensions = self.extensions.clone();
            let features = self.features.clone();
            Self::new(Lowered { kernel, workgroup_size: None, extensions, features, allows_divergence: false })
        });
        let both = [Shared::new(first?), Shared::new(second?)];
        self.spread.borrow_mut().insert((number, axis), both.clone());
        Ok(both)
    }

    /// Whether the source has an `assert` or a `print`, which may use what nothing else does.
    pub fn has_probes(&self) -> bool {
        self.probed.is_some()
    }

    pub fn checked(&self, checks: Checks) -> Result<Rc<Checked>> {
        if let Some((_, known)) = self.checked.borrow().iter().find(|(theirs, _)| *theirs == checks) {
            return Ok(known.clone());
        }
        let probed = self.probed.as_ref().unwrap_or(&self.kernel);
        let mut kernel = self.kernel.clone();
        let add_checks = |kernel: &mut Kernel| checks::add_checks(probed, kernel, &checks, self.cooperates);
        let (sites, areas) = transform::checked("checks", &mut kernel, &add_checks);
        let instance = Self::new(Lowered {
            kernel,
            workgroup_size: self.fixed_group,
            extensions: self.extensions.clone(),
            features: self.features.clone(),
            allows_divergence: self.allows_divergence,
        })?;
        let checked = Rc::new(Checked { instance: Shared::new(instance), sites: sites.into(), areas });
        self.checked.borrow_mut().push((checks, checked.clone()));
        Ok(checked)
    }

    /// `shapes` lists each parameter's shape where it is known, then the range.
    pub fn analyze(&self, shapes: Vec<Option<Shape>>) -> Shared<Analysis> {
        let mut analyses = self.analyses.borrow_mut();
        analyses.get(&shapes).unwrap_or_else(|| {
            let range = shapes[shapes.len() - 1];
            let analysis = Shared::new(analysis::analyze(&self.kernel, &self.usage, &shapes, range));
            analyses.insert(shapes, analysis)
        })
    }

    /// `shapes` is as for `analyze`, and may state any of the values.
    pub fn rows(&self, shapes: Vec<Option<Shape>>, range: Shape) -> Rows {
        let mut known = self.rows.borrow_mut();
        known.get(&shapes).unwrap_or_else(|| {
            let rows = analysis::rows_or_blocks(&self.kernel, &shapes, range);
            known.insert(shapes, rows.into())
        })
    }

    /// Those of a parameter that the launch reads at neighbours.
    pub fn taps(&self, analysis: &Shared<Analysis>, parameter: usize) -> Rc<[Tap]> {
        let (Reach::Near(near), Some(&Some(range))) = (analysis.touches[parameter].reach, analysis.shapes.last())
        else {
            return Rc::default();
        };
        let key = Launched { analysis: analysis.clone(), parameter };
        let mut known = self.taps.borrow_mut();
        known.get(&key).unwrap_or_else(|| {
            let mut kernel = self.kernel.clone();
            transform::separate_loads(&mut kernel).expect("the transform makes only well typed expressions");
            known.insert(key, analysis::taps(&kernel, &analysis.shapes, range, parameter, near).into())
        })
    }

    /// The analysis with no claim about indices or stores.
    pub fn without_claims(&self, analysis: &Analysis) -> Shared<Analysis> {
        Shared::new(analysis.without_claims(&self.uses))
    }

    pub fn can_predicate(&self) -> bool {
        self.can_predicate
    }

    pub fn enables(&self, extension: &str) -> bool {
        self.extensions.iter().any(|enabled| enabled == extension)
    }

    /// Whether it takes an atomic minimum or maximum of this scalar in a buffer.
    pub fn orders_atomically(&self, scalar: Scalar) -> bool {
        self.ordered_scalars.contains(&scalar)
    }

    /// Whether the result can depend on how items are grouped.
    pub fn sees_groups(&self) -> bool {
        self.cooperates || self.parameters.iter().any(|parameter| parameter.role.sees_groups())
    }
}
