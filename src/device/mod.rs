//! The only user of wgpu: buffers, pipelines, transfers and the replay loop.
//!
//! A call becomes items in the [`queue`], which are encoded into a [`batch`], whose outcome the [`journal`] follows.
//! No `RefCell` is borrowed across an `await`, or across a call into the user's code.

mod adapter;
mod batch;
mod buffer;
mod canvas;
mod eager;
mod executable;
mod failures;
mod host;
mod host_bytes;
mod host_task;
mod inspect;
mod journal;
mod kernel;
mod lending;
mod marks;
mod memory;
mod picture;
mod pipelines;
mod plans;
mod polling;
mod profile;
mod queue;
pub(crate) mod raw;
#[cfg(feature = "bindings")]
mod repeatable;
mod run;
mod scopes;
mod signal;
mod spares;
mod stalls;
mod transfer;
mod upload;
mod waiting;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use wasm_bindgen::JsValue;

pub use adapter::PowerPreference;
pub use buffer::Element;
pub use canvas::show;
pub use executable::Executable;
pub use host_task::host_task;
pub use inspect::{Dispatch, Plan};
pub use profile::{Profile, Timing};
pub use waiting::Event;
#[cfg(feature = "bindings")]
pub(crate) use {
    host::{Host, attached_to},
    lending::Lent,
    repeatable::Repeatable,
    signal::Task,
};

use crate::{
    Error, Graph, Info, Limits, Param, Result, Value,
    error::{bail, ensure, error},
    resource::{Home, Owner},
    util::Shared,
};
use signal::{Signal, Waiters, spawn};

struct Engine {
    device: wgpu::Device,
    queue: wgpu::Queue,
    raw_device: JsValue,
    raw_queue: JsValue,
    caches: pipelines::Caches,
    plans: plans::Plans,
    ring: batch::Ring,
    scopes: scopes::Scopes,
    spares: spares::Spares,
    uploads: upload::Ring,
    polling: polling::Polling,
    memory_used: Rc<Cell<u64>>,
    order: queue::Queue,
    batch: RefCell<batch::Batch>,
    journal: journal::Journal,
    flush_is_due: Cell<bool>,
    /// Every submission up to this one has reached the GPU.
    flushed: Cell<u64>,
    /// Those who wait for `flushed`, the journal or a loss.
    progress: Waiters,
    recording: RefCell<Option<Graph>>,
    host_task: RefCell<Option<Rc<host_task::Running>>>,
    stalls: stalls::Stalls,
    /// Some `GPUBuffer` has been handed out.
    has_shared_buffers: Cell<bool>,
    is_disposed: Cell<bool>,
    lost: RefCell<Option<Error>>,
    loss: Signal,
}

impl Engine {
    fn check_alive(&self) -> Result {
        self.lost.borrow().clone().map_or(Ok(()), Err)
    }
}

/// wgpu asks that its callbacks be `Send`, though on the web they never leave the thread.
struct AssertSend<T>(T);

// SAFETY: without the `atomics` target feature, wasm has one thread, and wgpu's web backend calls back on it.
#[cfg(not(target_feature = "atomics"))]
unsafe impl<T> Send for AssertSend<T> {}

impl<T> AssertSend<T> {
    fn get(&self) -> &T {
        &self.0
    }
}

/// A WebGPU device, and the queue of all work on it. Clones are the same runtime.
#[derive(Clone, PartialEq)]
pub struct Runtime(pub(crate) Shared<Home>);

impl Runtime {
    /// Asks for an adapter, and for a device with all its limits and useful features.
    pub async fn new(preference: PowerPreference) -> Result<Self> {
        console_error_panic_hook::set_once();
        let (device, queue, target) = adapter::request(preference).await?;
        let scopes = scopes::Scopes::new(device.clone());
        let engine = Engine {
            raw_device: device.as_webgpu().map_or(JsValue::NULL, JsValue::from),
            raw_queue: queue.as_webgpu().map_or(JsValue::NULL, JsValue::from),
            ring: batch::Ring::new(&scopes),
            scopes,
            device,
            queue,
            caches: Default::default(),
            plans: Default::default(),
            spares: Default::default(),
            uploads: Default::default(),
            polling: Default::default(),
            memory_used: Default::default(),
            order: Default::default(),
            batch: Default::default(),
            journal: Default::default(),
            flush_is_due: Default::default(),
            flushed: Default::default(),
            progress: Default::default(),
            recording: Default::default(),
            host_task: Default::default(),
            stalls: Default::default(),
            has_shared_buffers: Default::default(),
            is_disposed: Default::default(),
            lost: Default::default(),
            loss: Default::default(),
        };
        let runtime = Self(Shared::new(Home { target, engine: Box::new(engine) }));
        let watcher = AssertSend((Rc::downgrade(&runtime.0.0), runtime.engine().loss.clone()));
        runtime.engine().device.set_device_lost_callback(move |_, message| {
            let (home, loss) = watcher.get();
            let error = error!(DeviceLost, "the device was lost; make a new runtime with init(). {message}");
            if let Some(runtime) = home.upgrade().map(|home| Runtime(Shared(home))) {
                runtime.engine().lost.replace(Some(error.clone()));
                runtime.abandon_queue();
                runtime.engine().progress.wake();
            }
            loss.set(Err(error));
        });
        Ok(runtime)
    }

    fn engine(&self) -> &Engine {
        self.0.engine.downcast_ref().expect("only this module makes runtimes")
    }

    pub(crate) fn owner(&self) -> Owner {
        Owner(Some(self.0.clone()))
    }

    /// The owner's runtime, if it can still be used.
    pub(crate) fn of(owner: &Owner) -> Result<Self> {
        let Some(runtime) = owner.0.clone().map(Runtime) else {
            bail!(Argument, "this belongs to no runtime; make graphs with graph()")
        };
        runtime.check()?;
        Ok(runtime)
    }

    pub(crate) fn check(&self) -> Result {
        ensure!(!self.engine().is_disposed.get(), Disposed, "the runtime was disposed");
        self.engine().check_alive()
    }

    /// What the device is, and what it has.
    pub fn info(&self) -> &Info {
        &self.0.target.info
    }

    /// What the device allows.
    pub fn limits(&self) -> Limits {
        self.0.target.limits
    }

    /// The bytes of live buffers and executables, and of what is queued behind a host task. A few bounded pools are not
    /// counted.
    pub fn memory_used(&self) -> u64 {
        if self.engine().is_disposed.get() { 0 } else { self.engine().memory_used.get() }
    }

    /// The device, for a renderer.
    pub fn device(&self) -> &wgpu::Device {
        &self.engine().device
    }

    /// Resolves when the device is lost or destroyed, with the error that calls give from then on.
    pub fn lost(&self) -> impl Future<Output = Error> + use<> {
        let loss = self.engine().loss.clone();
        async { loss.wait().await.expect_err("the signal only ever fails") }
    }

    /// A value that executables can change between runs.
    pub fn param(&self, value: impl Into<Value>) -> Param {
        Param::new(&self.owner(), value.into())
    }

    /// A graph with no nodes.
    pub fn graph(&self) -> Graph {
        Graph::new(self.owner())
    }

    /// The graph of all that `submits` submits. None of it runs.
    pub fn record(&self, submits: impl FnOnce() -> Result) -> Result<Graph> {
        let graph = self.graph();
        graph.begin_recording()?;
        let outcome = submits();
        outcome.and(graph.end_recording()).map(|()| graph)
    }

    /// Sends submitted work to the GPU now, and not at the end of the microtask.
    pub fn flush(&self) -> Result {
        self.check()?;
        self.submit_batch();
        Ok(())
    }

    /// Destroys the device once the work already submitted is over. Later use is refused.
    pub fn dispose(&self) {
        let (engine, runtime) = (self.engine(), self.clone());
        engine.recording.take();
        if !engine.is_disposed.replace(true) {
            spawn(Box::pin(async move {
                let _ = runtime.settled(None).await;
                runtime.engine().device.destroy();
            }));
        }
    }
}

impl Graph {
    /// Until `end_recording`, the runtime's `submit` adds nodes to this graph and runs nothing.
    pub fn begin_recording(&self) -> Result {
        let runtime = Runtime::of(&self.0.owner)?;
        let mut recording = runtime.engine().recording.borrow_mut();
        ensure!(recording.is_none(), Recording, "a graph is recording already; call endRecording() on it first");
        *recording = Some(self.clone());
        Ok(())
    }

    /// Makes `submit` run commands again.
    pub fn end_recording(&self) -> Result {
        let ended = self
            .0
            .owner
            .0
            .clone()
            .and_then(|home| Runtime(home).engine().recording.borrow_mut().take_if(|graph| graph == self));
        ensure!(ended.is_some(), Recording, "this graph is not recording; call beginRecording() first");
        Ok(())
    }
}
