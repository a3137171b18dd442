//! The runtime's own calls.

use js_sys::{Array, Promise};
use wasm_bindgen::prelude::*;

use super::{
    convert::promise,
    handles::{Handle, get, register},
    tags::Tag,
    wire::Wire,
};
use crate::{Event, Graph, PowerPreference, Result, Runtime, device::interop::js::object};

/// In numbers. The time that remembering a longer command saves is small beside its dispatches.
const LONGEST_REMEMBERED: usize = 4096;

/// `device` is undefined unless it is the app's.
#[wasm_bindgen]
pub fn start(device: JsValue, low_power: bool, features: Vec<String>) -> Promise {
    promise(Box::pin(async move {
        let preference = if low_power { PowerPreference::LowPower } else { PowerPreference::HighPerformance };
        let features: Vec<&str> = features.iter().map(String::as_str).collect();
        console_error_panic_hook::set_once();
        let runtime = match device.is_undefined() {
            true => Runtime::with_features(preference, &features).await?,
            false => Runtime::on_webgpu_device(&device).await?,
        };
        let info = runtime.info();
        let limits = runtime.limits();
        let lost = runtime.lost();
        let info = object(&[
            ("vendor", (&info.vendor).into()),
            ("architecture", (&info.architecture).into()),
            ("description", (&info.description).into()),
            ("software", info.software.into()),
            ("subgroups", info.subgroups.into()),
            ("f16", info.f16.into()),
        ]);
        let limits = object(&[
            ("bufferBytes", limits.buffer_bytes.into()),
            ("buffersPerKernel", limits.buffers_per_kernel.into()),
            ("groupSize", limits.group_size.into()),
            ("localMemoryBytes", limits.local_memory_bytes.into()),
        ]);
        Ok(object(&[
            ("info", info),
            ("limits", limits),
            ("device", runtime.device().as_webgpu().cloned().into()),
            ("lost", promise(Box::pin(async { Ok(lost.await.into()) })).into()),
            ("handle", register(runtime).into()),
        ]))
    }))
}

#[wasm_bindgen]
pub fn memory_used(runtime: Handle) -> Result<f64> {
    Ok(get::<Runtime>(runtime)?.memory_used() as f64)
}

#[wasm_bindgen]
pub fn param(runtime: Handle, initial: &[f64]) -> Result<Handle> {
    let runtime = get::<Runtime>(runtime)?;
    runtime.check()?;
    let param = runtime.param(Wire::plain(initial).setting()?);
    param.check(&param.0.initial)?;
    Ok(register(param))
}

/// Runs a command that has no attachments, as a repeat of an earlier one if it can, and gives the submission's number.
fn submit_plain(runtime: &Runtime, command: &[f64]) -> Result<u64> {
    let is_executable = command.first() == Some(&f64::from(Tag::Executable as u32));
    if is_executable || command.len() > LONGEST_REMEMBERED {
        return Ok(runtime.submit(Wire::plain(command).command()?)?.ticket);
    }
    let (numbers, literals) = Wire::plain(command).split_off_literals();
    if let Some(ticket) = runtime.submit_again(&numbers, &literals) {
        return Ok(ticket);
    }
    let (command, spelling) = Wire::plain(command).spelled_command(numbers)?;
    runtime.submit_spelled(command, spelling)
}

/// `after` has a runtime, a graph (or zero) and a node's index for each event. The result is the submission's number
/// or, if the command was recorded, the node's index with its bits flipped.
#[wasm_bindgen]
pub fn submit(handle: Handle, command: &[f64], attachments: Option<Array>, after: Option<Vec<f64>>) -> Result<f64> {
    let runtime = get::<Runtime>(handle)?;
    runtime.check()?;
    if attachments.is_none() && after.is_none() && !runtime.is_recording() {
        return Ok(submit_plain(&runtime, command)? as f64);
    }
    let mut events = Vec::new();
    for event in after.unwrap_or_default().chunks_exact(3) {
        let node = get::<Graph>(event[1]).ok().map(|graph| graph.node(event[2] as u32));
        events.push(Event { runtime: Runtime::clone(&*get(event[0])?), ticket: 0, node });
    }
    let event = runtime.submit_after(Wire::new(command, attachments.as_ref()).command()?, &events)?;
    Ok(event.node.map_or(event.ticket as f64, |node| -1.0 - f64::from(node.index)))
}

#[wasm_bindgen]
pub fn check_usable(runtime: Handle) -> Result {
    get::<Runtime>(runtime)?.check()
}

#[wasm_bindgen]
pub fn flush(runtime: Handle) -> Result {
    get::<Runtime>(runtime)?.flush()
}

/// Throws if the caller may not wait for the submission.
#[wasm_bindgen]
pub fn check_may_wait(runtime: Handle, ticket: f64) -> Result {
    get::<Runtime>(runtime)?.check_may_wait(Some(ticket as u64))
}

/// Waits for one submission, or with none for all.
#[wasm_bindgen]
pub fn wait(runtime: Handle, ticket: Option<f64>) -> Result<Promise> {
    let runtime = get::<Runtime>(runtime)?;
    ticket.map_or_else(|| runtime.check(), |_| Ok(()))?;
    let done = runtime.wait_for(ticket.map(|ticket| ticket as u64))?;
    Ok(promise(Box::pin(async { done.await.map(|()| JsValue::UNDEFINED) })))
}
