//! Puts the checks into a script.

use std::rc::Rc;

use super::{
    bundle::Bundle,
    log::{Log, Named, Reporter, Watched},
    shadow::{Shadow, racy_parameters},
};
use crate::{
    Buffer, Command, Graph, Limits, Node, Result, Scalar, Type,
    error::ensure,
    graph::{flatten::Bindings, model::Operation},
    ir::Action,
    kernel::{Checked, Instance},
    layout::View,
    ops::{Callee, Library},
    resource::{Allocation, Life, Owner},
    syntax::Span,
    task::{Operand, Script, Step, Storage, Task, Transfer},
    transform::checks::{Check, Checks, Site},
};

/// Past so many words of records, a place has only its count.
const MOST_RECORD_WORDS: u32 = 1 << 18;
const WORDS: Type = Type::Atomic(Scalar::U32);

/// A task that is to run with checks.
struct Pending {
    /// The step that it replaces, or if it inspects a result, that it follows.
    step: usize,
    replaces: bool,
    task: Task,
    checked: Rc<Checked>,
    first_place: u32,
}

/// `command` is the one that was flattened, unless that was a graph. `make_log` gives memory of so many bytes.
pub fn add_checks(
    script: &mut Script,
    bindings: &mut Bindings,
    command: Option<&Command>,
    owner: &Owner,
    reporter: &Reporter,
    make_log: &dyn Fn(u32) -> Result<Buffer>,
) -> Result {
    let lone_node = match command {
        Some(command) if bindings.schedule.is_empty() => Some(Graph::list(vec![command.clone()])?.node(0)),
        _ => None,
    };
    let mut survey = Survey { bindings, pending: Vec::new(), launches: Vec::new(), places: 0 };
    for (position, step) in script.steps.iter().enumerate() {
        let node = bindings.schedule.get(bindings.origins[position] as usize).or(lone_node.as_ref());
        if let (Step::Task(task), Some(node)) = (step, node) {
            survey.visit(position, task, node).map_err(|error| error.within(format_args!("{}", node.name())))?;
        }
    }
    let Survey { pending, launches, places, .. } = survey;
    let checks = launches.iter().flat_map(|launch| launch.sites.iter()).map(|site| &site.check);
    let record_words = checks.map(|check| check.most_cases() * (Check::HEAD_WORDS + check.words()));
    let log_words = 1 + places + record_words.fold(0, u32::saturating_add).min(MOST_RECORD_WORDS);

    let bundle = script.storage.len() as u32;
    let mut writer = Writer {
        limits: owner.0.as_ref().expect("a script that runs has a runtime").target.limits,
        bundle,
        log: View::dense(bundle + 1, WORDS, 0, log_words.into()),
        shadow: bundle + 2,
        first_record: 1 + places,
        bundle_bytes: 0,
        shadow_words: 0,
        steps: Vec::new(),
        origins: Vec::new(),
    };
    // The steps that this adds count as the first node's.
    if !bindings.schedule.is_empty() {
        writer.keep_temps(&mut script.storage)?;
    }
    writer.rewrite(std::mem::take(&mut script.steps), &bindings.origins, pending)?;
    script.steps = writer.steps;
    bindings.origins = writer.origins;
    if launches.is_empty() {
        return Ok(());
    }

    let scratch = |bytes: u32| Buffer::allocate(owner, Scalar::U8.into(), bytes.into(), Life::Scratch, None);
    let log = make_log(4 * log_words)?;
    for buffer in [scratch(writer.bundle_bytes)?, log.clone(), scratch(4 * writer.shadow_words)?] {
        script.storage.push(Storage::of(&buffer.allocation));
        bindings.allocations.push(buffer.allocation);
    }
    let reporter = reporter.clone();
    bindings.log = Some(Rc::new(Log { buffer: log, allocation: writer.log.allocation, launches, places, reporter }));
    Ok(())
}

/// Finds the tasks to check, and numbers their places.
struct Survey<'a> {
    bindings: &'a Bindings,
    pending: Vec<Pending>,
    launches: Vec<Watched>,
    places: u32,
}

impl Survey<'_> {
    fn visit(&mut self, step: usize, task: &Task, node: &Node) -> Result {
        let command = node.command();
        let Operation::Call { callee, .. } = &*command.operation else { return Ok(()) };
        let is_users = matches!(callee, Callee::Kernel(kernel) if Rc::ptr_eq(&kernel.definition.parameters, &task.instance.parameters));
        let source = is_users.then(|| task.instance.kernel.source.clone());
        let watched = |sites, parameters, rank| Watched {
            node: node.clone(),
            group_size: group_size(task),
            source: source.clone(),
            sites,
            first_place: 0,
            parameters,
            rank,
        };
        if is_users {
            let checked = task.instance.checked(Checks::All { racy: racy_parameters(task) })?;
            check_probes(task, &checked.instance)?;
            let parameters = (0..task.operands.len()).map(|position| self.named(task, position)).collect();
            let launch = watched(checked.sites.clone(), parameters, Some(task.range.rank));
            self.add(Pending { step, replaces: true, task: task.clone(), checked, first_place: 0 }, launch);
        }
        // What only moves numbers makes no NaN.
        let computes = task.transfer.is_none() && !matches!(command.kind(), "copy" | "sort" | "compact");
        for (position, operand) in task.operands.iter().enumerate() {
            let (view, end) = match operand {
                Operand::Target { view, .. } => (view, &None),
                Operand::View(view, end) if !is_users && computes && task.instance.uses[position].writes => (view, end),
                _ => continue,
            };
            if !view.ty.has_floats() || view.ty.has_atomics() || self.allocation(view).life == Life::Scratch {
                continue;
            }
            let instance = Library::Transfer.kernel("inspect").instance(&view.ty, &[])?;
            let checked = instance.checked(Checks::FiniteLoads)?;
            let operands = vec![Operand::None, Operand::View(view.clone(), end.clone())];
            let inspection = Task { gate: task.gate.clone(), ..Task::new(instance, operands, view.len().into(), None) };
            let site = Site { span: first_combine(&task.instance, position), ..checked.sites[0].clone() };
            let mut named = self.named(task, position);
            if !is_users {
                named.name = "to".into();
            }
            let launch = watched([site].into(), vec![named; 2], None);
            self.add(Pending { step, replaces: false, task: inspection, checked, first_place: 0 }, launch);
        }
        Ok(())
    }

    fn add(&mut self, pending: Pending, launch: Watched) {
        let first_place = self.places;
        self.places += launch.sites.len() as u32;
        if self.places > first_place {
            self.pending.push(Pending { first_place, ..pending });
            self.launches.push(Watched { first_place, ..launch });
        }
    }

    fn allocation(&self, view: &View) -> &Allocation {
        &self.bindings.allocations[view.allocation as usize]
    }

    fn named(&self, task: &Task, position: usize) -> Named {
        let name = task.instance.parameters[position].name.clone();
        match &task.operands[position] {
            Operand::View(view, _) | Operand::Target { view, .. } => {
                let allocation = self.allocation(view);
                Named { name, buffer: allocation.label.is_some().then(|| allocation.name()), rank: view.shape.rank }
            }
            Operand::Local(shape) => Named { name, buffer: None, rank: shape.rank },
            _ => Named { name, buffer: None, rank: 1 },
        }
    }
}

/// Only the items of a kernel that cooperates can wait for each other.
fn group_size(task: &Task) -> [u32; 3] {
    task.workgroup.filter(|_| task.instance.cooperates).unwrap_or([1; 3])
}

/// The call was checked without the kernel's `assert`s and `print`s, and must suit those too.
fn check_probes(task: &Task, checked: &Instance) -> Result {
    ensure!(
        task.instance.cooperates == checked.cooperates,
        Argument,
        "only an assert or a print has barriers or subgroup calls; work their value out before it"
    );
    for ((operand, parameter), usage) in task.operands.iter().zip(&*checked.parameters).zip(&checked.uses) {
        let is_missing = *operand == Operand::None && parameter.role.is_argument() && (usage.reads || usage.measured);
        ensure!(!is_missing, Argument, "argument '{}' is missing, and an assert or a print uses it", parameter.name);
    }
    Ok(())
}

/// Where the kernel first adds to a reduction, or else its name.
fn first_combine(instance: &Instance, parameter: usize) -> Span {
    let kernel = &instance.kernel;
    let mut combines = kernel.expressions.iter().filter(|expression| {
        expression.access().is_some_and(|access| access.parameter == parameter && access.action == Action::Combine)
    });
    combines.next().map_or(kernel[kernel.entry()].span, |combine| combine.span)
}

/// Writes the steps of the new script.
struct Writer {
    limits: Limits,
    bundle: u32,
    log: View,
    shadow: u32,
    first_record: u32,
    /// The most that any launch needs.
    bundle_bytes: u32,
    shadow_words: u32,
    steps: Vec<Step>,
    origins: Vec<u32>,
}

fn clear(allocation: u32, words: u32) -> Result<Task> {
    Transfer::Fill.task(Operand::Words([0; 4]), &View::dense(allocation, Type::U32, 0, words.into()))
}

impl Writer {
    fn push(&mut self, step: Step, origin: u32) {
        self.steps.push(step);
        self.origins.push(origin);
    }

    /// The planner then takes them for buffers, so they are cleared here.
    fn keep_temps(&mut self, storage: &mut [Storage]) -> Result {
        for (storage, allocation) in storage.iter_mut().zip(0..).filter(|(storage, _)| storage.life == Life::Temp) {
            storage.life = Life::Lasting;
            self.push(Step::Task(clear(allocation, storage.bytes.div_ceil(4))?), 0);
        }
        Ok(())
    }

    fn rewrite(&mut self, steps: Vec<Step>, origins: &[u32], pending: Vec<Pending>) -> Result {
        if !pending.is_empty() {
            self.push(Step::Task(clear(self.log.allocation, self.first_record)?), 0);
        }
        let mut pending = pending.into_iter().peekable();
        for ((position, step), &origin) in steps.into_iter().enumerate().zip(origins) {
            if !pending.peek().is_some_and(|next| next.step == position && next.replaces) {
                self.push(step, origin);
            }
            while let Some(next) = pending.next_if(|next| next.step == position) {
                let gate = next.task.gate.clone();
                for task in self.tasks(next)? {
                    self.push(Step::Task(Task { gate: gate.clone(), ..task }), origin);
                }
            }
        }
        Ok(())
    }

    /// The checked task, with what must come before and after it.
    fn tasks(&mut self, Pending { task, checked, first_place, .. }: Pending) -> Result<Vec<Task>> {
        let shadow = Shadow::of(&task, &checked, self.limits.buffer_bytes / 4);
        let [width, height, depth] = group_size(&task);
        let mut operands = task.operands.clone();
        operands.extend([
            Operand::None,
            Operand::None,
            Operand::Words([width, height, depth, 0]),
            Operand::Words([first_place, self.first_record, 0, 0]),
            Operand::Words([shadow.local[0], shadow.local[1], 0, 0]),
            Operand::View(self.log.clone(), None),
            Operand::View(View::dense(self.shadow, WORDS, 0, shadow.words.into()), None),
        ]);
        operands.extend(shadow.areas.iter().copied().map(Operand::Words));
        let Task { instance, analysis, operands, .. } =
            Task::new(checked.instance.clone(), operands, task.range, task.end.clone());
        let mut task = Task { instance, analysis, operands, rows: None, ..task };

        let bundle = Bundle::of(&mut task, self.bundle, self.limits.buffers_per_kernel)?;
        self.bundle_bytes = self.bundle_bytes.max(bundle.bytes);
        self.shadow_words = self.shadow_words.max(shadow.words);
        let mut tasks = bundle.before;
        tasks.extend([clear(self.shadow, shadow.words)?, task]);
        tasks.extend(bundle.after);
        Ok(tasks)
    }
}
