//! The planner's input. A *task* is one launch of a kernel, with numbers in place of its buffers and values. A *script*
//! is a list of steps: tasks, host tasks, and the beginnings and ends of loops. Results are as if they ran in that order.

use std::rc::Rc;

use crate::{
    Shape, Type,
    kernel::{Analysis, Instance, Parameter, Reach, Role, Rows, Tap, TextureType, Use},
    layout::View,
    resource::{Allocation, Life, Provenance},
    util::Shared,
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Task {
    pub instance: Shared<Instance>,
    pub analysis: Shared<Analysis>,
    /// One for each parameter.
    pub operands: Vec<Operand>,
    pub range: Shape,
    /// Set only if the kernel can tell how items are grouped.
    pub workgroup: Option<[u32; 3]>,
    /// Set if its literals, or blocks of its range, show more rows than the analysis does.
    pub rows: Option<Rows>,
    /// Ends the range early.
    pub end: Option<End>,
    /// Set if `end` counts whole workgroups. Otherwise items past it do not run.
    pub counted_groups: Option<CountedGroups>,
    pub gate: Option<Gate>,
    pub transfer: Option<Transfer>,
    /// A built-in kernel stores all of its last operand, though the analysis cannot tell.
    pub fills_last: bool,
    /// It updates a loop's gate, which is its last operand, and does nothing while that is shut.
    pub ends_iteration: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Operand {
    /// The runtime supplies it.
    None,
    /// The number of a value that comes with the bindings.
    Value(u32),
    Words([u32; 4]),
    View(View, Option<End>),
    /// A view whose every element is known to be this value or these words.
    Constant(View, Box<Operand>),
    Local(Shape),
    Target {
        view: View,
        accumulates: bool,
    },
    /// A texture or a sampler, with the elements that stand for its mip levels and layers if it has any.
    Texture(TextureOperand, Option<View>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TextureOperand {
    /// Of a texture that comes with the bindings.
    pub number: u32,
    pub binding: TextureBinding,
}

/// All that a pipeline's layout says of a texture or a sampler.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TextureBinding {
    pub ty: TextureType,
    /// The sampler may blend texels, or the texture may meet one that does.
    pub filters: bool,
}

/// How the end of a task's range gives its workgroups.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum CountedGroups {
    /// It counts items, and enough workgroups run to cover them.
    Covering,
    /// It counts workgroups along x.
    InLine,
    /// It is three words: the workgroups along each axis. The task's own range then says nothing.
    InGrid,
}

/// A length made on the GPU: what `count` holds, less `start`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct End {
    pub count: View,
    pub start: u32,
}

/// A flag passes if it equals `value`, or with `differs` if it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub value: u32,
    pub differs: bool,
}

impl Test {
    pub const SET: Test = Test { value: 0, differs: true };

    pub fn passes(self, flag: u32) -> bool {
        (flag == self.value) != self.differs
    }
}

/// A task runs only if its gate's flag passes. No task under a gate writes the flag's allocation.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Gate {
    pub flag: View,
    pub test: Test,
}

/// Marks the built-in kernels that passes understand. Their operands are the index, the source and the target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Transfer {
    Fill,
    Copy,
}

#[derive(Clone, PartialEq)]
pub struct Access {
    /// With `Reach::Own`, exactly the elements of the items, in their order.
    pub view: View,
    pub operand: Option<usize>,
    /// Never `Reach::Corner`.
    pub reach: Reach,
    /// Sees what was there before.
    pub loads: bool,
    pub writes: bool,
    /// Replaces all of the view, if it runs.
    pub overwrites: bool,
}

impl Access {
    pub fn read(view: &View) -> Self {
        Self { view: view.clone(), operand: None, reach: Reach::Any, loads: true, writes: false, overwrites: false }
    }

    pub fn update(view: &View) -> Self {
        Self { writes: true, ..Self::read(view) }
    }

    pub fn reads_neighbours(&self) -> bool {
        matches!(self.reach, Reach::Near(_))
    }

    /// Whether each element that both touch is touched by the same item in both, given as many items.
    pub fn meets_within_items(&self, other: &Access) -> bool {
        let (ours, theirs) = (&self.view, &other.view);
        match (self.reach, other.reach) {
            (Reach::Own, Reach::Own) => ours == theirs,
            // One of them may be the first plane of the other.
            (Reach::Own | Reach::Planes, Reach::Own | Reach::Planes) => {
                ours.is_dense() && theirs.is_dense() && ours.line(1) == theirs.line(1)
            }
            _ => false,
        }
    }

    /// Whether the order of the two matters.
    pub fn conflicts(&self, other: &Access) -> bool {
        (self.writes || other.writes) && self.view.overlaps(&other.view)
    }
}

impl Task {
    pub fn new(instance: Shared<Instance>, operands: Vec<Operand>, range: Shape, end: Option<End>) -> Self {
        let shape = |(operand, parameter): (&Operand, &Parameter)| match operand {
            Operand::View(view, None) if parameter.role != Role::Value => Some(view.shape),
            _ => None,
        };
        let known_range = if end.is_none() { Some(range) } else { None };
        let shapes = operands.iter().zip(&*instance.parameters).map(shape);
        let analysis = instance.analyze(shapes.chain([known_range]).collect());
        Self {
            instance,
            analysis,
            operands,
            range,
            workgroup: None,
            rows: None,
            end,
            counted_groups: None,
            gate: None,
            transfer: None,
            fills_last: false,
            ends_iteration: false,
        }
    }

    /// The reductions that it makes.
    pub fn target_count(&self) -> usize {
        self.operands.iter().filter(|operand| matches!(operand, Operand::Target { .. })).count()
    }

    /// The source and target of a fill or copy.
    pub fn transfers(&self, kind: Transfer) -> Option<(&Operand, &View)> {
        match &self.operands[..] {
            [_, source, Operand::View(target, None)] if self.transfer == Some(kind) && self.end.is_none() => {
                Some((source, target))
            }
            _ => None,
        }
    }

    /// Whether it has loops that threads could share, as far as its launch tells. See `Instance::loops`.
    pub fn may_share_loops(&self) -> bool {
        self.analysis.loop_passes > 0
            && self.workgroup.is_none()
            && !self.fills_last
            && !self.has_overlapping_operands()
    }

    /// Whether what it writes through one parameter shows through another.
    pub fn has_overlapping_operands(&self) -> bool {
        let accesses = self.item_accesses();
        let conflicts = |a: &Access| accesses.iter().any(|b| a.operand != b.operand && a.conflicts(b));
        accesses.iter().any(conflicts)
    }

    pub fn textures(&self) -> impl Iterator<Item = TextureOperand> {
        let texture =
            |operand: &Operand| if let Operand::Texture(texture, _) = operand { Some(*texture) } else { None };
        self.operands.iter().filter_map(texture)
    }

    pub fn reduces(&self) -> bool {
        self.operands.iter().any(|operand| matches!(operand, Operand::Target { .. }))
    }

    /// What the items touch. Reductions write their targets afterward: see `target`.
    pub fn item_accesses(&self) -> Vec<Access> {
        let mut accesses = Vec::with_capacity(self.operands.len());
        for (position, operand) in self.operands.iter().enumerate() {
            if let Operand::Texture(_, Some(subresources)) = operand {
                let Use { reads, writes, .. } = self.instance.uses[position];
                accesses.push(Access { operand: Some(position), loads: reads, writes, ..Access::read(subresources) });
            }
            let Operand::View(view, end) = operand else { continue };
            let usage = &self.instance.uses[position];
            let touch = self.analysis.touches[position];
            accesses.extend(end.iter().map(|end| Access::read(&end.count)));
            if !usage.reads && !usage.writes && self.instance.parameters[position].role.is_memory() {
                continue;
            }
            let count = self.range.count();
            let (view, reach) = match touch.reach {
                Reach::Own if view.is_dense() => (view.line(count), Reach::Own),
                Reach::Own if view.len() > count => (view.clone(), Reach::Any),
                Reach::Planes if !view.is_dense() => (view.clone(), Reach::Any),
                Reach::Corner => (View { shape: self.range, ..view.clone() }.canonical(), Reach::Own),
                reach => (view.canonical(), reach),
            };
            let overwrites = touch.overwrites && reach == Reach::Own
                || touch.covers
                || self.fills_last && position + 1 == self.operands.len();
            let loads = touch.loads || !usage.writes;
            let access = Access { view, operand: Some(position), reach, loads, writes: usage.writes, overwrites };
            if access.reads_neighbours() && access.writes && touch.stores_own && usage.plain {
                // A stencil in place is as if the buffer were two arguments.
                accesses.push(Access { writes: false, ..access.clone() });
                accesses.push(Access { reach: Reach::Own, ..access });
            } else {
                accesses.push(access);
            }
        }
        accesses.extend(self.end.iter().map(|end| Access::read(&end.count)));
        accesses.extend(self.gate.iter().map(|gate| Access::read(&gate.flag)));
        accesses
    }

    /// Those of one of its accesses, if that reads neighbours.
    pub fn taps(&self, access: &Access) -> Rc<[Tap]> {
        access.operand.map(|operand| self.instance.taps(&self.analysis, operand)).unwrap_or_default()
    }

    /// How the operand is written, if it is a reduction's target.
    pub fn target(&self, position: usize) -> Option<Access> {
        let Operand::Target { view, accumulates } = &self.operands[position] else { return None };
        let usage = &self.instance.uses[position];
        let overwrites = !accumulates && (usage.operator.is_none() || usage.identity.is_some());
        Some(Access { operand: Some(position), loads: *accumulates, overwrites, ..Access::update(&view.canonical()) })
    }

    pub fn accesses(&self) -> Vec<Access> {
        let mut accesses = self.item_accesses();
        accesses.extend((0..self.operands.len()).filter_map(|position| self.target(position)));
        accesses
    }

    pub fn is_to_texture(&self, access: &Access) -> bool {
        access.operand.is_some_and(|operand| matches!(self.operands[operand], Operand::Texture(..)))
    }

    pub fn rename(&mut self, rename: &mut dyn FnMut(u32) -> u32) {
        let mut visit = |view: &mut View| view.allocation = rename(view.allocation);
        for operand in &mut self.operands {
            if let Operand::View(_, Some(end)) = operand {
                visit(&mut end.count);
            }
            if let Operand::View(view, _) | Operand::Target { view, .. } | Operand::Texture(_, Some(view)) = operand {
                visit(view);
            }
        }
        self.end.iter_mut().for_each(|end| visit(&mut end.count));
        self.gate.iter_mut().for_each(|gate| visit(&mut gate.flag));
    }

    /// The workgroup memory that the kernel itself asks for.
    pub fn local_bytes(&self) -> u64 {
        let bytes = |(operand, usage): (&Operand, &Use)| match operand {
            Operand::Local(shape) => {
                (u64::from(shape.count()) * u64::from(usage.ty.stride())).max(1).next_multiple_of(16)
            }
            _ => 0,
        };
        self.operands.iter().zip(&self.instance.uses).map(bytes).sum::<u64>() + self.instance.workgroup_bytes
    }
}

/// The steps up to the matching `Step::End` run `count` times, if the value with this number passes the test.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Repetition {
    pub count: u32,
    pub condition: Option<(u32, Test)>,
    /// Takes the place of `count`, which is then one.
    pub param: Option<ParamCount>,
}

impl Repetition {
    pub fn fixed(count: u32) -> Self {
        Self { count, condition: None, param: None }
    }
}

/// A count that a value gives at each run: the value over `divisor`, and of that the remainder by `modulus`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ParamCount {
    pub value: u32,
    pub divisor: u32,
    pub modulus: Option<u32>,
}

/// What a host step does to the buffers and textures that it writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum HostWrite {
    /// It is given their contents, and may change any of them.
    Update,
    /// It stores to any part, and loads none.
    Store,
    Replace,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Task(Task),
    Begin(Repetition),
    End,
    /// A host task's number, and its buffers and textures: those that it writes come last.
    Host {
        number: usize,
        views: Vec<View>,
        reads: usize,
        write: HostWrite,
    },
}

impl Step {
    pub fn accesses(&self) -> Vec<Access> {
        match self {
            Step::Task(task) => task.accesses(),
            Step::Host { views, reads, write, .. } => {
                let (read, written) = views.split_at(*reads);
                let loads = *write == HostWrite::Update;
                let overwrites = *write == HostWrite::Replace;
                let writing = |view| Access { loads, overwrites, ..Access::update(view) };
                read.iter().map(Access::read).chain(written.iter().map(writing)).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Storage {
    pub bytes: u32,
    pub life: Life,
    /// The padding of its elements may hold data, which stores must spare.
    pub shares_padding: bool,
    /// Its memory ends at a multiple of this, and no binding of it can have wider elements.
    pub unit: u32,
    pub is_texture: bool,
}

impl Storage {
    /// The runtime pads its own memory to a multiple of the widest load.
    pub const WIDEST_UNIT: u32 = 16;

    pub fn padded(bytes: u32, life: Life) -> Self {
        Self { bytes, life, shares_padding: false, unit: Self::WIDEST_UNIT, is_texture: false }
    }

    pub fn of(allocation: &Allocation) -> Self {
        let unit = match allocation.provenance {
            Provenance::AppBuffer { .. } => 1 << (allocation.bytes | Self::WIDEST_UNIT).trailing_zeros(),
            _ => Self::WIDEST_UNIT,
        };
        Self {
            bytes: allocation.bytes,
            life: allocation.life,
            shares_padding: allocation.shares_padding.get(),
            unit,
            is_texture: allocation.is_texture(),
        }
    }
}

/// All that a plan depends on. Allocations are numbered as they first appear, so it says only which arguments alias.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Script {
    pub steps: Vec<Step>,
    pub storage: Vec<Storage>,
}

impl Script {
    /// One launch with stand-ins for all arguments: enough to generate code that shows the source's errors.
    pub fn trial(instance: Shared<Instance>) -> Self {
        let operand = |((parameter, usage), number): ((&Parameter, &Use), u32)| {
            let ty = if parameter.indexed || parameter.role != Role::Buffer { usage.ty.clone() } else { Type::U32 };
            let view = View::dense(usage.writes.into(), ty, 0, 1.into());
            match parameter.role {
                Role::Value | Role::Uniform => Operand::Words([0; 4]),
                Role::Buffer => Operand::View(view, None),
                Role::Local => Operand::Local(1.into()),
                Role::Texture(ty) if usage.reads || usage.writes => {
                    Operand::Texture(TextureOperand { number, binding: TextureBinding { ty, filters: false } }, None)
                }
                Role::Reduce { .. } => Operand::Target { view, accumulates: false },
                _ => Operand::None,
            }
        };
        let operands = instance.parameters.iter().zip(&instance.uses).zip(0..).map(operand).collect();
        let workgroup = instance.sees_groups().then_some([1; 3]);
        let task = Task { workgroup, ..Task::new(instance, operands, 2.into(), None) };
        Self { steps: vec![Step::Task(task)], storage: vec![Storage::padded(0, Life::Lasting); 2] }
    }

    /// For each allocation, whether any step writes it.
    pub fn written(&self) -> Vec<bool> {
        let mut written = vec![false; self.storage.len()];
        for access in self.steps.iter().flat_map(Step::accesses) {
            written[access.view.allocation as usize] |= access.writes;
        }
        written
    }
}
