//! The items that move bytes between the host and the GPU, whatever their offset, length and gaps.
//!
//! WebGPU moves only runs of whole words. Anything else is packed into pooled memory, or unpacked from it, by a `copy`.

use js_sys::Uint8Array;

use super::{binder::Binder, item::Item, readback::Take, run::Run, table::filled_table};
use crate::{
    Buffer, Optimize, Result,
    device::{
        memory::{Purpose, check_copyable},
        signal::Signal,
    },
    graph::{self, Snapshotter},
    layout::View,
    resource::Usage,
};

/// Room for the buffer's elements with no gaps. The next transfer uses the same.
fn packed_like(binder: &Binder, buffer: &Buffer) -> Result<Buffer> {
    let room =
        binder.memory().pooled_bytes(&buffer.allocation.owner, Purpose::Packing, buffer.len() * buffer.stride())?;
    Ok(room.with_view(View::dense(0, buffer.ty().clone(), 0, buffer.shape())))
}

fn copy_item(binder: &Binder, from: &Buffer, to: &Buffer) -> Result<Item> {
    let entry = Snapshotter::default().command(&graph::copy(from, to)?)?;
    let bound = binder.bind_eager(&from.allocation.owner, &entry, Optimize::Off)?;
    let words = filled_table(bound.plan(), &bound.bindings().values);
    Ok(Item::Run(Run::eager(bound, words)))
}

/// The bytes are in the host's layout.
pub fn write_items(binder: &Binder, buffer: &Buffer, bytes: &Uint8Array) -> Result<Vec<Item>> {
    let bytes = buffer.host_to_gpu(bytes)?;
    if buffer.is_empty() {
        return Ok(Vec::new());
    }
    if buffer.is_in_words() {
        check_copyable(&buffer.allocation, Usage::CopyTarget)?;
        return Ok(vec![Item::Write { buffer: buffer.clone(), bytes }]);
    }
    let packed = packed_like(binder, buffer)?;
    Ok(vec![Item::Write { buffer: packed.clone(), bytes }, copy_item(binder, &packed, buffer)?])
}

pub fn read_items(binder: &Binder, buffer: &Buffer, take: Take, result: Signal<Uint8Array>) -> Result<Vec<Item>> {
    if buffer.view.is_dense() {
        check_copyable(&buffer.allocation, Usage::CopySource)?;
        return Ok(vec![Item::Read { buffer: buffer.clone(), take, result }]);
    }
    let packed = packed_like(binder, buffer)?;
    Ok(vec![copy_item(binder, buffer, &packed)?, Item::Read { buffer: packed, take, result }])
}
