//! A finalized graph: replay, and updates that rebind where they can and plan again where they must.

use std::{
    cell::{RefCell, RefMut},
    ops::Range,
    rc::Rc,
};

use super::{
    Runtime,
    memory::Charge,
    plans::Compiled,
    run::{Bound, Run, patch},
    signal::{Signal, spawn, wait_for_all},
};
use crate::{
    Buffer, Call, Command, Graph, Node, Optimize, Param, Result, Value,
    error::{bail, error},
    graph::{Bindings, Camera, Flattener, Operation, Published, Snapshot, note_change, note_child_changed},
    ops::{Callee, Interval, check_intervals},
    task::Script,
    util::{Map, unique_id},
};

/// Earlier plans are kept for updates that go back and forth.
const PLANS_KEPT: usize = 4;

/// A graph that is ready to replay. Submit it, or add it to another graph.
#[derive(Clone)]
pub struct Executable(pub(crate) Rc<Published>);

struct Replay {
    runtime: Runtime,
    optimize: Optimize,
    state: RefCell<Option<State>>,
}

/// The number of a value that a param gives, and the word where it goes.
type ParamUse = (u32, Option<u32>);

pub(super) struct State {
    pub bound: Rc<Bound>,
    words: Vec<u32>,
    /// The words that the GPU has not been sent.
    changed: Range<usize>,
    /// By the id of each param.
    params: Option<Map<u64, Vec<ParamUse>>>,
    /// Those of the bindings, with the params as they are now.
    intervals: Vec<Interval>,
    plans: Vec<Rc<Compiled>>,
    /// The snapshot has node updates that `bound` lacks.
    is_stale: bool,
    /// What to go back to, until all that was made for `bound` is known to exist.
    fallback: Option<Rc<Snapshot>>,
    has_run: bool,
    _charges: Vec<Rc<Charge>>,
}

fn flatten(snapshot: &Snapshot) -> Result<(Script, Bindings)> {
    let mut flattener = Flattener::default();
    flattener.snapshot(snapshot)?;
    flattener.finish()
}

impl Graph {
    /// Takes a snapshot of the graph as it is now, subgraphs included, and compiles it.
    pub fn finalize(&self, optimize: Optimize) -> impl Future<Output = Result<Executable>> + use<> {
        let planned = Runtime::of(&self.0.owner).and_then(|runtime| {
            let snapshot = Camera::default().graph(self)?;
            let (script, bindings) = flatten(&snapshot)?;
            check_intervals(&bindings.intervals, Interval::check)?;
            Ok((runtime.plan(script, optimize, false)?, bindings, snapshot, runtime))
        });
        async move {
            let (draft, bindings, snapshot, runtime) = planned?;
            let warm = runtime.warm(&draft).await;
            let state = State::new(&runtime, runtime.compile(draft), bindings, None)?;
            // Waiting for the table alone would take longer than all else for a small graph whose shaders are known.
            for made in state
                .bound
                .made
                .iter()
                .filter(|made| state.bound.table.iter().all(|table| table.memory.exists != **made))
            {
                let verdict = made.clone().wait().await;
                runtime.check().and(verdict)?;
            }
            drop(warm);
            let state = RefCell::new(Some(State { fallback: Some(snapshot.clone()), ..state }));
            Ok(Executable(Rc::new(Published {
                snapshot: RefCell::new(Some(snapshot)),
                replay: Box::new(Replay { runtime, optimize, state }),
            })))
        }
    }
}

impl State {
    fn new(runtime: &Runtime, compiled: Rc<Compiled>, bindings: Bindings, old: Option<&State>) -> Result<Self> {
        let (plan, bytes) = (&compiled.plan, 4 * compiled.plan.table.len() as u32);
        // Keeping memory that fits also keeps the bind groups of the dispatches that stay.
        let sound = old.filter(|old| !old.bound.has_failed());
        let same = sound.filter(|old| Rc::ptr_eq(&old.bound.compiled, &compiled));
        let table = sound.and_then(|old| old.bound.table.clone().filter(|table| same.is_some() || table.fits(bytes)));
        let table = table.unwrap_or_else(|| runtime.take_table(bytes));
        let scratch = |(number, bytes): (usize, &u32)| match sound.and_then(|old| old.bound.scratch.get(number)) {
            Some(kept) if kept.allocation.bytes == *bytes => Ok(kept.clone()),
            _ => runtime.scratch(*bytes),
        };
        let scratch: Vec<Buffer> = plan.scratch.iter().enumerate().map(scratch).collect::<Result<_>>()?;
        let _charges = runtime.charges(&scratch, bytes as usize);
        let mut plans = old.map(|old| old.plans.clone()).unwrap_or_default();
        plans.retain(|known| !Rc::ptr_eq(known, &compiled));
        plans.insert(0, compiled.clone());
        plans.truncate(PLANS_KEPT);
        let id = old.and_then(|old| old.bound.executable).unwrap_or_else(unique_id);
        let bound = runtime.bind(compiled, bindings, scratch, Some(table), Some(id))?;
        let words = bound.words();
        let changed = same.filter(|old| old.words == words).map_or(0..words.len(), |old| old.changed.clone());
        Ok(Self {
            intervals: bound.bindings.intervals.clone(),
            bound,
            words,
            changed,
            params: None,
            plans,
            is_stale: false,
            fallback: None,
            has_run: false,
            _charges,
        })
    }
}

impl Executable {
    fn replay(&self) -> &Replay {
        self.0.replay.downcast_ref().expect("only this module makes executables")
    }

    /// The runtime that it belongs to.
    pub fn runtime(&self) -> &Runtime {
        &self.replay().runtime
    }

    pub(super) fn optimize(&self) -> Optimize {
        self.replay().optimize
    }

    fn state(&self) -> Result<RefMut<'_, State>> {
        self.runtime().check()?;
        RefMut::filter_map(self.replay().state.borrow_mut(), Option::as_mut)
            .map_err(|_| error!(Disposed, "the executable was disposed"))
    }

    /// Makes `snapshot` the executable's, or changes nothing.
    fn adopt(&self, state: &mut State, snapshot: Rc<Snapshot>) -> Result {
        let (script, bindings) = flatten(&snapshot)?;
        check_intervals(&bindings.intervals, Interval::check_change)?;
        self.install(state, snapshot, script, bindings)
    }

    fn install(&self, state: &mut State, snapshot: Rc<Snapshot>, script: Script, bindings: Bindings) -> Result {
        let Replay { runtime, optimize, .. } = self.replay();
        let compiled = match state.plans.iter().find(|known| *known.script == script && !known.has_failed()) {
            Some(known) => known.clone(),
            None => runtime.compile(runtime.plan(script, *optimize, false)?),
        };
        let fresh = State::new(runtime, compiled, bindings, Some(state))?;
        let before = self.0.snapshot.replace(Some(snapshot));
        *state = State { fallback: state.fallback.take().or(before), ..fresh };
        note_child_changed();
        Ok(())
    }

    /// Goes back to the last snapshot that worked, with the params as they are now.
    fn fall_back(&self, state: &mut State) -> Result {
        let Some(mut snapshot) = state.fallback.clone() else { return Ok(()) };
        Rc::make_mut(&mut snapshot).set = self.0.current()?.set.clone();
        // They may not suit its intervals, and it must go back all the same. A run checks those.
        let (script, bindings) = flatten(&snapshot)?;
        self.install(state, snapshot, script, bindings)
    }

    /// The state, with what has become known of the last update taken into account.
    fn settled(&self) -> Result<RefMut<'_, State>> {
        let mut state = self.state()?;
        if state.fallback.is_some() && !state.is_stale {
            if state.bound.made.iter().all(Signal::has_succeeded) {
                state.fallback = None;
            } else if state.has_run && state.bound.has_failed() {
                self.fall_back(&mut state)?;
            }
        }
        Ok(state)
    }

    /// The same, with node updates applied.
    pub(super) fn current(&self) -> Result<RefMut<'_, State>> {
        let mut state = self.settled()?;
        if (state.is_stale || state.bound.is_outdated())
            && let Err(error) = self.adopt(&mut state, self.0.current()?)
        {
            return self.fall_back(&mut state).and(Err(error));
        }
        Ok(state)
    }

    /// The snapshot that it runs, and the one that it may yet go back to.
    #[cfg(feature = "bindings")]
    pub(crate) fn snapshots(&self) -> Result<[Option<Rc<Snapshot>>; 2]> {
        Ok([Some(self.0.current()?), self.state()?.fallback.clone()])
    }

    pub(super) fn prepare(&self) -> Result<Rc<Bound>> {
        Ok(self.current()?.bound.clone())
    }

    pub(super) fn prepare_to_run(&self) -> Result<Rc<Bound>> {
        let state = self.current()?;
        check_intervals(&state.intervals, Interval::check)?;
        Ok(state.bound.clone())
    }

    /// After `prepare_to_run`. The caller's getters may have run since.
    pub(super) fn run(&self) -> Result<Box<Run>> {
        let mut state = self.state()?;
        let is_first = !std::mem::replace(&mut state.has_run, true);
        let changed = std::mem::take(&mut state.changed);
        let skipped = state.bound.skipped(&state.words);
        let run = Run::new(state.bound.clone(), skipped, changed.start, state.words[changed].into());
        drop(state);
        if is_first {
            self.fall_back_on_failure(&run.bound)?;
        }
        Ok(run)
    }

    /// Undoes a bad update as soon as it has failed `run`, which is its own or that of a command around it. To wait for
    /// the next call would leave the update in the graphs and commands that hold the executable.
    pub(super) fn fall_back_on_failure(&self, run: &Bound) -> Result {
        let state = self.state()?;
        if state.fallback.is_none() || state.bound.made.iter().all(Signal::has_succeeded) {
            return Ok(());
        }
        let (made_for_run, made_for_update) = (run.made.clone(), state.bound.made.clone());
        let (published, updated) = (Rc::downgrade(&self.0), Rc::downgrade(&state.bound));
        spawn(Box::pin(async move {
            if wait_for_all(made_for_run).await.is_err()
                && wait_for_all(made_for_update).await.is_err()
                && let Some(executable) = published.upgrade().map(Executable)
                && let Ok(mut state) = executable.state()
                && Rc::as_ptr(&state.bound) == updated.as_ptr()
                && !state.is_stale
            {
                // If this fails too, the next call tries again and tells its caller.
                let _ = executable.fall_back(&mut state);
            }
        }));
        Ok(())
    }

    /// Takes the arguments, ranges, group and local sizes of a graph with the same nodes and stated edges.
    pub fn update(&self, graph: &Graph) -> Result {
        let mut state = self.settled()?;
        self.runtime().owner().join(&graph.0.owner)?;
        let ours = self.0.current()?;
        let snapshot = Snapshot { set: ours.set.clone(), ..ours.adopt(&*Camera::default().graph(graph)?)? };
        self.adopt(&mut state, Rc::new(snapshot))
    }

    /// Replaces what `changes` names in every use of the node, and may turn the node off or on.
    pub fn update_node(&self, node: &Node, changes: &Call, enabled: Option<bool>) -> Result {
        let mut state = self.settled()?;
        let mut snapshot = self.0.current()?;
        let depends_on_the_rest = match &*node.command().operation {
            // A new flag could put a host task under the GPU's control.
            Operation::Control { .. } => true,
            // A new limit could cross one that was set.
            Operation::Call { callee: Callee::Histogram, .. } => true,
            // New buffers could close a cycle.
            _ => snapshot.has_backward_edge(),
        };
        if depends_on_the_rest {
            Snapshot::change(&mut snapshot, node, changes, enabled)?;
            return self.adopt(&mut state, snapshot);
        }
        // Many nodes may change before the next run, which then plans once for all.
        state.fallback.get_or_insert(snapshot);
        self.0
            .snapshot
            .borrow_mut()
            .iter_mut()
            .try_for_each(|snapshot| Snapshot::change(snapshot, node, changes, enabled))?;
        state.is_stale = true;
        note_child_changed();
        Ok(())
    }

    /// Gives a param a new value for the runs submitted from now on. Nothing is compiled.
    pub fn set(&self, param: &Param, value: impl Into<Value>) -> Result {
        self.set_value(param, value.into())
    }

    fn set_value(&self, param: &Param, value: Value) -> Result {
        self.runtime().owner().join(&param.0.owner)?;
        let State { bound, words, changed, params, intervals, .. } = &mut *self.current()?;
        let values = &bound.bindings.values;
        let params = params.get_or_insert_with(|| {
            let mut params = Map::<u64, Vec<_>>::default();
            // A value that the plan has no use for must still fit its type.
            let patches = bound.compiled.plan.patches.iter().map(|(value, word)| (*value, Some(*word)));
            for (value, word) in (0..values.len() as u32).map(|value| (value, None)).chain(patches) {
                values[value as usize]
                    .param
                    .iter()
                    .for_each(|(param, _)| params.entry(param.0.id).or_default().push((value, word)));
            }
            params
        });
        let Some(uses) = params.get(&param.0.id) else { bail!(Argument, "no node of this executable uses the param") };
        // All is checked before anything changes, as each use may have another type.
        let encode = |(number, _): &ParamUse| values[*number as usize].with(&value);
        let encoded = uses.iter().map(encode).collect::<Result<Vec<_>>>();
        let encoded = encoded.map_err(|error| error.within(format_args!("param")))?;
        let new_intervals = intervals.iter().map(|known| known.with(param.0.id, &value)).collect::<Result<Vec<_>>>()?;
        check_intervals(&new_intervals, Interval::check_change)?;
        *intervals = new_intervals;
        for ((_, word), bytes) in uses.iter().zip(encoded) {
            if let Some(word) = *word {
                patch(words, word, &bytes);
                let (start, end) = (word as usize, word as usize + bytes.len().div_ceil(4));
                *changed =
                    if Range::is_empty(changed) { start..end } else { changed.start.min(start)..changed.end.max(end) };
            }
        }
        self.0
            .snapshot
            .borrow_mut()
            .iter_mut()
            .for_each(|snapshot| drop(Rc::make_mut(snapshot).set.insert(param.0.id, value.clone())));
        note_change();
        Ok(())
    }

    /// Frees its memory once the runs already submitted are over. Later use is refused.
    pub fn dispose(&self) {
        self.replay().state.take();
        self.0.snapshot.take();
        note_change();
    }
}

impl From<&Executable> for Command {
    fn from(executable: &Executable) -> Self {
        Command::new(Operation::Executable(executable.0.clone()), executable.runtime().owner())
    }
}
