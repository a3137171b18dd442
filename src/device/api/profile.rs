//! How long each dispatch of one run takes.

use std::rc::Rc;

use super::executable::Executable;
use crate::{
    Node, Result,
    device::submit::{BoundPlan, Item, Profiler},
    util::common_divisor,
};

/// Browsers may round timestamps to this.
const COARSEST_MILLISECONDS: f64 = 0.1;

/// How long each dispatch of a run took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// One for each dispatch of the plan.
    pub dispatches: Vec<Timing>,
    /// Whether the GPU's timestamps were used. If not, each time is from the host's clock and includes a round trip.
    pub timestamps: bool,
    /// In milliseconds: the step of the timestamps that were seen, or the shortest round trip.
    pub resolution: f64,
}

/// The time of one dispatch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// The nodes whose work it does.
    pub nodes: Vec<Node>,
    /// Of its first pass.
    pub milliseconds: f64,
    /// How often the run encoded it: more than once in a loop, and never where a param skipped it.
    pub passes: u32,
}

fn timestamp_step(stamps: &[u64]) -> f64 {
    match stamps.iter().fold(0, |step, stamp| common_divisor(step, *stamp)) {
        // Timestamps that are all alike show no step.
        0 => COARSEST_MILLISECONDS,
        step => (step as f64 / 1e6).min(COARSEST_MILLISECONDS),
    }
}

fn shortest(timings: &[Timing]) -> f64 {
    let timed = timings.iter().filter(|timing| timing.passes > 0);
    timed.map(|timing| timing.milliseconds).reduce(f64::min).unwrap_or_default()
}

async fn gather(profiler: &Profiler, bound: &BoundPlan) -> Result<Profile> {
    let stamps = profiler.timestamps().await?;
    let timestamps = profiler.has_timestamps();
    let timing = |(number, dispatch): (usize, _)| {
        let passes = profiler.measurement(number).count;
        Timing { nodes: bound.nodes(dispatch), passes, milliseconds: profiler.milliseconds(&stamps, number) }
    };
    let dispatches: Vec<Timing> = bound.plan().dispatches.iter().enumerate().map(timing).collect();
    let resolution = if timestamps { timestamp_step(&stamps) } else { shortest(&dispatches) };
    Ok(Profile { dispatches, timestamps, resolution })
}

impl Executable {
    fn start_profile(&self) -> Result<impl Future<Output = Result<Profile>> + use<>> {
        let runtime = self.runtime();
        let engine = runtime.engine();
        let bound = self.replay().prepare_to_run()?;
        runtime.check_may_wait(None)?;
        let profiler =
            Rc::new(Profiler::new(&engine.gpu, &engine.memory, &runtime.owner(), bound.plan().dispatches.len())?);
        let written = engine.host_sync.before_runs(std::slice::from_ref(&bound))?;
        let mut run = self.replay().run()?;
        run.set_profiler(profiler.clone());
        let ticket = engine.queue.enqueue(vec![Item::Run(run)], written);
        let done = runtime.wait_for(Some(ticket))?;
        Ok(async move {
            done.await?;
            gather(&profiler, &bound).await
        })
    }

    /// Runs the executable once, as `submit` does, and times each dispatch.
    pub fn profile(&self) -> impl Future<Output = Result<Profile>> + use<> {
        let started = self.start_profile();
        async { started?.await }
    }
}
