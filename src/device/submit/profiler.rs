//! Times each dispatch of one run: by the GPU's timestamps if it has them, and else by the host's clock.

use std::{cell::RefCell, rc::Rc};

use js_sys::Uint8Array;
use wgpu::BufferUsages;

use super::{batch::Batch, batcher::Batcher, readback::to_host};
use crate::{
    Buffer, Result, Scalar,
    device::{
        gpu::Gpu,
        interop::now,
        memory::{Backing, GpuBuffer, Memory, to_vec},
        signal::{LocalFuture, Signal},
    },
    resource::Owner,
};

/// WebGPU's limit.
const QUERIES_PER_SET: usize = 4096;

/// Of one dispatch.
#[derive(Clone, Copy, Default)]
pub struct Measurement {
    /// How often it was encoded. Only the first time is measured.
    pub count: u32,
    pub host_milliseconds: f64,
}

pub struct Profiler {
    /// Empty where the device has no timestamps.
    queries: Vec<wgpu::QuerySet>,
    resolved: Rc<GpuBuffer>,
    readable: Buffer,
    stamps: Signal<Uint8Array>,
    measurements: RefCell<Vec<Measurement>>,
}

impl Drop for Profiler {
    fn drop(&mut self) {
        self.queries.iter().for_each(wgpu::QuerySet::destroy);
    }
}

impl Profiler {
    pub fn new(gpu: &Gpu, memory: &Memory, owner: &Owner, dispatches: usize) -> Result<Self> {
        let count = 2 * dispatches;
        let has_timestamps = gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let sets = if has_timestamps { count.div_ceil(QUERIES_PER_SET) } else { 0 };
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: count.min(QUERIES_PER_SET) as u32,
        };
        let create_set =
            |_| gpu.scopes().allocating(8 * descriptor.count, || gpu.device().create_query_set(&descriptor)).0;
        Ok(Self {
            queries: (0..sets).map(create_set).collect(),
            resolved: GpuBuffer::new(gpu, 8 * count as u32, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC, None),
            readable: memory.allocate_internal(owner, Scalar::U64, count as u32)?,
            stamps: Signal::default(),
            measurements: RefCell::new(vec![Measurement::default(); dispatches]),
        })
    }

    pub fn has_timestamps(&self) -> bool {
        !self.queries.is_empty()
    }

    pub fn measurement(&self, dispatch: usize) -> Measurement {
        self.measurements.borrow()[dispatch]
    }

    /// In nanoseconds: the start and the end of each dispatch.
    pub async fn timestamps(&self) -> Result<Vec<u64>> {
        Ok(to_vec(&self.stamps.clone().wait().await?))
    }

    /// Of the dispatch's first pass. `stamps` are those of `timestamps`.
    pub fn milliseconds(&self, stamps: &[u64], dispatch: usize) -> f64 {
        if self.has_timestamps() {
            stamps[2 * dispatch + 1].saturating_sub(stamps[2 * dispatch]) as f64 / 1e6
        } else {
            self.measurement(dispatch).host_milliseconds
        }
    }

    /// For a dispatch that is about to be encoded. Says whether it is timed, and so needs its compute pass to itself.
    pub(super) fn begin(&self, gpu: &Gpu, batch: &mut Batch, dispatch: usize) -> bool {
        let count = &mut self.measurements.borrow_mut()[dispatch].count;
        *count += 1;
        batch.note_queries();
        if *count > 1 {
            return false;
        }
        if let Some(query_set) = self.queries.get(2 * dispatch / QUERIES_PER_SET) {
            let first = (2 * dispatch % QUERIES_PER_SET) as u32;
            let writes = wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            };
            batch.begin_pass(gpu, Some(writes));
        }
        true
    }

    /// Submits the batch, and takes the time until it is done for the dispatch's.
    pub(super) fn time_on_host(self: Rc<Self>, batcher: &Batcher, dispatch: usize) -> LocalFuture<()> {
        let start = now();
        batcher.submit();
        let idle = batcher.gpu().idle();
        Box::pin(async move {
            let _ = idle.wait().await;
            self.measurements.borrow_mut()[dispatch].host_milliseconds = now() - start;
        })
    }

    /// For the end of the run.
    pub(super) fn read_timestamps(&self, batcher: &Rc<Batcher>, ticket: u64) {
        if let Some(readable) = Backing::find(&self.readable.allocation).filter(|_| self.has_timestamps()) {
            let count = self.readable.len() as usize;
            let mut batch = batcher.batch();
            batch.note_queries();
            let encoder = batch.encoder(batcher.gpu());
            for (set, first) in self.queries.iter().zip((0..).step_by(QUERIES_PER_SET)) {
                let queries = 0..(count - first).min(QUERIES_PER_SET) as u32;
                encoder.resolve_query_set(set, queries, self.resolved.wgpu(), 8 * first as u64);
            }
            encoder.copy_buffer_to_buffer(self.resolved.wgpu(), 0, readable.buffer().wgpu(), 0, 8 * count as u64);
        }
        batcher.read(self.readable.clone(), to_host(), self.stamps.clone(), ticket);
        // If nobody waits for the profile, the queries go with the run.
        batcher.submit();
    }
}
