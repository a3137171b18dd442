//! A finalized graph: replay, and updates that rebind where they can and plan again where they must.
//!
//! An update takes effect at once, though the browser may yet find its pipelines or memory invalid. Until that is known,
//! the executable keeps the last snapshot that worked, and goes back to it after a run has failed.

use std::{
    cell::{RefCell, RefMut},
    rc::Rc,
};

use super::{
    binder::Binder,
    bound_plan::BoundPlan,
    flattened::Flattened,
    run::Run,
    table::{TableCopy, filled_table},
};
use crate::{
    Call, Graph, Node, Optimize, Param, Result, Setting, Value,
    device::{
        compile::{CompiledPlan, PlanKey, PlanUse},
        errors::Validity,
        memory::Charge,
        signal::spawn,
    },
    error::{bail, ensure, error},
    graph::{Bindings, Operation, Published, Snapshot, Snapshotter, note_change, note_child_changed},
    ops::{Callee, Interval, Slot, check_intervals},
    plan::Recipe,
    resource::{Owner, SideTable},
    task::Script,
    util::{Map, unique_id},
};

/// An executable holds its latest plans, so that the cache has them for updates that go back and forth.
const PLANS_HELD: usize = 4;

thread_local!(static REPLAYS: SideTable<Published, ReplayData> = SideTable::new());

/// What stays the same for an executable's life.
struct Context {
    id: u64,
    owner: Owner,
    binder: Rc<Binder>,
    optimize: Optimize,
    /// Updates keep it.
    recipe: Option<Rc<Recipe>>,
}

struct ReplayData {
    context: Context,
    /// Gone once the executable is disposed.
    state: RefCell<Option<State>>,
}

struct ParamUse {
    slot: Slot,
    /// The bytes at which it lies in the table. A value that goes nowhere must still fit its type.
    offsets: Vec<usize>,
}

struct State {
    bound: Rc<BoundPlan>,
    table: TableCopy,
    /// By the id of each param. It is made by the first `set`.
    params: Option<Map<u64, Vec<ParamUse>>>,
    /// Those of the bindings, with the params as they are now.
    intervals: Vec<Interval>,
    held_plans: Vec<Rc<CompiledPlan>>,
    /// The snapshot has node updates that `bound` lacks.
    is_stale: bool,
    /// The same for params of resources. Several may change together, so they are checked only as a whole.
    has_new_resources: bool,
    /// What to go back to, until all that was made for `bound` is known to be valid.
    fallback: Option<Rc<Snapshot>>,
    has_run: bool,
    _charges: Vec<Rc<Charge>>,
}

fn param_uses(bound: &BoundPlan) -> Map<u64, Vec<ParamUse>> {
    let values = &bound.bindings().values;
    let mut places = vec![Vec::new(); values.len()];
    for (value, word) in &bound.plan().patches {
        if !values[*value as usize].is_literal() {
            places[*value as usize].push(*word);
        }
    }
    let mut uses = Map::<u64, Vec<ParamUse>>::default();
    for (value, words) in values.iter().zip(places) {
        for slot in &value.slots {
            let offsets = words.iter().map(|word| 4 * *word as usize + slot.offset).collect();
            uses.entry(slot.param_id()).or_default().push(ParamUse { slot: slot.clone(), offsets });
        }
    }
    uses
}

impl Context {
    fn flatten(&self, snapshot: &Snapshot) -> Result<(Script, Bindings)> {
        self.binder.flatten(&self.owner, snapshot)
    }

    fn plan_key(&self, script: Script) -> PlanKey {
        PlanKey { plan_use: PlanUse::Executable, optimize: self.optimize, recipe: self.recipe.clone(), script }
    }

    fn bind(&self, compiled: Rc<CompiledPlan>, bindings: Bindings, old: Option<&State>) -> Result<State> {
        let sound = old.filter(|old| !old.bound.is_invalid());
        let bound = self.binder.bind_executable(
            &self.owner,
            self.id,
            compiled.clone(),
            bindings,
            sound.map(|old| &*old.bound),
        )?;
        let words = filled_table(&compiled.plan, &bound.bindings().values);
        let same_plan = sound.filter(|old| Rc::ptr_eq(old.bound.compiled(), &compiled));
        let mut held_plans = old.map(|old| old.held_plans.clone()).unwrap_or_default();
        held_plans.retain(|held| !Rc::ptr_eq(held, &compiled));
        held_plans.insert(0, compiled);
        held_plans.truncate(PLANS_HELD);
        Ok(State {
            _charges: self.binder.memory().charges(bound.scratch(), size_of_val(&words[..])),
            table: TableCopy::new(words, same_plan.map(|old| &old.table)),
            params: None,
            intervals: bound.bindings().intervals.clone(),
            held_plans,
            is_stale: false,
            has_new_resources: false,
            fallback: None,
            has_run: false,
            bound,
        })
    }
}

impl State {
    fn is_confirmed(&self) -> bool {
        self.bound.made().iter().all(Validity::is_valid)
    }
}

/// The device's side of an executable. Clones are the same one.
#[derive(Clone)]
pub struct Replay {
    published: Rc<Published>,
    data: Rc<ReplayData>,
}

impl Replay {
    /// The graph is planned now, and compiled when the future is awaited.
    pub fn finalize(
        binder: Rc<Binder>,
        graph: Flattened,
        optimize: Optimize,
        recipe: Option<Rc<Recipe>>,
    ) -> Result<impl Future<Output = Result<Self>> + use<>> {
        let optimize = if binder.is_debugging() { Optimize::Off } else { optimize };
        let recipe = recipe.filter(|_| optimize == Optimize::On);
        let Flattened { owner, snapshot, script, bindings } = graph;
        let context = Context { id: unique_id(), owner, binder, optimize, recipe };
        let draft = context.binder.compiler().plan(context.plan_key(script))?;
        Ok(async move {
            let compiler = context.binder.compiler();
            let precompiled = compiler.precompile(&[&draft]).await;
            let state = context.bind(compiler.compile(draft), bindings, None)?;
            // Waiting for the table alone would take longer than all else for a small graph whose shaders are known.
            let table = state.bound.own_table().map(|table| table.validity());
            for made in state.bound.made().iter().filter(|made| Some(*made) != table) {
                let outcome = made.wait().await;
                context.binder.gpu().check_usable().and(outcome)?;
            }
            drop(precompiled);
            let state = RefCell::new(Some(State { fallback: Some(snapshot.clone()), ..state }));
            let data = Rc::new(ReplayData { context, state });
            let replay = REPLAYS.with(|table| table.insert(data.clone()));
            Ok(Self { published: Rc::new(Published { snapshot: RefCell::new(Some(snapshot)), replay }), data })
        })
    }

    pub fn of(published: Rc<Published>) -> Self {
        Self { data: REPLAYS.with(|table| table.get(&published.replay)), published }
    }

    pub fn published(&self) -> &Rc<Published> {
        &self.published
    }

    pub fn optimize(&self) -> Optimize {
        self.data.context.optimize
    }

    pub fn is_debugging(&self) -> bool {
        self.data.context.binder.is_debugging()
    }

    fn state(&self) -> Result<RefMut<'_, State>> {
        self.data.context.binder.gpu().check_usable()?;
        RefMut::filter_map(self.data.state.borrow_mut(), Option::as_mut)
            .map_err(|_| error!(Disposed, "the executable was disposed"))
    }

    /// Makes `snapshot` the executable's, or changes nothing.
    fn adopt(&self, state: &mut State, snapshot: Rc<Snapshot>) -> Result {
        let (script, bindings) = self.data.context.flatten(&snapshot)?;
        check_intervals(&bindings.intervals, Interval::check_change)?;
        self.install(state, snapshot, script, bindings)
    }

    fn install(&self, state: &mut State, snapshot: Rc<Snapshot>, script: Script, bindings: Bindings) -> Result {
        let context = &self.data.context;
        let compiler = context.binder.compiler();
        let key = context.plan_key(script);
        // Most updates keep the script, and a long one takes time to hash.
        let compiled = match state.bound.compiled() {
            current if current.serves(&key) => current.clone(),
            _ => compiler.compile(compiler.plan(key)?),
        };
        let fresh = context.bind(compiled, bindings, Some(state))?;
        let before = self.published.snapshot.replace(Some(snapshot));
        *state = State { fallback: state.fallback.take().or(before), ..fresh };
        note_child_changed();
        Ok(())
    }

    /// Goes back to the last snapshot that worked, with the params as they are now.
    fn fall_back(&self, state: &mut State) -> Result {
        let Some(mut snapshot) = state.fallback.clone() else { return Ok(()) };
        Rc::make_mut(&mut snapshot).set = self.published.current()?.set.clone();
        // They may not suit its intervals, and it must go back all the same. A run checks those.
        let (script, bindings) = self.data.context.flatten(&snapshot)?;
        self.install(state, snapshot, script, bindings)
    }

    /// The state, with what has become known of the last update taken into account.
    fn settled(&self) -> Result<RefMut<'_, State>> {
        let mut state = self.state()?;
        if state.fallback.is_some() && !state.is_stale {
            if state.is_confirmed() {
                state.fallback = None;
            } else if state.has_run && state.bound.is_invalid() {
                self.fall_back(&mut state)?;
            }
        }
        Ok(state)
    }

    /// The same, with node updates applied, and new resources too if the caller needs those.
    fn current(&self, needs_resources: bool) -> Result<RefMut<'_, State>> {
        let mut state = self.settled()?;
        if (state.is_stale || (needs_resources && state.has_new_resources) || state.bound.is_outdated())
            && let Err(error) = self.adopt(&mut state, self.published.current()?)
        {
            return self.fall_back(&mut state).and(Err(error));
        }
        Ok(state)
    }

    /// The snapshot that it runs, and the one that it may yet go back to.
    #[cfg(feature = "bindings")]
    pub fn snapshots(&self) -> Result<Vec<Rc<Snapshot>>> {
        Ok([self.published.current()?].into_iter().chain(self.state()?.fallback.clone()).collect())
    }

    /// Applies all updates, and gives the result.
    pub fn prepare(&self) -> Result<Rc<BoundPlan>> {
        Ok(self.current(true)?.bound.clone())
    }

    /// That of the plan which `prepare` gave, with the params as they are now.
    pub fn table(&self) -> Result<Vec<u32>> {
        Ok(self.state()?.table.words().into())
    }

    pub fn prepare_to_run(&self) -> Result<Rc<BoundPlan>> {
        let state = self.current(true)?;
        check_intervals(&state.intervals, Interval::check)?;
        state.bound.plan().check_iterations(state.table.words())?;
        Ok(state.bound.clone())
    }

    /// After `prepare_to_run`. The caller's getters may have run since.
    pub fn run(&self) -> Result<Box<Run>> {
        let mut state = self.state()?;
        let is_first = !std::mem::replace(&mut state.has_run, true);
        let iterations = state.bound.plan().iterations(state.table.words());
        let run = Run::new(state.bound.clone(), iterations, state.table.take_update());
        drop(state);
        if is_first {
            self.fall_back_on_failure(run.bound())?;
        }
        Ok(run)
    }

    /// Undoes a bad update as soon as it has failed `run`, which is its own or that of a command around it. To wait for
    /// the next call would leave the update in the graphs and commands that hold the executable.
    pub fn fall_back_on_failure(&self, run: &BoundPlan) -> Result {
        let state = self.state()?;
        if state.fallback.is_none() || state.is_confirmed() {
            return Ok(());
        }
        let made_for_run = run.made().to_vec();
        let made_for_update = state.bound.made().to_vec();
        let published = Rc::downgrade(&self.published);
        let updated = Rc::downgrade(&state.bound);
        spawn(Box::pin(async move {
            if Validity::all(&made_for_run).await.is_err()
                && Validity::all(&made_for_update).await.is_err()
                && let Some(replay) = published.upgrade().map(Replay::of)
                && let Ok(mut state) = replay.state()
                && Rc::as_ptr(&state.bound) == updated.as_ptr()
                && !state.is_stale
            {
                // If this fails too, the next call tries again and tells its caller.
                let _ = replay.fall_back(&mut state);
            }
        }));
        Ok(())
    }

    pub fn update(&self, graph: &Graph) -> Result {
        let mut state = self.settled()?;
        self.data.context.owner.clone().join(&graph.0.owner)?;
        let ours = self.published.current()?;
        let theirs = Snapshotter::default().graph(graph)?;
        let snapshot = Snapshot { set: ours.set.clone(), ..ours.adopt(&theirs)? };
        self.adopt(&mut state, Rc::new(snapshot))
    }

    pub fn update_node(&self, node: &Node, changes: &Call, enabled: Option<bool>) -> Result {
        let mut state = self.settled()?;
        let mut snapshot = self.published.current()?;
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
        if let Some(snapshot) = &mut *self.published.snapshot.borrow_mut() {
            Snapshot::change(snapshot, node, changes, enabled)?;
        }
        state.is_stale = true;
        note_child_changed();
        Ok(())
    }

    pub fn set(&self, param: &Param, setting: Setting) -> Result {
        self.data.context.owner.clone().join(&param.0.owner)?;
        param.check(&setting)?;
        match &setting {
            Setting::Value(value) => self.set_value(param, value)?,
            _ => self.note_new_resource(param)?,
        }
        if let Some(snapshot) = &mut *self.published.snapshot.borrow_mut() {
            Rc::make_mut(snapshot).set.insert(param.0.id, setting);
        }
        Ok(())
    }

    /// Node updates may add or remove uses of the param. But they wait while new resources do, as those may not all be set yet.
    fn state_to_set(&self, param: &Param) -> Result<RefMut<'_, State>> {
        let state = self.settled()?;
        if state.has_new_resources && state.bound.bindings().uses(param) {
            return Ok(state);
        }
        drop(state);
        self.current(false)
    }

    fn note_new_resource(&self, param: &Param) -> Result {
        let mut state = self.state_to_set(param)?;
        ensure!(state.bound.bindings().uses(param), Argument, "no node of this executable uses the param");
        state.has_new_resources = true;
        note_child_changed();
        Ok(())
    }

    fn set_value(&self, param: &Param, value: &Value) -> Result {
        let State { bound, table, params, intervals, .. } = &mut *self.state_to_set(param)?;
        let params = params.get_or_insert_with(|| param_uses(bound));
        let Some(uses) = params.get(&param.0.id) else { bail!(Argument, "no node of this executable uses the param") };
        // All is checked before anything changes, as each use may have another type.
        let encoded = uses.iter().map(|param_use| param_use.slot.encode(value)).collect::<Result<Vec<_>>>();
        let encoded = encoded.map_err(|error| error.within(format_args!("param")))?;
        let new_intervals = intervals.iter().map(|known| known.with(param.0.id, value)).collect::<Result<Vec<_>>>()?;
        check_intervals(&new_intervals, Interval::check_change)?;
        *intervals = new_intervals;
        for (param_use, bytes) in uses.iter().zip(encoded) {
            param_use.offsets.iter().for_each(|offset| table.set(*offset, &bytes));
        }
        note_change();
        Ok(())
    }

    pub fn dispose(&self) {
        self.data.state.take();
        self.published.snapshot.take();
        note_change();
    }
}
