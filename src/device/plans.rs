//! Plans and compiles scripts, and remembers the results.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use js_sys::futures::JsFuture;
use wasm_bindgen::JsValue;

use super::{
    Runtime,
    pipelines::{Found, Pipeline},
};
use crate::{
    Optimize, Result,
    codegen::Shader,
    plan::{self, Plan, program::Program},
    task::Script,
    util::Cache,
};

/// The plans of longer scripts are large, so only a few of those are kept.
const SHORT_SCRIPT_STEPS: usize = 64;
/// A longer graph's plan goes with its executable.
const KEPT_GRAPH_STEPS: usize = 2048;

/// A script with its plan, and a pipeline for each of that plan's programs.
pub struct Compiled {
    pub script: Rc<Script>,
    /// For each allocation.
    pub written: Vec<bool>,
    pub plan: Plan,
    pub pipelines: Vec<Rc<Pipeline>>,
    /// The browser has accepted a whole run of it.
    pub is_proven: Cell<bool>,
}

impl Compiled {
    pub fn has_failed(&self) -> bool {
        self.pipelines.iter().any(|pipeline| pipeline.compiled.has_failed())
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct Key {
    script: Rc<Script>,
    optimize: Optimize,
    is_eager: bool,
}

type Kept = RefCell<Cache<Key, Rc<Compiled>>>;

/// A plan keeps its pipelines alive, so these are no larger than they need to be.
pub struct Plans {
    short_eager: Kept,
    short_graphs: Kept,
    long: Kept,
}

impl Default for Plans {
    fn default() -> Self {
        Self { short_eager: Cache::new(1024).into(), short_graphs: Cache::new(16).into(), long: Cache::new(4).into() }
    }
}

impl Plans {
    /// The cache that keeps such a script's plan, if any does.
    fn home(&self, key: &Key) -> Option<&Kept> {
        let is_eager = key.is_eager;
        match key.script.steps.len() {
            ..=SHORT_SCRIPT_STEPS => Some(if is_eager { &self.short_eager } else { &self.short_graphs }),
            steps => (is_eager || steps <= KEPT_GRAPH_STEPS).then_some(&self.long),
        }
    }
}

/// A script on its way to being compiled.
pub enum Draft {
    Known(Rc<Compiled>),
    New { key: Key, plan: Plan, found: Vec<Found> },
}

impl Runtime {
    pub(super) fn plan(&self, script: Script, optimize: Optimize, is_eager: bool) -> Result<Draft> {
        let key = Key { script: Rc::new(script), optimize, is_eager };
        let known = self.engine().plans.home(&key).and_then(|home| home.borrow_mut().get(&key));
        if let Some(known) = known.filter(|known| !known.has_failed()) {
            return Ok(Draft::Known(known));
        }
        let make_plan = if is_eager { plan::plan_eager } else { plan::plan };
        let plan = make_plan(&key.script, &self.0.target, optimize)?;
        Ok(Draft::New { found: self.look_up(&plan), key, plan })
    }

    /// Compiles side by side, if there are several to compile. Hold the result until `compile` has been called.
    pub(super) async fn warm(&self, draft: &Draft) -> Vec<JsValue> {
        let Draft::New { plan, found, .. } = draft else { return Vec::new() };
        let programs = plan.programs.iter().zip(found);
        let missing: Vec<(&Rc<Program>, &Rc<Shader>)> =
            programs.filter_map(|(program, found)| Some((program, found.as_ref().err()?))).collect();
        let warm = |(program, shader): &(&Rc<Program>, &Rc<Shader>)| self.engine().warm(program, shader);
        let started: Vec<JsFuture> = missing.iter().filter(|_| missing.len() > 1).flat_map(warm).collect();
        let mut pipelines = Vec::new();
        for pipeline in started {
            pipelines.extend(pipeline.await);
        }
        pipelines
    }

    pub(super) fn compile(&self, draft: Draft) -> Rc<Compiled> {
        match draft {
            Draft::Known(known) => known,
            Draft::New { key, plan, found } => {
                let (engine, script) = (self.engine(), key.script.clone());
                let pipeline = |(found, program): (Found, &Rc<Program>)| {
                    found.unwrap_or_else(|shader| engine.pipeline(program, shader))
                };
                let pipelines = found.into_iter().zip(&plan.programs).map(pipeline).collect();
                let compiled =
                    Rc::new(Compiled { written: script.written(), script, plan, pipelines, is_proven: false.into() });
                if let Some(home) = engine.plans.home(&key) {
                    home.borrow_mut().insert(key, compiled.clone());
                }
                compiled
            }
        }
    }
}
