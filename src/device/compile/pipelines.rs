//! Compiles programs, and remembers their pipelines.

use std::{cell::RefCell, rc::Rc};

use js_sys::futures::JsFuture;
use wasm_bindgen::JsValue;
use wgpu::{BufferBindingType, ErrorFilter};

use crate::{
    Result,
    codegen::{self, Shader},
    device::{errors::Validity, gpu::Gpu},
    plan::program::{Program, UniformBinding},
    task::TextureBinding,
    util::{Cache, unique_id},
};

const LAYOUTS_KEPT: usize = 256;
const PIPELINES_KEPT: usize = 512;

pub struct Layout {
    pub id: u64,
    pub group: wgpu::BindGroupLayout,
    pipeline: wgpu::PipelineLayout,
}

pub struct Pipeline {
    pub id: u64,
    pub compute: wgpu::ComputePipeline,
    pub layout: Rc<Layout>,
    /// That of the second bind group, which has the textures. It is undefined if there are none.
    pub texture_layout: JsValue,
    pub textures: Vec<TextureBinding>,
    /// Of its table, at four words each.
    pub rows: u32,
    pub uniform: Option<UniformBinding>,
    pub shader: Rc<Shader>,
    pub validity: Validity,
}

/// What there is of a program.
pub enum Found {
    Pipeline(Rc<Pipeline>),
    /// It has yet to be compiled.
    Shader(Rc<Shader>),
}

/// The table comes first.
fn binding_types(program: &Program, shader: &Shader) -> Vec<BufferBindingType> {
    let type_of = |(writes, position): (&bool, u32)| match program.uniform {
        Some(uniform) if uniform.binding == position => BufferBindingType::Uniform,
        _ => BufferBindingType::Storage { read_only: !writes },
    };
    [BufferBindingType::Uniform].into_iter().chain(shader.writable.iter().zip(0..).map(type_of)).collect()
}

/// The module and, later, the browser's error for it at the user's line.
pub fn create_module(gpu: &Gpu, shader: Rc<Shader>) -> (wgpu::ShaderModule, impl Future<Output = Result> + use<>) {
    let source = wgpu::ShaderSource::Wgsl(shader.text[..].into());
    let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
    let (module, caught) =
        gpu.scopes().capture(ErrorFilter::Validation, || gpu.device().create_shader_module(descriptor));
    let asked = module.clone();
    let outcome = async move {
        let Err(error) = caught.await else { return Ok(()) };
        let messages = asked.get_compilation_info().await.messages;
        Err(match messages.iter().find(|message| message.message_type == wgpu::CompilationMessageType::Error) {
            Some(found) => shader.error(found.location.map(|location| location.offset as usize), &found.message),
            None => shader.error(None, error.message()),
        })
    };
    (module, outcome)
}

pub struct Pipelines {
    gpu: Rc<Gpu>,
    layouts: RefCell<Cache<Vec<BufferBindingType>, Rc<Layout>>>,
    pipelines: RefCell<Cache<Rc<Program>, Rc<Pipeline>>>,
}

impl Pipelines {
    pub fn new(gpu: Rc<Gpu>) -> Self {
        Self { gpu, layouts: Cache::new(LAYOUTS_KEPT).into(), pipelines: Cache::new(PIPELINES_KEPT).into() }
    }

    pub fn find(&self, program: &Rc<Program>) -> Found {
        match self.pipelines.borrow_mut().get(program) {
            Some(pipeline) if !pipeline.validity.is_invalid() => Found::Pipeline(pipeline),
            _ => Found::Shader(Rc::new(codegen::generate(program, self.gpu.target()))),
        }
    }

    fn layout(&self, types: Vec<BufferBindingType>) -> Rc<Layout> {
        let mut layouts = self.layouts.borrow_mut();
        if let Some(layout) = layouts.get(&types) {
            return layout;
        }
        let entry = |(ty, binding)| {
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        };
        let entries: Vec<_> = types.iter().copied().zip(0..).map(entry).collect();
        let device = self.gpu.device();
        let group =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let descriptor = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&group)], ..Default::default() };
        let pipeline = device.create_pipeline_layout(&descriptor);
        layouts.insert(types, Rc::new(Layout { id: unique_id(), group, pipeline }))
    }

    /// The layout of a pipeline with textures, and that of their bind group. Either may be invalid, and so is not kept.
    fn layout_with_textures(&self, buffers: &Layout, program: &Program) -> Result<(wgpu::PipelineLayout, JsValue)> {
        let textures = self.gpu.raw().texture_layout(&program.textures)?;
        let bind_group_layouts = &[Some(&buffers.group), Some(&self.gpu.stand_in().layout(&textures))];
        let descriptor = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
        Ok((self.gpu.device().create_pipeline_layout(&descriptor), textures))
    }

    pub fn create(&self, program: &Rc<Program>, shader: Rc<Shader>) -> Rc<Pipeline> {
        let layout = self.layout(binding_types(program, &shader));
        let (module, module_outcome) = create_module(&self.gpu, shader.clone());
        let mut texture_layout = Ok(JsValue::UNDEFINED);
        let create = || {
            let mut pipeline_layout = layout.pipeline.clone();
            if !program.textures.is_empty() {
                texture_layout = self.layout_with_textures(&layout, program).map(|(of_pipeline, of_textures)| {
                    pipeline_layout = of_pipeline;
                    of_textures
                });
            }
            self.gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        };
        let scopes = self.gpu.scopes();
        let ((compute, validated), built) =
            scopes.capture(ErrorFilter::Internal, || scopes.capture(ErrorFilter::Validation, create));
        let laid_out = texture_layout.clone().map(drop);
        let source = shader.clone();
        let validity = Validity::of(Box::pin(async move {
            module_outcome.await?;
            laid_out.and(validated.await).and(built.await).map_err(|error| source.error(None, error.message()))
        }));
        let pipeline = Pipeline {
            id: unique_id(),
            compute,
            layout,
            texture_layout: texture_layout.unwrap_or_default(),
            textures: program.textures.clone(),
            rows: program.rows,
            uniform: program.uniform,
            shader,
            validity: validity.risky_if(true),
        };
        self.pipelines.borrow_mut().insert(program.clone(), Rc::new(pipeline))
    }

    /// Starts to compile on the browser's threads. `create` reports the errors.
    pub fn precompile(&self, program: &Program, shader: &Shader) -> Result<JsFuture> {
        let start = || self.gpu.raw().precompile(&shader.text, &binding_types(program, shader), &program.textures);
        self.gpu.scopes().capture(ErrorFilter::Validation, start).0
    }
}
