//! One copy from a buffer to the host: encoded with its batch, mapped after the submit, and handed over in order.

use std::{ops::Range, rc::Rc};

use js_sys::Uint8Array;

use crate::{
    Buffer, Error, Result, Type,
    device::{
        gpu::Gpu,
        interop::AssertSend,
        memory::{Backing, GpuBuffer, Memory, to_vec},
        signal::Signal,
    },
    error::error,
    graph::debug::Log,
};

/// Copies a read's bytes, which are in the GPU's layout and last only for the call, and gives its result.
pub type Take = Box<dyn FnOnce(&Type, &Uint8Array) -> Uint8Array>;

pub fn to_host() -> Take {
    Box::new(Type::array_to_host)
}

pub enum Destination {
    Caller(Signal<Uint8Array>),
    /// The buffer's own array, as the submission with this ticket left it.
    HostMemory(u64),
    Reports(Rc<Log>),
}

pub struct Readback {
    /// It has no gaps.
    buffer: Buffer,
    backing: Rc<Backing>,
    staging: Rc<GpuBuffer>,
    /// The whole words that hold the buffer.
    span: Range<u32>,
    mapped: Signal,
    take: Take,
    destination: Destination,
}

fn lost_during_read() -> Error {
    error!(DeviceLost, "the device was lost during a read")
}

impl Readback {
    pub fn new(memory: &Memory, buffer: Buffer, backing: Rc<Backing>, take: Take, destination: Destination) -> Self {
        let span = buffer.view.rounded(Type::U32).span();
        let staging = memory.take_readback(span.len() as u32);
        Self { buffer, backing, staging, span, mapped: Signal::default(), take, destination }
    }

    /// Whether both ends of the copy are known to exist.
    fn is_valid(&self) -> bool {
        self.staging.validity().is_valid() && self.backing.buffer().validity().is_valid()
    }

    pub fn is_valid_for_good(&self) -> bool {
        self.is_valid() && !self.backing.buffer().validity().may_lapse()
    }

    fn mapped_bytes(&self) -> u64 {
        (self.span.len() as u64).max(8)
    }

    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        let source = self.backing.buffer().wgpu();
        encoder.copy_buffer_to_buffer(source, self.span.start.into(), self.staging.wgpu(), 0, self.span.len() as u64);
    }

    /// Once its batch has been submitted.
    pub fn start_mapping(&self, gpu: &Gpu) {
        let mapped = AssertSend(self.mapped.clone());
        let map = || {
            self.staging.wgpu().map_async(wgpu::MapMode::Read, ..self.mapped_bytes(), move |result| {
                mapped.get().set(result.map_err(|_| lost_during_read()));
            });
        };
        gpu.quietly(gpu.could_disturb_app(self.staging.validity()), map);
    }

    fn check_marks(&self) -> Result {
        let Buffer { allocation, view, .. } = &self.buffer;
        match self.destination {
            Destination::Caller(_) => {
                allocation.marks.check(view).map_err(|error| error.within(format_args!("{}", allocation.name())))
            }
            // The sound parts must reach the array, or its next upload would undo them.
            Destination::HostMemory(_) | Destination::Reports(_) => Ok(()),
        }
    }

    /// Hands the bytes over, given its batch's outcome. A read that fails tells its own caller, and no event.
    pub async fn finish(self, gpu: &Gpu, memory: &Memory, outcome: Result) -> Result {
        gpu.poll_until(&self.mapped);
        let mapped = self.mapped.clone().wait().await;
        // Only the loss of the device fails the mapping of a buffer that exists.
        let is_alive = gpu.check_alive().and(if self.is_valid() { mapped.clone() } else { Ok(()) });
        let is_readable = is_alive.and(self.check_marks()).and(outcome).and(mapped);
        let size = self.mapped_bytes();
        let Self { buffer, backing, staging, take, destination, .. } = self;
        let bytes = is_readable.and_then(|()| {
            let range = staging.wgpu().get_mapped_range(..size).map_err(|_| lost_during_read())?;
            let start = buffer.byte_offset() % 4;
            Ok(take(buffer.ty(), &range.as_uint8array().subarray(start, start + buffer.view.span().len() as u32)))
        });
        if bytes.is_ok() {
            staging.wgpu().unmap();
            memory.return_readback(staging);
        }
        match destination {
            Destination::Caller(result) => {
                result.set(bytes);
                Ok(())
            }
            Destination::Reports(log) => log.deliver(&to_vec(&bytes?)),
            Destination::HostMemory(ticket) => {
                if let Err(error) = &bytes {
                    buffer.allocation.marks.add(&buffer.view, true, error, None);
                }
                backing.host().write_back(bytes, ticket)
            }
        }
    }
}
