//! Compiles programs, and remembers the pipelines and bind groups.

use std::{cell::RefCell, rc::Rc};

use js_sys::futures::JsFuture;
use wasm_bindgen::{JsCast, JsValue};
use wgpu::{BufferBindingType, ErrorFilter};

use super::{Engine, Runtime, memory::Memory, raw, signal::Signal};
use crate::{
    Result,
    codegen::{self, Shader},
    plan::{
        Plan,
        program::{Program, UniformBinding},
    },
    util::{Cache, commas, unique_id},
};

pub struct Layout {
    id: u64,
    group: wgpu::BindGroupLayout,
    pipeline: wgpu::PipelineLayout,
}

pub struct Pipeline {
    pub id: u64,
    pub compute: wgpu::ComputePipeline,
    layout: Rc<Layout>,
    pub rows: u32,
    uniform: Option<UniformBinding>,
    pub shader: Rc<Shader>,
    pub compiled: Signal,
}

pub struct Group {
    pub id: u64,
    pub bindings: wgpu::BindGroup,
}

pub struct Caches {
    layouts: RefCell<Cache<Vec<BufferBindingType>, Rc<Layout>>>,
    pipelines: RefCell<Cache<Rc<Program>, Rc<Pipeline>>>,
    groups: RefCell<Cache<Vec<u64>, Rc<Group>>>,
    /// For canvases. It is `undefined` until one needs it.
    pub pixel_pipeline: RefCell<JsValue>,
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            layouts: Cache::new(256).into(),
            pipelines: Cache::new(512).into(),
            groups: Cache::new(2048).into(),
            pixel_pipeline: JsValue::UNDEFINED.into(),
        }
    }
}

/// The table comes first.
fn binding_types(program: &Program, shader: &Shader) -> Vec<BufferBindingType> {
    let type_of = |(writes, position): (&bool, u32)| match program.uniform {
        Some(uniform) if uniform.binding == position => BufferBindingType::Uniform,
        _ => BufferBindingType::Storage { read_only: !writes },
    };
    [BufferBindingType::Uniform].into_iter().chain(shader.writable.iter().zip(0..).map(type_of)).collect()
}

impl Engine {
    fn layout(&self, types: Vec<BufferBindingType>) -> Rc<Layout> {
        let mut layouts = self.caches.layouts.borrow_mut();
        layouts.get(&types).unwrap_or_else(|| {
            let entry = |(ty, binding)| {
                let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size: None };
                wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
            };
            let entries: Vec<_> = types.iter().copied().zip(0..).map(entry).collect();
            let group = self
                .device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
            let pipeline = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&group)],
                ..Default::default()
            });
            layouts.insert(types, Rc::new(Layout { id: unique_id(), group, pipeline }))
        })
    }

    /// The module, and the browser's verdict on it at the user's line.
    pub(super) fn module(&self, shader: Rc<Shader>) -> (wgpu::ShaderModule, impl Future<Output = Result> + use<>) {
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(shader.text[..].into()) };
        let (module, verdict) =
            self.scopes.judging(ErrorFilter::Validation, || self.device.create_shader_module(descriptor));
        let asked = module.clone();
        let verdict = async move {
            let Err(error) = verdict.await else { return Ok(()) };
            let messages = asked.get_compilation_info().await.messages;
            Err(match messages.iter().find(|message| message.message_type == wgpu::CompilationMessageType::Error) {
                Some(found) => shader.error(found.location.map(|location| location.offset as usize), &found.message),
                None => shader.error(None, error.message()),
            })
        };
        (module, verdict)
    }

    pub(super) fn pipeline(&self, program: &Rc<Program>, shader: Rc<Shader>) -> Rc<Pipeline> {
        let layout = self.layout(binding_types(program, &shader));
        let (module, verdict) = self.module(shader.clone());
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout.pipeline),
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        };
        let create =
            || self.scopes.judging(ErrorFilter::Validation, || self.device.create_compute_pipeline(&descriptor));
        let (((compute, valid), built), source) = (self.scopes.judging(ErrorFilter::Internal, create), shader.clone());
        let compiled = Signal::of(Box::pin(async move {
            verdict.await?;
            valid.await.and(built.await).map_err(|error| source.error(None, error.message()))
        }));
        let pipeline = Rc::new(Pipeline {
            id: unique_id(),
            compute,
            layout,
            rows: program.rows,
            uniform: program.uniform,
            shader,
            compiled,
        });
        self.caches.pipelines.borrow_mut().insert(program.clone(), pipeline)
    }

    /// wgpu compiles only in turn. This compiles the same pipeline on the browser's threads, and wgpu's call then
    /// finds it in the browser's cache for as long as the result is held.
    pub(super) fn warm(&self, program: &Program, shader: &Shader) -> Result<JsFuture> {
        let create = |method, descriptor| raw::gpu_call(&self.raw_device, method, &[descriptor]);
        let types = binding_types(program, shader);
        let entry = &mut |k: usize| {
            let ty = match types[k] {
                BufferBindingType::Uniform => "uniform",
                BufferBindingType::Storage { read_only: false } => "storage",
                BufferBindingType::Storage { read_only: true } => "read-only-storage",
            };
            format!(r#"{{"binding":{k},"visibility":4,"buffer":{{"type":"{ty}","hasDynamicOffset":{}}}}}"#, k == 0)
        };
        let entries =
            js_sys::JSON::parse(&format!(r#"{{"entries":[{}]}}"#, commas(types.len(), entry))).unwrap_or_default();
        let groups = js_sys::Array::of1(&create("createBindGroupLayout", entries)?);
        let layout = create("createPipelineLayout", raw::object(&[("bindGroupLayouts", groups.into())]))?;
        let code = raw::object(&[("code", shader.text[..].into())]);
        let module = self.scopes.judging(ErrorFilter::Validation, || create("createShaderModule", code)).0?;
        let descriptor = raw::object(&[("layout", layout), ("compute", raw::object(&[("module", module)]))]);
        Ok(create("createComputePipelineAsync", descriptor)?.unchecked_into::<js_sys::Promise>().into())
    }

    pub(super) fn group(&self, pipeline: &Pipeline, table: &Memory, buffers: &[&Memory]) -> Rc<Group> {
        let uniform_bytes = pipeline.uniform.map_or(0, |uniform| uniform.bytes);
        let key = [pipeline.layout.id, pipeline.rows.into(), uniform_bytes.into(), table.id]
            .into_iter()
            .chain(buffers.iter().map(|memory| memory.id))
            .collect();
        let mut groups = self.caches.groups.borrow_mut();
        groups.get(&key).unwrap_or_else(|| {
            let mut entries = Vec::with_capacity(buffers.len() + 1);
            for (memory, binding) in [table].iter().chain(buffers).zip(0..) {
                // A uniform's buffer may be larger than such a binding can be.
                let size = match pipeline.uniform {
                    _ if binding == 0 => wgpu::BufferSize::new(16 * u64::from(pipeline.rows)),
                    Some(uniform) if uniform.binding + 1 == binding => wgpu::BufferSize::new(uniform.bytes.into()),
                    _ => None,
                };
                let resource =
                    wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &memory.buffer, offset: 0, size });
                entries.push(wgpu::BindGroupEntry { binding, resource });
            }
            let descriptor =
                wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout.group, entries: &entries };
            groups.insert(key, Rc::new(Group { id: unique_id(), bindings: self.device.create_bind_group(&descriptor) }))
        })
    }
}

/// A program's pipeline, or else its code.
pub type Found = std::result::Result<Rc<Pipeline>, Rc<Shader>>;

impl Runtime {
    pub(super) fn look_up(&self, plan: &Plan) -> Vec<Found> {
        let mut known = self.engine().caches.pipelines.borrow_mut();
        let find = |program: &Rc<Program>| {
            known
                .get(program)
                .filter(|pipeline| !pipeline.compiled.has_failed())
                .ok_or_else(|| Rc::new(codegen::generate(program, &self.0.target)))
        };
        plan.programs.iter().map(find).collect()
    }
}
