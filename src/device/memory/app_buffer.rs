//! The allocation of a `GPUBuffer` that the app made.

use std::rc::Rc;

use wasm_bindgen::JsValue;
use wgpu::ErrorFilter;

use super::{Backing, GpuBuffer};
use crate::{
    Result,
    device::{
        errors::{Lapse, Validity},
        gpu::Gpu,
        interop::{js, number_of},
    },
    error::{ensure, error},
    resource::{Allocation, Life, Owner, Provenance, Usage},
};

/// Nobody can ask a buffer for its device, or whether it was destroyed. So it is bound once, in a submit of its own.
fn try_out(gpu: &Gpu, buffer: &JsValue, name: String) -> Result<Validity> {
    let (group, bound) = gpu.scopes().capture(ErrorFilter::Validation, || gpu.raw().bind_first_word(buffer));
    let group = group?;
    let (sent, submitted) = gpu.scopes().capture(ErrorFilter::Validation, || gpu.raw().submit_bound(&group));
    sent?;
    Ok(Validity::of(Box::pin(async move {
        let destroyed = || error!(Disposed, "{name} was destroyed");
        match bound.await {
            // Firefox notices here already.
            Err(cause) if cause.message().contains("destroyed") => Err(destroyed()),
            Err(cause) => Err(error!(Foreign, "{name} belongs to another device, or is invalid: {cause}")),
            Ok(()) => submitted.await.map_err(|_| destroyed()),
        }
    })))
}

fn check_unmapped(buffer: &JsValue, allocation: &Allocation) -> Result {
    let is_mapped = js::get(buffer, "mapState").as_string().is_some_and(|state| state != "unmapped");
    ensure!(!is_mapped, Argument, "{} is mapped; unmap it first", allocation.name());
    Ok(())
}

/// It has the whole words that one binding can reach. `is_watched` says whether the runtime hears of its `destroy`.
pub fn allocation_for(gpu: &Gpu, owner: Owner, buffer: &JsValue, is_watched: bool) -> Result<Rc<Allocation>> {
    let bytes = number_of(buffer, "size").unwrap_or(0).min(gpu.target().limits.buffer_bytes) & !3;
    let label = js::get(buffer, "label").as_string().filter(|label| !label.is_empty());
    let provenance = Provenance::AppBuffer { usage: number_of(buffer, "usage").unwrap_or(0) };
    let allocation = Rc::new(Allocation { provenance, ..Allocation::new(owner, bytes, Life::Lasting, label) });
    allocation.shares_padding.set(true);
    check_unmapped(buffer, &allocation)?;
    let memory = if bytes == 0 {
        // A binding cannot be empty.
        GpuBuffer::new(gpu, 0, GpuBuffer::STORAGE, None)
    } else if allocation.allows(Usage::Storage) {
        // With that usage it can never be mapped again.
        let lapse = if is_watched { Lapse::Unlikely } else { Lapse::Possible };
        GpuBuffer::of_app(gpu, buffer, bytes, try_out(gpu, buffer, allocation.name())?.risky_if(true).lapsing(lapse))
    } else {
        GpuBuffer::of_app(gpu, buffer, bytes, Validity::known(Ok(())).lapsing(Lapse::Possible))
    };
    Backing::attach(&allocation, memory, None);
    Ok(allocation)
}

/// Checks that WebGPU can copy from or to the allocation now.
pub fn check_copyable(allocation: &Allocation, usage: Usage) -> Result {
    if allocation.provenance == Provenance::Runtime {
        return Ok(());
    }
    allocation.check_usage(usage)?;
    check_unmapped(&Backing::of(allocation)?.buffer().wgpu().as_webgpu().cloned().into(), allocation)
}
