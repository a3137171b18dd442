//! Times each dispatch of one run.

use std::{cell::RefCell, rc::Rc};

use js_sys::Uint8Array;
use wgpu::BufferUsages as Usages;

use super::{
    Engine, Executable, Runtime,
    batch::Batch,
    memory::Memory,
    queue::Item,
    raw,
    run::Bound,
    signal::{Signal, Task},
};
use crate::{Buffer, Node, Result};

/// WebGPU's limit.
const QUERIES_PER_SET: usize = 4096;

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

pub struct Profiler {
    /// Empty where the device has no timestamps.
    queries: Vec<wgpu::QuerySet>,
    resolved: Memory,
    readable: Buffer,
    stamps: Signal<Uint8Array>,
    /// The passes of each dispatch, and its time by the host's clock.
    measured: RefCell<Vec<(u32, f64)>>,
}

impl Drop for Profiler {
    fn drop(&mut self) {
        self.queries.iter().for_each(wgpu::QuerySet::destroy);
    }
}

impl Profiler {
    /// Says whether this pass of the dispatch is timed.
    pub fn begin(&self, engine: &Engine, batch: &mut Batch, dispatch: usize) -> bool {
        let passes = &mut self.measured.borrow_mut()[dispatch].0;
        *passes += 1;
        batch.needs_verdict = true;
        if let Some(query_set) = self.queries.get(2 * dispatch / QUERIES_PER_SET).filter(|_| *passes == 1) {
            let first = (2 * dispatch % QUERIES_PER_SET) as u32;
            let (beginning_of_pass_write_index, end_of_pass_write_index) = (Some(first), Some(first + 1));
            batch.begin_pass(
                engine,
                Some(wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index,
                    end_of_pass_write_index,
                }),
            );
        }
        *passes == 1
    }

    /// Ends the pass, and says whether the host must time it.
    pub fn end(&self, engine: &Engine, batch: &mut Batch) -> bool {
        batch.encoder(engine);
        self.queries.is_empty()
    }

    pub fn clock(self: Rc<Self>, runtime: &Runtime, dispatch: usize) -> Task<()> {
        let start = raw::now();
        runtime.submit_batch();
        let idle = runtime.gpu_idle();
        Box::pin(async move {
            let _ = idle.wait().await;
            self.measured.borrow_mut()[dispatch].1 = raw::now() - start;
        })
    }

    pub fn resolve(&self, runtime: &Runtime, ticket: u64) {
        let (engine, count) = (runtime.engine(), self.readable.len() as usize);
        if let Some(readable) = self.readable.allocation.backing().filter(|_| !self.queries.is_empty()) {
            let mut batch = engine.batch.borrow_mut();
            batch.needs_verdict = true;
            for (set, first) in self.queries.iter().zip((0..).step_by(QUERIES_PER_SET)) {
                batch.encoder(engine).resolve_query_set(
                    set,
                    0..(count - first).min(QUERIES_PER_SET) as u32,
                    &self.resolved.buffer,
                    8 * first as u64,
                );
            }
            batch.encoder(engine).copy_buffer_to_buffer(
                &self.resolved.buffer,
                0,
                &readable.memory.buffer,
                0,
                8 * count as u64,
            );
        }
        runtime.execute(Item::Read(self.readable.clone(), super::transfer::to_host(), self.stamps.clone()), ticket);
        // If nobody waits for the profile, the queries go with the run.
        runtime.submit_batch();
    }
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

impl Executable {
    fn start_profile(&self) -> Result<(Rc<Profiler>, Rc<Bound>, Task<Result>)> {
        let (runtime, bound) = (self.runtime(), self.prepare_to_run()?);
        runtime.check_may_wait(None)?;
        let (device, dispatches) = (&runtime.engine().device, &bound.compiled.plan.dispatches);
        let count = 2 * dispatches.len();
        let sets = if device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            count.div_ceil(QUERIES_PER_SET)
        } else {
            0
        };
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: count.min(QUERIES_PER_SET) as u32,
        };
        let set =
            |_| runtime.engine().scopes.allocating(8 * descriptor.count, || device.create_query_set(&descriptor)).0;
        let profiler = Rc::new(Profiler {
            queries: (0..sets).map(set).collect(),
            resolved: Memory::new(
                &runtime.engine().scopes,
                8 * count as u32,
                Usages::QUERY_RESOLVE | Usages::COPY_SRC,
                None,
            ),
            readable: runtime.allocate(crate::Scalar::U64.into(), (count as u32).into(), None)?,
            stamps: Signal::default(),
            measured: RefCell::new(vec![(0, 0.0); dispatches.len()]),
        });
        let (written, mut run) = (runtime.reclaim_all(std::slice::from_ref(&bound))?, self.run()?);
        run.profiler = Some(profiler.clone());
        let ticket = runtime.enqueue(vec![Item::Run(run)], written);
        Ok((profiler, bound, runtime.wait_for(Some(ticket))?))
    }

    /// Runs the executable once, as `submit` does, and times each dispatch.
    pub fn profile(&self) -> impl Future<Output = Result<Profile>> + use<> {
        let started = self.start_profile();
        async move {
            let (profiler, bound, done) = started?;
            done.await?;
            let stamps: Vec<u64> = super::transfer::to_vec(&profiler.stamps.clone().wait().await?);
            let (timestamps, measured) = (!profiler.queries.is_empty(), profiler.measured.take());
            let timing = |(position, dispatch): (usize, _)| {
                let ((passes, clocked), stamps) = (measured[position], &stamps[2 * position..]);
                let milliseconds = if timestamps { stamps[1].saturating_sub(stamps[0]) as f64 / 1e6 } else { clocked };
                Timing { nodes: bound.nodes(dispatch), passes, milliseconds }
            };
            let dispatches: Vec<Timing> = bound.compiled.plan.dispatches.iter().enumerate().map(timing).collect();
            let shortest =
                dispatches.iter().filter(|timing| timing.passes > 0).map(|timing| timing.milliseconds).reduce(f64::min);
            let step = stamps.iter().fold(0, |step, stamp| common_divisor(step, *stamp));
            // Timestamps that are all alike show no step. Browsers may round them to a tenth of a millisecond.
            let step = if step == 0 { 0.1 } else { (step as f64 / 1e6).min(0.1) };
            Ok(Profile {
                dispatches,
                timestamps,
                resolution: if timestamps { step } else { shortest.unwrap_or_default() },
            })
        }
    }
}
