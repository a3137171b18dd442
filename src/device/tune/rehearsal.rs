//! Runs plans of a script so that the user sees nothing of it.
//!
//! Whatever the script writes has a stand-in, and the steps of the host are left out. Each timing starts by copying the
//! user's contents to the stand-ins, so that counts and flags on the GPU give every plan the same work.

use std::rc::Rc;

use wasm_bindgen::JsValue;

use crate::{
    Buffer, Graph, Optimize, Result, Scalar, Texture, copy,
    device::{
        compile::{CompiledPlan, Compiler, Origin, TextureSource},
        gpu::Gpu,
        interop::{js::gpu_call, now},
        submit::{Binder, BoundPlan, Flattened, Item, Profiler, Queue, Run},
    },
    graph::Bindings,
    layout::View,
    resource::{Allocation, Contents, Life, Owner, Usage},
    task::{Script, Step, Task},
    util::{sort_unique, unique_id},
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
    _textures: Vec<StandInTexture>,
}

struct StandInTexture(JsValue);

impl Drop for StandInTexture {
    fn drop(&mut self) {
        let _ = gpu_call(&self.0, "destroy", &[]);
    }
}

/// Each view that a kernel writes gets a blank texture of its own. Other views go on reading the app's.
fn replace_written_textures(gpu: &Gpu, script: &Script, textures: &mut [Texture]) -> Result<Vec<StandInTexture>> {
    let tasks = script.steps.iter().filter_map(|step| if let Step::Task(task) = step { Some(task) } else { None });
    let written = tasks.flat_map(Task::textures).filter(|operand| operand.binding.ty.is_writable());
    let mut numbers: Vec<u32> = written.map(|operand| operand.number).collect();
    sort_unique(&mut numbers);
    let mut stand_ins = Vec::new();
    for number in numbers {
        let texture = &mut textures[number as usize];
        let texels = texture.require_texels()?.clone();
        let object = gpu.scopes().allocating(texels.shape().count(), || gpu.raw().texture_like(&texels)).0?;
        *texture = TextureSource::attach(Contents::Texels(texels), Origin::Object(object.clone()));
        stand_ins.push(StandInTexture(object));
    }
    Ok(stand_ins)
}

impl Rehearsal {
    pub fn new(binder: Rc<Binder>, queue: Rc<Queue>, graph: &Flattened) -> Result<Self> {
        let owner = graph.owner.clone();
        let mut bindings = graph.bindings.clone();
        let copies = Graph::new(owner.clone());
        for (allocation, is_written) in bindings.allocations.iter_mut().zip(graph.script.written()) {
            if is_written && allocation.is_texture() {
                // It takes the failure marks.
                let plain = Allocation::new(Owner::default(), allocation.bytes, Life::Lasting, None);
                *allocation = Rc::new(Allocation { provenance: allocation.provenance, ..plain });
            } else if is_written && allocation.life == Life::Lasting && allocation.allows(Usage::Storage) {
                let view = View::dense(0, Scalar::U8.into(), 0, allocation.bytes.into());
                let stand_in = binder.memory().allocate_internal(&owner, Scalar::U8, allocation.bytes)?;
                copies.add(copy(&Buffer::of(allocation, view), &stand_in)?)?;
                *allocation = stand_in.allocation;
            }
        }
        let _textures = replace_written_textures(binder.gpu(), &graph.script, &mut bindings.textures)?;
        let copies = Flattened::of(&copies, &binder)?;
        let compiler = binder.compiler();
        let compiled = compiler.compile(compiler.plan(copies.plan_key(Optimize::On, None))?);
        let id = unique_id();
        let restore = binder.bind_executable(&owner, id, compiled, copies.bindings, None)?;
        Ok(Self { binder, queue, owner, id, bindings, restore, _textures })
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
