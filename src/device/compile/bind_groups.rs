//! Makes bind groups, and remembers them.

use std::{cell::RefCell, rc::Rc};

use super::pipelines::Pipeline;
use crate::{
    device::{gpu::Gpu, memory::GpuBuffer},
    util::{Cache, unique_id},
};

const GROUPS_KEPT: usize = 2048;

pub struct BindGroup {
    pub id: u64,
    pub group: wgpu::BindGroup,
}

pub struct BindGroups {
    gpu: Rc<Gpu>,
    /// By layout, binding sizes and buffer ids.
    known: RefCell<Cache<Vec<u64>, Rc<BindGroup>>>,
}

impl BindGroups {
    pub fn new(gpu: Rc<Gpu>) -> Self {
        Self { gpu, known: Cache::new(GROUPS_KEPT).into() }
    }

    /// The first buffer is the table.
    pub fn get(&self, pipeline: &Pipeline, buffers: &[Rc<GpuBuffer>]) -> Rc<BindGroup> {
        let uniform_bytes = pipeline.uniform.map_or(0, |uniform| uniform.bytes);
        let sizes = [pipeline.layout.id, pipeline.rows.into(), uniform_bytes.into()];
        let key = sizes.into_iter().chain(buffers.iter().map(|buffer| buffer.id())).collect();
        let mut known = self.known.borrow_mut();
        known.get(&key).unwrap_or_else(|| known.insert(key, Rc::new(self.create(pipeline, buffers))))
    }

    fn create(&self, pipeline: &Pipeline, buffers: &[Rc<GpuBuffer>]) -> BindGroup {
        let mut entries = Vec::with_capacity(buffers.len());
        for (buffer, binding) in buffers.iter().zip(0..) {
            // A uniform's buffer may be larger than such a binding can be.
            let size = match pipeline.uniform {
                _ if binding == 0 => wgpu::BufferSize::new(16 * u64::from(pipeline.rows)),
                Some(uniform) if uniform.binding + 1 == binding => wgpu::BufferSize::new(uniform.bytes.into()),
                _ if buffer.is_the_apps() => wgpu::BufferSize::new(buffer.size()),
                _ => None,
            };
            let resource =
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: buffer.wgpu(), offset: 0, size });
            entries.push(wgpu::BindGroupEntry { binding, resource });
        }
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout.group, entries: &entries };
        let could_disturb_app = buffers.iter().any(|buffer| self.gpu.could_disturb_app(buffer.validity()));
        let group = self.gpu.quietly(could_disturb_app, || self.gpu.device().create_bind_group(&descriptor));
        BindGroup { id: unique_id(), group }
    }
}
