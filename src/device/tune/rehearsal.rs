//! Runs plans of a script so that the user sees nothing of it.
//!
//! Whatever the script writes has a stand-in, and the steps of the host are left out. Each timing starts by copying the
//! user's contents to the stand-ins, so that counts and flags on the GPU give every plan the same work.

use std::rc::Rc;

use crate::{
    Buffer, Graph, Optimize, Result, Scalar, copy,
    device::{
        compile::{CompiledPlan, Compiler},
        gpu::Gpu,
        interop::now,
        submit::{Binder, BoundPlan, Flattened, Item, Profiler, Queue, Run},
    },
    graph::Bindings,
    layout::View,
    resource::{Life, Owner},
    util::unique_id,
};

/// With no timestamps, each dispatch takes a round trip to time.
const MOST_TIMED_ON_HOST: usize = 64;
/// In milliseconds: what any dispatch takes, though rounded timestamps may not show it.
const LEAST_DISPATCH_TIME: f64 = 0.003;

pub struct Rehearsal {
    binder: Rc<Binder>,
    queue: Rc<Queue>,
    owner: Owner,
    id: u64,
    bindings: Bindings,
    restore: Rc<BoundPlan>,
}

impl Rehearsal {
    pub fn new(binder: Rc<Binder>, queue: Rc<Queue>, graph: &Flattened) -> Result<Self> {
        let owner = graph.owner.clone();
        let mut bindings = graph.bindings.clone();
        let copies = Graph::new(owner.clone());
        for (allocation, is_written) in bindings.allocations.iter_mut().zip(graph.script.written()) {
            if is_written && allocation.life == Life::Lasting {
                let view = View::dense(0, Scalar::U8.into(), 0, allocation.bytes.into());
                let stand_in = binder.memory().allocate_internal(&owner, Scalar::U8, allocation.bytes)?;
                copies.add(copy(&Buffer { allocation: allocation.clone(), view, end: None }, &stand_in)?)?;
                *allocation = stand_in.allocation;
            }
        }
        let copies = Flattened::of(&copies, &binder)?;
        let compiler = binder.compiler();
        let compiled = compiler.compile(compiler.plan(copies.plan_key(Optimize::On, None))?);
        let id = unique_id();
        let restore = binder.bind_executable(&owner, id, compiled, copies.bindings, None)?;
        Ok(Self { binder, queue, owner, id, bindings, restore })
    }

    pub fn gpu(&self) -> &Gpu {
        self.binder.gpu()
    }

    pub fn compiler(&self) -> &Compiler {
        self.binder.compiler()
    }

    /// It shares what fits of the scratch memory of `beside`.
    pub fn bind(&self, compiled: Rc<CompiledPlan>, beside: Option<&BoundPlan>) -> Result<Rc<BoundPlan>> {
        self.binder.bind_executable(&self.owner, self.id, compiled, self.bindings.clone(), beside)
    }

    /// The milliseconds of so many runs together.
    pub async fn time(&self, bound: &Rc<BoundPlan>, runs: u32) -> Result<f64> {
        self.restore().await?;
        let start = now();
        self.perform(Run::rehearsals(bound, runs)).await?;
        Ok(now() - start)
    }

    /// For each dispatch, about how many milliseconds it takes in a run.
    pub async fn profile(&self, bound: &Rc<BoundPlan>) -> Result<Vec<f64>> {
        let count = bound.plan().dispatches.len();
        let profiler = Rc::new(Profiler::new(self.gpu(), self.binder.memory(), &self.owner, count)?);
        if !profiler.has_timestamps() && count > MOST_TIMED_ON_HOST {
            return Ok(vec![LEAST_DISPATCH_TIME; count]);
        }
        self.restore().await?;
        let mut runs = Run::rehearsals(bound, 1);
        runs[0].set_profiler(profiler.clone());
        self.perform(runs).await?;
        let stamps = profiler.timestamps().await?;
        let time = |dispatch| {
            (profiler.milliseconds(&stamps, dispatch) + LEAST_DISPATCH_TIME)
                * f64::from(profiler.measurement(dispatch).count)
        };
        Ok((0..count).map(time).collect())
    }

    /// Once it is over, so is all work of the user's, which must not count.
    async fn restore(&self) -> Result {
        self.perform(Run::rehearsals(&self.restore, 1)).await
    }

    async fn perform(&self, runs: Vec<Run>) -> Result {
        self.gpu().check_usable()?;
        self.bindings.allocations.iter().chain(&self.restore.bindings().allocations).try_for_each(|it| it.check())?;
        let ticket = self.queue.enqueue(runs.into_iter().map(|run| Item::Run(Box::new(run))).collect(), Vec::new());
        self.queue.note_wait(Some(ticket));
        self.queue.finished(Some(ticket)).await
    }
}
