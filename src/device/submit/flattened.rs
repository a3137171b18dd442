//! A graph as it stood at one moment, ready to be planned.

use std::rc::Rc;

use super::binder::Binder;
use crate::{
    Graph, Optimize, Result,
    device::compile::{PlanKey, PlanUse},
    graph::{Bindings, Snapshot, Snapshotter},
    ops::{Interval, check_intervals},
    plan::Recipe,
    resource::Owner,
    task::Script,
};

pub struct Flattened {
    pub owner: Owner,
    pub snapshot: Rc<Snapshot>,
    pub script: Script,
    pub bindings: Bindings,
}

impl Flattened {
    pub fn of(graph: &Graph, binder: &Binder) -> Result<Self> {
        let snapshot = Snapshotter::default().graph(graph)?;
        let (script, bindings) = binder.flatten(&graph.0.owner, &snapshot)?;
        check_intervals(&bindings.intervals, Interval::check)?;
        Ok(Self { owner: graph.0.owner.clone(), snapshot, script, bindings })
    }

    pub fn plan_key(&self, optimize: Optimize, recipe: Option<Rc<Recipe>>) -> PlanKey {
        PlanKey { plan_use: PlanUse::Executable, optimize, recipe, script: self.script.clone() }
    }
}
