//! One WebGPU device, as the other parts share it.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use super::polling::Polling;
use crate::{
    Error, Result,
    device::{
        errors::{ErrorScopes, Validity},
        interop::{AssertSend, Granted, RawDevice, StandIn},
        signal::Signal,
    },
    error::{ensure, error},
    resource::Target,
    util::Map,
};

/// The buffers that the runtime has made on the app's device, by id. It must destroy them itself.
pub type OwnBuffers = Rc<RefCell<Map<u64, wgpu::Buffer>>>;

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    raw: RawDevice,
    target: Target,
    scopes: Rc<ErrorScopes>,
    stand_in: StandIn,
    /// Set if the device is the app's.
    own_buffers: Option<OwnBuffers>,
    polling: Rc<Polling>,
    /// Fails when the device is lost.
    loss: Signal,
    is_disposed: Cell<bool>,
}

impl Gpu {
    pub fn new(granted: Granted) -> Self {
        let loss = Signal::default();
        let setter = AssertSend(loss.clone());
        granted.device.set_device_lost_callback(move |_, message| {
            let error = error!(DeviceLost, "the device was lost; make a new runtime with init(). {message}");
            setter.get().set(Err(error));
        });
        let raw = RawDevice::new(&granted.device, &granted.queue);
        let scopes = Rc::new(ErrorScopes::new(raw.clone()));
        let polling = Rc::new(Polling::new(granted.queue.clone(), scopes.clone(), loss.clone()));
        Self {
            device: granted.device,
            queue: granted.queue,
            target: granted.target,
            raw,
            scopes,
            stand_in: granted.stand_in,
            own_buffers: granted.is_the_apps.then(OwnBuffers::default),
            polling,
            loss,
            is_disposed: Cell::new(false),
        }
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    pub fn raw(&self) -> &RawDevice {
        &self.raw
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn scopes(&self) -> &ErrorScopes {
        &self.scopes
    }

    pub fn stand_in(&self) -> &StandIn {
        &self.stand_in
    }

    pub fn own_buffers(&self) -> Option<&OwnBuffers> {
        self.own_buffers.as_ref()
    }

    /// Whether the app could hear of an error in a call that uses this object.
    pub fn could_disturb_app(&self, used: &Validity) -> bool {
        used.may_lapse() || (self.own_buffers.is_some() && !used.is_valid())
    }

    /// For a call whose error, if `could_disturb_app`, the runtime hears of by other means.
    pub fn quietly<T>(&self, could_disturb_app: bool, call: impl FnOnce() -> T) -> T {
        if could_disturb_app { self.raw.catch(wgpu::ErrorFilter::Validation, call).0 } else { call() }
    }

    /// Frees all the runtime's memory. The app's device stays alive.
    pub fn destroy(&self) {
        let Some(own_buffers) = &self.own_buffers else { return self.device.destroy() };
        self.loss.set(Err(error!(Disposed, "the runtime was disposed")));
        own_buffers.take().values().for_each(wgpu::Buffer::destroy);
    }

    pub fn is_lost(&self) -> bool {
        self.loss.has_failed()
    }

    pub fn check_alive(&self) -> Result {
        self.loss.peek().unwrap_or(Ok(()))
    }

    pub fn is_disposed(&self) -> bool {
        self.is_disposed.get()
    }

    pub fn note_disposed(&self) {
        self.is_disposed.set(true);
    }

    /// Whether it takes new calls. Work that was submitted before it was disposed still runs.
    pub fn check_usable(&self) -> Result {
        ensure!(!self.is_disposed(), Disposed, "the runtime was disposed");
        self.check_alive()
    }

    pub fn lost(&self) -> impl Future<Output = Error> + use<> {
        let loss = self.loss.clone();
        async { loss.wait().await.expect_err("the signal only ever fails") }
    }

    /// For something that the end of GPU work brings about.
    pub fn poll_until(&self, signal: &Signal) {
        self.polling.poll_until(signal);
    }

    /// Is set when the GPU has done all that it has been given.
    pub fn idle(&self) -> Signal {
        let idle = Signal::default();
        let setter = AssertSend(idle.clone());
        self.queue.on_submitted_work_done(move || setter.get().set(Ok(())));
        self.poll_until(&idle);
        idle
    }
}
