//! The commands of one submit, as they are encoded.

use crate::{
    device::{
        compile::{BindGroup, Pipeline},
        gpu::Gpu,
    },
    plan::TABLE_ALIGN_WORDS,
};

/// The size of the ring, a buffer that holds the tables of a batch's eager dispatches.
pub const RING_WORDS: usize = 1 << 18;
/// A long run is submitted in pieces, so that the GPU starts early and the browser holds few commands.
const MOST_DISPATCHES: u32 = 8192;

/// A compute pass, with the ids of what is set in it.
struct ComputePass {
    pass: wgpu::ComputePass<'static>,
    pipeline: u64,
    group: u64,
    offset: u32,
    textures: u64,
}

/// Those of one dispatch.
pub enum Workgroups<'a> {
    Direct([u32; 3]),
    /// Three words of a buffer, from this byte on.
    Indirect(&'a wgpu::Buffer, u32),
}

#[derive(Default)]
pub struct Batch {
    pass: Option<ComputePass>,
    encoder: Option<wgpu::CommandEncoder>,
    dispatches: u32,
    ring: Vec<u32>,
    /// Where the last table starts in the ring.
    last_table: usize,
    has_queries: bool,
}

impl Batch {
    pub fn has_commands(&self) -> bool {
        self.encoder.is_some()
    }

    /// The journal's entries say nothing of whether queries are valid.
    pub fn has_queries(&self) -> bool {
        self.has_queries
    }

    pub fn note_queries(&mut self) {
        self.has_queries = true;
    }

    pub fn end_pass(&mut self) {
        self.pass = None;
    }

    /// For commands outside a pass.
    pub fn encoder(&mut self, gpu: &Gpu) -> &mut wgpu::CommandEncoder {
        self.end_pass();
        self.encoder.get_or_insert_with(|| gpu.device().create_command_encoder(&Default::default()))
    }

    pub fn begin_pass(&mut self, gpu: &Gpu, timestamp_writes: Option<wgpu::ComputePassTimestampWrites>) {
        let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        let pass = self.encoder(gpu).begin_compute_pass(&descriptor).forget_lifetime();
        self.pass = Some(ComputePass { pass, pipeline: 0, group: 0, offset: 0, textures: 0 });
    }

    pub fn is_full(&self, table_words: usize) -> bool {
        self.dispatches >= MOST_DISPATCHES || self.ring.len() + TABLE_ALIGN_WORDS + table_words > RING_WORDS
    }

    /// Gives the table's offset in the ring.
    pub fn stage_table(&mut self, words: &[u32]) -> u32 {
        if self.ring[self.last_table..] != *words {
            self.last_table = self.ring.len().next_multiple_of(TABLE_ALIGN_WORDS);
            self.ring.resize(self.last_table, 0);
            self.ring.extend_from_slice(words);
        }
        4 * self.last_table as u32
    }

    fn open_pass(&mut self, gpu: &Gpu) -> &mut ComputePass {
        if self.pass.is_none() {
            self.begin_pass(gpu, None);
        }
        self.pass.as_mut().expect("a pass has just begun")
    }

    /// For the next dispatch.
    pub fn set_textures(&mut self, gpu: &Gpu, group: &BindGroup) {
        let open = self.open_pass(gpu);
        if open.textures != group.id {
            open.pass.set_bind_group(1, &group.group, &[]);
            open.textures = group.id;
        }
    }

    pub fn dispatch(&mut self, gpu: &Gpu, pipeline: &Pipeline, group: &BindGroup, offset: u32, workgroups: Workgroups) {
        let open = self.open_pass(gpu);
        if open.pipeline != pipeline.id {
            open.pass.set_pipeline(&pipeline.compute);
            open.pipeline = pipeline.id;
        }
        if open.group != group.id || open.offset != offset {
            open.pass.set_bind_group(0, &group.group, &[offset]);
            open.group = group.id;
            open.offset = offset;
        }
        match workgroups {
            Workgroups::Direct([x, y, z]) => open.pass.dispatch_workgroups(x, y, z),
            Workgroups::Indirect(counts, offset) => open.pass.dispatch_workgroups_indirect(counts, offset.into()),
        }
        self.dispatches += 1;
    }

    /// The words that the ring must hold before the submit.
    pub fn take_ring(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.ring)
    }

    pub fn finish(&mut self) -> Option<wgpu::CommandBuffer> {
        self.end_pass();
        self.encoder.take().map(wgpu::CommandEncoder::finish)
    }
}
