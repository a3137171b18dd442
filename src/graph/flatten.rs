//! A snapshot to a script, and the bindings that stand beside it.
//!
//! Control flow on a param becomes a condition that the host checks. Control flow on a buffer becomes a gate on each
//! task of the body.

use std::{borrow::Cow, rc::Rc};

use super::{
    debug::Log,
    edges::Edges,
    model::{Control, Entry, HostTask, MAX_NESTING, Node, Operation, Snapshot},
    scopes::Scopes,
    sizes,
};
use crate::{
    Argument, Buffer, Call, Param, Result, Texture, Type,
    error::{ensure, error},
    layout::View,
    ops::{Callee, Expansion, Given, Input, Interval, Launch, Library},
    resource::Allocation,
    task::{Gate, Operand, ParamCount, Repetition, Script, Step, Storage, Task, Test, Transfer},
    util::{Map, intern},
};

/// What a script's numbers stand for.
#[derive(Clone, Default)]
pub struct Bindings {
    pub allocations: Vec<Rc<Allocation>>,
    pub values: Vec<Given>,
    pub textures: Vec<Texture>,
    /// The ids of the params that stand for resources.
    pub resource_params: Vec<u64>,
    /// Those of the histograms, for the caller to check.
    pub intervals: Vec<Interval>,
    pub hosts: Vec<HostTask>,
    pub schedule: Vec<Node>,
    /// For each step, its node's place in the schedule.
    pub origins: Vec<u32>,
    /// In debug mode, if the script has checks.
    pub log: Option<Rc<Log>>,
}

impl Bindings {
    pub fn uses(&self, param: &Param) -> bool {
        let mut slots = self.values.iter().flat_map(|value| &value.slots);
        self.resource_params.contains(&param.0.id) || slots.any(|slot| slot.param_id() == param.0.id)
    }
}

#[derive(Default)]
pub struct Flattener<'a> {
    pub script: Script,
    pub bindings: Bindings,
    numbers: Map<u64, u32>,
    texture_numbers: Map<u64, u32>,
    scopes: Scopes<'a>,
    gate: Option<Gate>,
    origin: u32,
    /// An eager command keeps all its values out of its script, so that other values need no other plan.
    settles_sizes: bool,
}

fn words(test: Test) -> Operand {
    Operand::Words([test.value, test.differs.into(), 0, 0])
}

fn word(value: u32) -> Operand {
    Operand::Words([value, 0, 0, 0])
}

fn whole(view: &View) -> Operand {
    Operand::View(view.clone(), None)
}

/// Gives the edges their next node.
pub fn add_to_edges(edges: &mut Edges, entry: &Entry, scopes: Scopes) {
    let numbers = std::mem::take(&mut edges.allocation_numbers);
    let mut flattener = Flattener { numbers, scopes, ..Flattener::default() };
    // A node that cannot be flattened is refused by `finalize`; until then it has the edges found so far.
    let _ = flattener.entry(entry);
    let accesses: Vec<_> = flattener.script.steps.iter().flat_map(Step::accesses).collect();
    edges.allocation_numbers = flattener.numbers;
    edges.push(&accesses, &entry.after);
}

/// The order added, except where a stated edge points backward.
fn run_order(entries: &[Entry], scopes: &Scopes) -> Result<Vec<u32>> {
    if entries.iter().zip(0..).all(|(entry, index)| entry.after.last().is_none_or(|last| *last < index)) {
        return Ok((0..entries.len() as u32).collect());
    }
    let mut edges = Edges::default();
    entries.iter().for_each(|entry| add_to_edges(&mut edges, entry, scopes.clone()));
    edges.order().map_err(|node| {
        error!(Cycle, "the buffers of {} make its stated edges a cycle", entries[node as usize].command.name())
    })
}

impl<'a> Flattener<'a> {
    pub fn finish(self) -> Result<(Script, Bindings)> {
        self.bindings.allocations.iter().try_for_each(|allocation| allocation.check())?;
        Ok((self.script, self.bindings))
    }

    pub fn snapshot(&mut self, snapshot: &'a Snapshot) -> Result {
        self.settles_sizes = true;
        self.script.steps.reserve(snapshot.entries.len());
        self.bindings.values.reserve(snapshot.entries.len());
        self.entries(snapshot)
    }

    fn entries(&mut self, snapshot: &'a Snapshot) -> Result {
        ensure!(self.scopes.0.len() as u32 <= MAX_NESTING, Limit, "subgraphs may nest {MAX_NESTING} deep");
        self.scopes.0.push(&snapshot.set);
        for index in run_order(&snapshot.entries, &self.scopes)? {
            self.entry(&snapshot.entries[index as usize])?;
        }
        self.scopes.0.pop();
        Ok(())
    }

    /// Each use of a subgraph is a run of it, which starts with its own temps at zero.
    fn body(&mut self, snapshot: &'a Snapshot) -> Result {
        let start = self.script.steps.len();
        let outer = self.origin;
        self.origin = self.bindings.schedule.len() as u32;
        for temp in snapshot.temps.iter().filter(|temp| !temp.allocation.disposed.get()) {
            let view = self.view(temp);
            self.gated(Transfer::zero(&view, Storage::of(&temp.allocation))?);
        }
        let cleared = self.script.steps.len();
        self.origin = outer;
        self.entries(snapshot)?;
        if self.script.steps.len() == cleared {
            self.truncate(start);
        }
        Ok(())
    }

    fn truncate(&mut self, steps: usize) {
        self.script.steps.truncate(steps);
        self.bindings.origins.truncate(steps);
    }

    pub fn entry(&mut self, entry: &'a Entry) -> Result {
        let operation = &*entry.command.operation;
        if !matches!(operation, Operation::Graph(_) | Operation::Executable(_)) {
            self.origin = self.bindings.schedule.len() as u32;
            self.bindings.schedule.extend(entry.node.clone());
        }
        let start = self.script.steps.len();
        match operation {
            Operation::Call { callee, call, expansion } => {
                if matches!(callee, Callee::Show(_)) {
                    self.check_ungated()?;
                }
                match self.resolved(call) {
                    Cow::Borrowed(_) => self.expansion(expansion)?,
                    Cow::Owned(call) => self.expansion(&callee.expand(&call)?.0)?,
                }
            }
            Operation::Encode { function, call, reads } => {
                let call = self.resolved(call);
                self.host(&HostTask::of_encode(function, &call, *reads)?)?;
            }
            Operation::Control { control, call, .. } => {
                let call = self.resolved(call);
                self.control(*control, &call, &entry.bodies)?;
            }
            Operation::Host(task) => self.host(&HostTask { label: entry.command.label.clone(), ..task.clone() })?,
            _ => entry.bodies.iter().try_for_each(|body| self.body(body))?,
        }
        if !entry.enabled {
            self.truncate(start);
        }
        Ok(())
    }

    /// The call with the resources that its params are set to, if it has such params.
    fn resolved<'c>(&mut self, call: &'c Call) -> Cow<'c, Call> {
        for param in call.resource_params() {
            intern(&mut self.bindings.resource_params, param.0.id);
        }
        self.scopes.resolve(call)
    }

    fn expansion(&mut self, Expansion { launches, texture_copy }: &Expansion) -> Result {
        let copy_if = |this: &mut Self, is_to_texture: bool| match texture_copy {
            Some(copy) if copy.is_to_texture == is_to_texture => {
                this.texture(&copy.texture);
                this.host(&HostTask::of_copy(copy))
            }
            _ => Ok(()),
        };
        copy_if(self, false)?;
        launches.iter().try_for_each(|launch| self.launch(launch))?;
        copy_if(self, true)
    }

    fn texture(&mut self, texture: &Texture) -> u32 {
        *self.texture_numbers.entry(texture.id()).or_insert_with(|| {
            self.bindings.textures.push(texture.clone());
            self.bindings.textures.len() as u32 - 1
        })
    }

    fn push(&mut self, step: Step) {
        self.script.steps.push(step);
        self.bindings.origins.push(self.origin);
    }

    fn gated(&mut self, mut task: Task) {
        task.gate.clone_from(&self.gate);
        self.push(Step::Task(task));
    }

    fn number(&mut self, allocation: &Rc<Allocation>) -> u32 {
        let next = self.numbers.len() as u32;
        let number = *self.numbers.entry(allocation.id).or_insert(next);
        if number == next {
            self.bindings.allocations.push(allocation.clone());
            self.script.storage.push(Storage::of(allocation));
        }
        number
    }

    fn view(&mut self, buffer: &Buffer) -> View {
        View { allocation: self.number(&buffer.allocation), ..buffer.view.clone() }
    }

    /// With the values that its params were set to.
    fn as_set(&self, given: &Given) -> Result<Given> {
        given.with(&|id| self.scopes.setting(id)?.value())
    }

    fn value(&mut self, given: &Given) -> Result<u32> {
        self.bindings.values.push(if given.is_literal() { given.clone() } else { self.as_set(given)? });
        Ok(self.bindings.values.len() as u32 - 1)
    }

    pub fn launch(&mut self, launch: &Launch) -> Result {
        let mut task = launch.task.clone();
        task.rename(&mut |number| self.number(&launch.allocations[number as usize]));
        if self.settles_sizes && !sizes::is_pointwise(&task) {
            sizes::settle(&mut task, &launch.values);
            sizes::find_rows(&mut task, &launch.values);
        }
        for operand in &mut task.operands {
            match operand {
                Operand::Value(number) => *number = self.value(&launch.values[*number as usize])?,
                Operand::Texture(texture, _) => {
                    texture.number = self.texture(&launch.textures[texture.number as usize])
                }
                _ => {}
            }
        }
        if let Some(mut interval) = launch.interval.as_deref().cloned() {
            for end in interval.ends.iter_mut().flatten() {
                *end = self.as_set(end)?;
            }
            self.bindings.intervals.push(interval);
        }
        self.gated(task);
        Ok(())
    }

    fn check_ungated(&self) -> Result {
        ensure!(
            self.gate.is_none(),
            Argument,
            "a host task, encode, or a copy of a texture or to a canvas cannot stand under a flag that is a buffer; use \
             a param"
        );
        Ok(())
    }

    fn host(&mut self, task: &HostTask) -> Result {
        self.check_ungated()?;
        let views = task.buffers.iter().map(|buffer| self.view(buffer)).collect();
        self.push(Step::Host { number: self.bindings.hosts.len(), views, reads: task.reads, write: task.write() });
        self.bindings.hosts.push(task.clone());
        Ok(())
    }

    fn repeated(&mut self, repetition: Repetition, body: &mut dyn FnMut(&mut Self) -> Result) -> Result {
        let origin = self.origin;
        self.push(Step::Begin(repetition));
        body(self)?;
        self.origin = origin;
        self.push(Step::End);
        Ok(())
    }

    fn control(&mut self, control: Control, call: &Call, bodies: &'a [Rc<Snapshot>]) -> Result {
        let test = |branch: usize| match control {
            Control::Choose => Test { value: branch as u32, differs: false },
            _ => Test { value: 0, differs: branch == 0 },
        };
        // A param may have been set to any buffer of its type.
        for (name, argument) in &call.arguments {
            argument.buffer().map_or(Ok(()), |buffer| buffer.check_word(name))?;
        }
        let count =
            call.find(Control::COUNT).and_then(Argument::buffer).map(|count| self.view(&count.retyped(Type::U32)));
        let iterations = if let Control::Repeat(most) | Control::Loop(most) = control { most } else { 1 };
        match call.find(Control::FLAG).map(|flag| Input::value(flag, &Type::U32)).transpose()? {
            Some(Input::Buffer(flag)) if matches!(control, Control::Loop(_)) => {
                self.gated_loop(&flag, iterations, count, &bodies[0])
            }
            Some(Input::Buffer(flag)) => {
                // Every gate is set before any body runs, as a body may change the flag.
                let start = self.script.steps.len();
                let view = self.view(&flag);
                let is_outermost = self.gate.is_none();
                let gates = (0..bodies.len())
                    .map(|branch| self.open_gate(&flag.scratch(Type::U32, 1)?, whole(&view), test(branch)));
                let gates = gates.collect::<Result<Vec<Gate>>>()?;
                gates.iter().zip(bodies).try_for_each(|(gate, body)| self.under(gate.clone(), body))?;
                let writes_flag =
                    |step: &Step| step.accesses().iter().any(|a| a.writes && a.view.allocation == view.allocation);
                if is_outermost && !self.script.steps[start..].iter().any(writes_flag) {
                    self.gate_by_flag(start, &gates, &|branch| Gate { flag: view.clone(), test: test(branch) });
                }
                Ok(())
            }
            Some(Input::Value(flag)) => {
                let flag = self.value(&flag)?;
                let if_passing = |count, test| Repetition { condition: Some((flag, test)), ..Repetition::fixed(count) };
                let set_count = |this: &mut Self, value| {
                    count
                        .iter()
                        .try_for_each(|count| Transfer::Fill.task(word(value), count).map(|task| this.gated(task)))
                };
                for (branch, body) in bodies.iter().enumerate() {
                    self.repeated(if_passing(iterations, test(branch)), &mut |this| this.body(body))?;
                }
                set_count(self, 0)?;
                self.repeated(if_passing(1, Test::SET), &mut |this| set_count(this, iterations))
            }
            _ => {
                let repetition = self.repetition(iterations, call.find(Control::COUNT))?;
                self.repeated(repetition, &mut |this| this.body(&bodies[0]))
            }
        }
    }

    /// That of a `repeat`. An eager command runs once, so its param's count is as good as a number.
    fn repetition(&mut self, count: u32, param: Option<&Argument>) -> Result<Repetition> {
        let Some(Input::Value(given)) = param.map(|param| Input::value(param, &Type::U32)).transpose()? else {
            return Ok(Repetition::fixed(count));
        };
        if !self.settles_sizes {
            return Ok(Repetition::fixed(bytemuck::pod_read_unaligned(&self.as_set(&given)?.bytes)));
        }
        let count = ParamCount { value: self.value(&given)?, divisor: 1, modulus: None };
        Ok(Repetition { param: Some(count), ..Repetition::fixed(1) })
    }

    /// Puts the flag itself in the place of the gates that the steps from `start` on open.
    fn gate_by_flag(&mut self, start: usize, gates: &[Gate], direct: &dyn Fn(usize) -> Gate) {
        let openings = start..start + gates.len();
        let mut are_read = false;
        for step in &mut self.script.steps[openings.end..] {
            let Step::Task(task) = step else { continue };
            let branch = task.gate.as_ref().and_then(|gate| gates.iter().position(|opened| opened == gate));
            task.gate = branch.map(direct).or(task.gate.take());
            // Only the tasks of nested control stand under no gate.
            are_read |= task.gate.is_none();
        }
        if !are_read {
            self.script.steps.drain(openings.clone());
            self.bindings.origins.drain(openings);
        }
    }

    fn under(&mut self, gate: Gate, body: &'a Snapshot) -> Result {
        let outer = self.gate.replace(gate);
        self.body(body)?;
        self.gate = outer;
        Ok(())
    }

    /// A new gate, which is open if the flag passes now and the current gate is open.
    fn open_gate(&mut self, room: &Buffer, flag: Operand, test: Test) -> Result<Gate> {
        let gate = self.view(room);
        let (outer, outer_test) =
            self.gate.as_ref().map_or((word(1), Test::SET), |outer| (whole(&outer.flag), outer.test));
        let operands = vec![flag, words(test), outer, words(outer_test), whole(&gate)];
        self.push(Step::Task(Library::Control.kernel("open_gate").task(operands, 1, &[])?));
        Ok(Gate { flag: gate, test: Test::SET })
    }

    fn gated_loop(&mut self, flag: &Buffer, max: u32, count: Option<View>, body: &'a Snapshot) -> Result {
        let origin = self.origin;
        let given = whole(&self.view(flag));
        let words = flag.scratch(Type::U32, 2)?;
        let gate = self.open_gate(&words.slice(0, 1)?, given.clone(), Test::SET)?;
        let made = self.view(&words.slice(1, 2)?);
        self.push(Step::Task(Transfer::Fill.task(word(0), &made)?));
        let end = Library::Control.kernel("end_pass").task(vec![given, whole(&made), whole(&gate.flag)], 1, &[])?;
        self.repeated(Repetition::fixed(max), &mut |this| {
            this.under(gate.clone(), body)?;
            this.origin = origin;
            this.push(Step::Task(Task { ends_iteration: true, ..end.clone() }));
            Ok(())
        })?;
        count.iter().try_for_each(|count| Transfer::Copy.task(whole(&made), count).map(|task| self.gated(task)))
    }
}
