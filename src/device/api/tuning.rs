//! Finalizing with the planner's candidates timed on this device, and keeping what that has found.

use std::time::Duration;

use super::{executable::Executable, runtime::Runtime};
use crate::{
    Graph, Optimize, Result,
    device::{
        submit::Flattened,
        tune::{Rehearsal, tune},
    },
};

impl Graph {
    /// As `finalize`, but it first spends about this long timing other plans, and keeps the fastest. They run on copies
    /// of the buffers, without the host's steps. Debug mode tunes nothing.
    pub fn finalize_tuned(&self, time: Duration) -> impl Future<Output = Result<Executable>> + use<> {
        let started = Runtime::of(&self.0.owner).and_then(|runtime| {
            runtime.check_may_wait(None)?;
            let graph = Flattened::of(self, &runtime.engine().binder)?;
            Ok((runtime, graph))
        });
        async move {
            let (runtime, graph) = started?;
            let engine = runtime.engine();
            if engine.binder.is_debugging() {
                return Executable::compile(runtime, graph, Optimize::Off, None)?.await;
            }
            let rehearsal = Rehearsal::new(engine.binder.clone(), engine.queue.clone(), &graph)?;
            let known = engine.recipes.find(&graph.script);
            let recipe = tune(&graph, &rehearsal, known, 1000.0 * time.as_secs_f64()).await?;
            drop(rehearsal);
            engine.recipes.keep(&graph.script, recipe.clone());
            Executable::compile(runtime, graph, Optimize::On, Some(recipe))?.await
        }
    }
}

impl Runtime {
    /// What tuning has found, as JSON.
    pub fn tuning(&self) -> String {
        self.engine().recipes.to_json()
    }

    /// Takes what `tuning` once gave, so that `finalize` makes the same choices. What is damaged, or is of another device
    /// or release, is skipped.
    pub fn add_tuning(&self, json: &str) {
        self.engine().recipes.add_json(json);
    }
}
