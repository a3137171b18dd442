//! A compiled plan, tied to the buffers that it runs on.

use std::{
    cell::{Cell, OnceCell, RefCell},
    hash::{DefaultHasher, Hash, Hasher},
    rc::Rc,
};

use super::host_callee::HostCallee;
use crate::{
    Buffer, Code, Error, Node, Result,
    device::{
        compile::{BindGroup, BindGroups, CompiledPlan, TextureSource, names_of},
        errors::{Validity, spread_marks},
        memory::{Backing, GpuBuffer},
    },
    graph::{Bindings, HostAction, HostTask},
    layout::View,
    plan::{self, BufferId, Instruction, Plan},
    resource::{Allocation, Attempt, Life, padding_revision},
    task::{Step, Storage},
    util::{intern, sort_unique},
};

/// Where the dispatches read their table.
pub enum TableHome {
    /// Eager work passes its tables through the batch's ring.
    Ring(Rc<GpuBuffer>),
    Own {
        buffer: Rc<GpuBuffer>,
        executable: u64,
    },
}

/// A host step of a plan.
pub struct HostStep<'a> {
    pub task: &'a HostTask,
    /// Its buffers as the plan places them.
    pub homes: &'a [(BufferId, View)],
    /// The same as the script names them.
    pub views: &'a [View],
    /// Those of them that it only reads, which come first.
    pub reads: &'a [View],
}

pub struct BoundPlan {
    compiled: Rc<CompiledPlan>,
    bindings: Bindings,
    scratch: Vec<Buffer>,
    table: TableHome,
    /// One for each dispatch.
    groups: Vec<Rc<BindGroup>>,
    /// Of what was made for it: pipelines, scratch and the table.
    made: Vec<Validity>,
    /// Of all that it uses, less what has been found valid for good.
    unconfirmed: RefCell<Vec<Validity>>,
    /// The numbers of the allocations that outlast a run.
    lasting: Vec<usize>,
    /// What tells its runs from other work, once a failure calls for that.
    work: OnceCell<Option<u64>>,
    /// The last at which the plan was known to suit its buffers.
    padding_revision: Cell<u64>,
}

impl BoundPlan {
    pub fn new(
        compiled: Rc<CompiledPlan>,
        bindings: Bindings,
        scratch: Vec<Buffer>,
        table: TableHome,
        bind_groups: &BindGroups,
    ) -> Result<Rc<Self>> {
        let (TableHome::Ring(table_buffer) | TableHome::Own { buffer: table_buffer, .. }) = &table;
        let table_buffer = table_buffer.clone();
        let mut made: Vec<Validity> = compiled.pipelines.iter().map(|pipeline| pipeline.validity.clone()).collect();
        made.push(table_buffer.validity().clone());
        let mut unconfirmed = made.clone();
        for buffer in &scratch {
            made.push(Backing::of(&buffer.allocation)?.buffer().validity().clone());
        }
        let allocations = &bindings.allocations;
        let lasting = (0..allocations.len()).filter(|number| allocations[*number].life == Life::Lasting).collect();
        let mut bound = Self {
            compiled,
            bindings,
            scratch,
            table,
            groups: Vec::new(),
            made,
            unconfirmed: RefCell::default(),
            lasting,
            work: OnceCell::new(),
            padding_revision: Cell::new(0),
        };
        for dispatch in &bound.compiled.plan.dispatches {
            let mut buffers = Vec::with_capacity(dispatch.bindings.len() + 1);
            buffers.push(table_buffer.clone());
            for home in &dispatch.bindings {
                let buffer = Backing::of(bound.allocation(*home))?.buffer().clone();
                if !buffer.validity().is_valid_for_good() {
                    unconfirmed.push(buffer.validity().clone());
                }
                buffers.push(buffer);
            }
            bound.groups.push(bind_groups.get(&bound.compiled.pipelines[dispatch.program], &buffers));
        }
        unconfirmed.append(&mut bound.used_by_host());
        unconfirmed.extend(bound.bindings.textures.iter().map(|texture| TextureSource::of(texture).validity().clone()));
        bound.unconfirmed.replace(unconfirmed);
        Ok(Rc::new(bound))
    }

    /// The buffers of the host steps that go straight into a command buffer.
    fn used_by_host(&self) -> Vec<Validity> {
        let mut used = Vec::new();
        for (position, instruction) in self.plan().instructions.iter().enumerate() {
            if let Instruction::Host(_, homes) = instruction
                && !matches!(self.host_step(position).task.action, HostAction::Call(_))
            {
                let backings = homes.iter().filter_map(|(home, _)| Backing::find(self.allocation(*home)));
                used.extend(backings.map(|backing| backing.buffer().validity().clone()));
            }
        }
        used
    }

    pub fn compiled(&self) -> &Rc<CompiledPlan> {
        &self.compiled
    }

    pub fn plan(&self) -> &Plan {
        &self.compiled.plan
    }

    pub fn bindings(&self) -> &Bindings {
        &self.bindings
    }

    pub fn scratch(&self) -> &[Buffer] {
        &self.scratch
    }

    pub fn own_table(&self) -> Option<&Rc<GpuBuffer>> {
        match &self.table {
            TableHome::Own { buffer, .. } => Some(buffer),
            TableHome::Ring(_) => None,
        }
    }

    pub fn group(&self, dispatch: usize) -> &BindGroup {
        &self.groups[dispatch]
    }

    pub fn allocation(&self, home: BufferId) -> &Rc<Allocation> {
        match home {
            BufferId::Given(number) => &self.bindings.allocations[number as usize],
            BufferId::Scratch(number) => &self.scratch[number as usize].allocation,
        }
    }

    /// The allocations that outlast a run, each with whether the run writes it.
    pub fn lasting(&self) -> impl Iterator<Item = (&Rc<Allocation>, bool)> {
        self.lasting.iter().map(|number| (&self.bindings.allocations[*number], self.compiled.written[*number]))
    }

    pub fn has_temps(&self) -> bool {
        self.lasting.len() < self.bindings.allocations.len()
    }

    pub fn made(&self) -> &[Validity] {
        &self.made
    }

    /// Whether the browser is sure to accept a run, as it has accepted one of this plan and all the memory exists.
    pub fn is_valid(&self) -> bool {
        self.compiled.has_passed() && self.unconfirmed.borrow().is_empty()
    }

    pub fn is_invalid(&self) -> bool {
        !self.is_valid() && self.made.iter().any(Validity::is_invalid)
    }

    /// What it uses that calls for a batch of its own.
    pub fn risks(&self) -> Vec<Validity> {
        let mut unconfirmed = self.unconfirmed.borrow_mut();
        unconfirmed.retain(|validity| !validity.is_valid_for_good());
        let mut risks = Vec::new();
        for validity in unconfirmed.iter().filter(|validity| validity.needs_own_batch()) {
            intern(&mut risks, validity.clone());
        }
        risks
    }

    /// Whether a buffer's padding has come to be shared since the plan was made.
    pub fn is_outdated(&self) -> bool {
        if self.padding_revision.get() == padding_revision() {
            return false;
        }
        let mut pairs = self.bindings.allocations.iter().zip(&self.compiled.script().storage);
        let is_outdated =
            pairs.any(|(allocation, planned)| Storage { life: planned.life, ..Storage::of(allocation) } != *planned);
        if !is_outdated {
            self.padding_revision.set(padding_revision());
        }
        is_outdated
    }

    pub fn host_step(&self, position: usize) -> HostStep<'_> {
        if let Instruction::Host(origin, homes) = &self.plan().instructions[position]
            && let Step::Host { number, views, reads, .. } = &self.compiled.script().steps[*origin as usize]
        {
            return HostStep { task: &self.bindings.hosts[*number], homes, views, reads: &views[..*reads] };
        }
        unreachable!("only host steps are asked for")
    }

    /// The nodes whose work the dispatch does.
    pub fn nodes(&self, dispatch: &plan::Dispatch) -> Vec<Node> {
        let mut places = dispatch.worked_origins().map(|origin| self.bindings.origins[origin as usize]).collect();
        sort_unique(&mut places);
        places.iter().map(|place| self.bindings.schedule[*place as usize].clone()).collect()
    }

    /// An eager command is the same work if it has the same script and calls the same functions.
    fn identify_work(&self) -> Option<u64> {
        match self.table {
            TableHome::Own { executable, .. } => Some(executable),
            TableHome::Ring(_) if self.bindings.hosts.is_empty() => None,
            TableHome::Ring(_) => {
                let mut hasher = DefaultHasher::new();
                self.compiled.script().hash(&mut hasher);
                let functions = self.bindings.hosts.iter().filter_map(HostTask::function);
                functions.for_each(|function| HostCallee::of(function).id().hash(&mut hasher));
                Some(hasher.finish())
            }
        }
    }

    /// The browser may not say which resource is at fault, and the runtime cannot ask a texture.
    fn with_suspects(&self, error: &Error) -> Error {
        let textures: Vec<_> = self.bindings.textures.iter().filter(|texture| !texture.is_sampler()).collect();
        if textures.is_empty() || error.code() != Code::Gpu {
            return error.clone();
        }
        error.clone().within(format_args!("in work on {}", names_of(&textures)))
    }

    /// Follows failure marks through the instruction at `position`, and gives the first failure met.
    pub fn spread_marks(&self, position: usize, outcome: &Result, ticket: u64) -> Result {
        let attempt = self.work.get_or_init(|| self.identify_work()).map(|work| Attempt { work, ticket });
        let outcome = &outcome.as_ref().map_err(|error| self.with_suspects(error)).copied();
        let mut first = outcome.clone();
        // Every checked command touches the log, and must not pass a failure on through it.
        let followed =
            self.bindings.log.as_ref().map_or(self.bindings.allocations.len(), |log| log.allocation as usize);
        for origin in self.plan().instructions[position].origins() {
            let step = &self.compiled.script().steps[*origin as usize];
            first = first.and(spread_marks(step, &self.bindings.allocations[..followed], outcome, attempt));
        }
        first
    }
}
