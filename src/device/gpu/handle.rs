//! One WebGPU device, as the other parts share it.

use std::{cell::Cell, rc::Rc};

use super::polling::Polling;
use crate::{
    Error, Result,
    device::{
        errors::ErrorScopes,
        interop::{AssertSend, CanvasPainter, PowerPreference, RawDevice, request_device},
        signal::Signal,
    },
    error::{ensure, error},
    resource::Target,
};

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    raw: RawDevice,
    target: Target,
    scopes: Rc<ErrorScopes>,
    painter: CanvasPainter,
    polling: Rc<Polling>,
    /// Fails when the device is lost.
    loss: Signal,
    is_disposed: Cell<bool>,
}

impl Gpu {
    pub async fn request(preference: PowerPreference) -> Result<Self> {
        let granted = request_device(preference).await?;
        let loss = Signal::default();
        let setter = AssertSend(loss.clone());
        granted.device.set_device_lost_callback(move |_, message| {
            let error = error!(DeviceLost, "the device was lost; make a new runtime with init(). {message}");
            setter.get().set(Err(error));
        });
        let raw = RawDevice::new(&granted.device, &granted.queue);
        let scopes = Rc::new(ErrorScopes::new(granted.device.clone(), raw.clone()));
        let polling = Rc::new(Polling::new(granted.queue.clone(), scopes.clone(), loss.clone()));
        let painter = CanvasPainter::new(raw.clone(), granted.target.blue_first);
        Ok(Self {
            device: granted.device,
            queue: granted.queue,
            target: granted.target,
            raw,
            scopes,
            painter,
            polling,
            loss,
            is_disposed: Cell::new(false),
        })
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

    pub fn painter(&self) -> &CanvasPainter {
        &self.painter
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
