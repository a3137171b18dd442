//! The runtime: its life, and who may wait for it.

use std::rc::Rc;

use wasm_bindgen::JsValue;

use super::engine::Engine;
use crate::{
    Buffer, Error, Graph, Info, Limits, Param, Report, Result, Setting,
    device::{
        gpu::Gpu,
        interop::{Granted, PowerPreference, adopt_device, request_device},
        memory::Backing,
        signal::{LocalFuture, spawn},
    },
    error::{bail, ensure},
    resource::{Allocation, Home, Life, Owner},
    util::Shared,
};

/// A WebGPU device, and the queue of all work on it. Clones are the same runtime.
#[derive(Clone)]
pub struct Runtime {
    pub(super) home: Shared<Home>,
    engine: Rc<Engine>,
}

impl PartialEq for Runtime {
    fn eq(&self, other: &Self) -> bool {
        self.home == other.home
    }
}

impl Runtime {
    /// Asks for an adapter, and for a device with all its limits and useful features.
    pub async fn new(preference: PowerPreference) -> Result<Self> {
        Self::with_features(preference, &[]).await
    }

    /// The same with these features too, by WebGPU's names for them.
    pub async fn with_features(preference: PowerPreference, features: &[&str]) -> Result<Self> {
        console_error_panic_hook::set_once();
        request_device(preference, features).await.map(Self::start)
    }

    /// Runs on the app's device, within its limits and features. `dispose` leaves that alive.
    pub async fn on_device(device: &wgpu::Device) -> Result<Self> {
        Self::on_webgpu_device(&device.as_webgpu().cloned().into()).await
    }

    pub(crate) async fn on_webgpu_device(device: &JsValue) -> Result<Self> {
        adopt_device(device).await.map(Self::start)
    }

    fn start(granted: Granted) -> Self {
        Self::at(Shared::new(Engine::start(Gpu::new(granted))))
    }

    /// Turns debug mode on for good. Call it before any other use. Each command then runs by itself with checks, and
    /// `reporter` gets what those find before the work's event is done.
    #[must_use]
    pub fn with_debug(self, reporter: impl Fn(Report) + 'static) -> Self {
        self.engine.binder.start_debugging(Rc::new(reporter));
        self
    }

    fn at(home: Shared<Home>) -> Self {
        Self { engine: Engine::of(&home), home }
    }

    /// The owner's runtime, in whatever state.
    pub(super) fn find(owner: &Owner) -> Option<Self> {
        owner.0.clone().map(Self::at)
    }

    /// The owner's runtime, if it can still be used.
    pub(super) fn of(owner: &Owner) -> Result<Self> {
        let Some(runtime) = Self::find(owner) else {
            bail!(Argument, "this belongs to no runtime; make graphs with graph()")
        };
        runtime.check()?;
        Ok(runtime)
    }

    /// The buffer's runtime, if the buffer may be read or written now.
    pub(super) fn for_transfer(buffer: &Buffer) -> Result<Self> {
        let runtime = Self::of(&buffer.allocation.owner)?;
        buffer.check()?;
        Backing::of(&buffer.allocation)?;
        if buffer.allocation.life == Life::Temp {
            return Err(Allocation::no_contents());
        }
        runtime.check_may_write()?;
        Ok(runtime)
    }

    pub(super) fn engine(&self) -> &Engine {
        &self.engine
    }

    pub(super) fn owner(&self) -> Owner {
        Owner(Some(self.home.clone()))
    }

    pub(crate) fn check(&self) -> Result {
        self.engine.gpu.check_usable()
    }

    /// What the device is, and what it has.
    pub fn info(&self) -> &Info {
        &self.home.target.info
    }

    /// What the device allows.
    pub fn limits(&self) -> Limits {
        self.home.target.limits
    }

    /// The bytes of live buffers and executables, and of what is queued behind a host task. A few bounded pools are not
    /// counted.
    pub fn memory_used(&self) -> u64 {
        if self.engine.gpu.is_disposed() { 0 } else { self.engine.memory.used() }
    }

    /// The device, for a renderer.
    pub fn device(&self) -> &wgpu::Device {
        self.engine.gpu.device()
    }

    /// Resolves when the device is lost or destroyed, or the runtime has left the app's, with the error that calls give from then on.
    pub fn lost(&self) -> impl Future<Output = Error> + use<> {
        self.engine.gpu.lost()
    }

    /// A value, a buffer or a texture that executables can change between runs.
    pub fn param(&self, initial: impl Into<Setting>) -> Param {
        Param::new(&self.owner(), initial)
    }

    /// A graph with no nodes.
    pub fn graph(&self) -> Graph {
        Graph::new(self.owner())
    }

    /// Sends submitted work to the GPU now, and not at the end of the microtask.
    pub fn flush(&self) -> Result {
        self.check()?;
        self.engine.batcher.submit();
        Ok(())
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.engine.recording.borrow().is_some()
    }

    fn check_may_write(&self) -> Result {
        ensure!(
            !self.is_recording(),
            Recording,
            "nothing can be read, written or waited for while a graph is recording"
        );
        self.engine.queue.host_tasks().check_may_write()
    }

    /// For one submission, or for all so far.
    pub(crate) fn check_may_wait(&self, ticket: Option<u64>) -> Result {
        self.check_may_write()?;
        self.engine.queue.host_tasks().check_may_wait(ticket)
    }

    /// Resolves when one submission is over, or all so far.
    pub(crate) fn wait_for(&self, ticket: Option<u64>) -> Result<LocalFuture<Result>> {
        self.check_may_wait(ticket)?;
        self.engine.queue.note_wait(ticket);
        Ok(self.engine.queue.finished(ticket))
    }

    /// Waits for everything submitted so far. It fails if work did whose event has not reported that.
    pub fn finish(&self) -> impl Future<Output = Result> + use<> {
        let waiting = self.check().and_then(|()| self.wait_for(None));
        async { waiting?.await }
    }

    /// Frees all its memory once the work already submitted is over, and destroys the device unless that is the app's.
    /// Later use is refused.
    pub fn dispose(&self) {
        self.engine.recording.take();
        if self.engine.gpu.is_disposed() {
            return;
        }
        self.engine.gpu.note_disposed();
        let runtime = self.clone();
        spawn(Box::pin(async move {
            let _ = runtime.engine.queue.finished(None).await;
            runtime.engine.memory.destroy();
        }));
    }
}
