//! Compiles programs, and remembers the pipelines and bind groups.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use js_sys::futures::JsFuture;
use wasm_bindgen::{JsCast, JsValue};
use wgpu::{BufferBindingType, ErrorFilter};

use super::{Engine, Runtime, memory::Memory, raw, signal::Signal};
use crate::{
    Optimize, Result,
    codegen::{self, Shader},
    plan::{self, Plan, program::Program},
    task::Script,
    util::{Cache, commas, unique_id},
};

/// The plans of longer scripts are large, so only a few of those are kept.
const SHORT_SCRIPT_STEPS: usize = 64;
/// A longer graph's plan goes with its executable.
const KEPT_GRAPH_STEPS: usize = 2048;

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
    pub shader: Rc<Shader>,
    pub compiled: Signal,
}

pub struct Group {
    pub id: u64,
    pub bindings: wgpu::BindGroup,
}

/// A script with its plan, and a pipeline for each of that plan's programs.
pub struct Compiled {
    pub script: Rc<Script>,
    /// For each allocation.
    pub written: Vec<bool>,
    pub plan: Plan,
    pub pipelines: Vec<Rc<Pipeline>>,
    /// The browser has accepted a whole run of it.
    pub is_proven: Cell<bool>,
}

impl Compiled {
    pub fn has_failed(&self) -> bool {
        self.pipelines.iter().any(|pipeline| pipeline.compiled.has_failed())
    }
}

type PlanKey = (Rc<Script>, Optimize);

pub struct Caches {
    layouts: RefCell<Cache<Vec<u64>, Rc<Layout>>>,
    pipelines: RefCell<Cache<Rc<Program>, Rc<Pipeline>>>,
    groups: RefCell<Cache<Vec<u64>, Rc<Group>>>,
    /// For short eager scripts, short graphs, and long ones of either kind. A plan keeps its pipelines alive.
    plans: [RefCell<Cache<PlanKey, Rc<Compiled>>>; 3],
    /// For canvases. It is `undefined` until one needs it.
    pub pixel_pipeline: RefCell<JsValue>,
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            layouts: Cache::new(256).into(),
            pipelines: Cache::new(512).into(),
            groups: Cache::new(2048).into(),
            plans: [Cache::new(1024).into(), Cache::new(16).into(), Cache::new(4).into()],
            pixel_pipeline: JsValue::UNDEFINED.into(),
        }
    }
}

impl Engine {
    fn layout(&self, writable: &[bool]) -> Rc<Layout> {
        let (mut layouts, key) =
            (self.caches.layouts.borrow_mut(), writable.iter().map(|writes| u64::from(*writes)).collect());
        layouts.get(&key).unwrap_or_else(|| {
            let entry = |(ty, binding)| {
                let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size: None };
                wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
            };
            let storage = writable.iter().map(|writes| BufferBindingType::Storage { read_only: !writes });
            let entries: Vec<_> = [BufferBindingType::Uniform].into_iter().chain(storage).zip(0..).map(entry).collect();
            let group = self
                .device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
            let pipeline = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&group)],
                ..Default::default()
            });
            layouts.insert(key, Rc::new(Layout { id: unique_id(), group, pipeline }))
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

    fn pipeline(&self, program: &Rc<Program>, shader: Rc<Shader>) -> Rc<Pipeline> {
        let (layout, (module, verdict)) = (self.layout(&shader.writable), self.module(shader.clone()));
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
        let pipeline = Rc::new(Pipeline { id: unique_id(), compute, layout, rows: program.rows, shader, compiled });
        self.caches.pipelines.borrow_mut().insert(program.clone(), pipeline)
    }

    /// wgpu compiles only in turn. This compiles the same pipeline on the browser's threads, and wgpu's call then
    /// finds it in the browser's cache for as long as the result is held.
    fn warm(&self, shader: &Shader) -> Result<JsFuture> {
        let create = |method, descriptor| raw::gpu_call(&self.raw_device, method, &[descriptor]);
        let entry = &mut |k: usize| {
            let ty = match k.checked_sub(1).map(|k| shader.writable[k]) {
                None => r#"uniform","hasDynamicOffset":"true"#,
                Some(true) => "storage",
                Some(false) => "read-only-storage",
            };
            format!(r#"{{"binding":{k},"visibility":4,"buffer":{{"type":"{ty}"}}}}"#)
        };
        let entries = js_sys::JSON::parse(&format!(r#"{{"entries":[{}]}}"#, commas(shader.writable.len() + 1, entry)))
            .unwrap_or_default();
        let groups = js_sys::Array::of1(&create("createBindGroupLayout", entries)?);
        let layout = create("createPipelineLayout", raw::object(&[("bindGroupLayouts", groups.into())]))?;
        let code = raw::object(&[("code", shader.text[..].into())]);
        let module = self.scopes.judging(ErrorFilter::Validation, || create("createShaderModule", code)).0?;
        let descriptor = raw::object(&[("layout", layout), ("compute", raw::object(&[("module", module)]))]);
        Ok(create("createComputePipelineAsync", descriptor)?.unchecked_into::<js_sys::Promise>().into())
    }

    pub(super) fn group(&self, pipeline: &Pipeline, table: &Memory, buffers: &[&Memory]) -> Rc<Group> {
        let key = [pipeline.layout.id, pipeline.rows.into(), table.id]
            .into_iter()
            .chain(buffers.iter().map(|memory| memory.id))
            .collect();
        let mut groups = self.caches.groups.borrow_mut();
        groups.get(&key).unwrap_or_else(|| {
            let mut entries = Vec::with_capacity(buffers.len() + 1);
            for (memory, binding) in [table].iter().chain(buffers).zip(0..) {
                let size = wgpu::BufferSize::new(if binding == 0 { 16 * u64::from(pipeline.rows) } else { 0 });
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

/// A script on its way to being compiled.
pub enum Planned {
    Known(Rc<Compiled>),
    /// With the cache that is to keep it, if any.
    New(PlanKey, Option<usize>, Plan, Vec<Found>),
}

impl Runtime {
    pub(super) fn plan(&self, script: Script, optimize: Optimize, is_eager: bool) -> Result<Planned> {
        let cache = match script.steps.len() {
            ..=SHORT_SCRIPT_STEPS => Some(usize::from(!is_eager)),
            steps => (is_eager || steps <= KEPT_GRAPH_STEPS).then_some(2),
        };
        let key = (Rc::new(script), optimize);
        let known = cache.and_then(|cache| self.engine().caches.plans[cache].borrow_mut().get(&key));
        if let Some(known) = known.filter(|known| !known.has_failed()) {
            return Ok(Planned::Known(known));
        }
        let (plan, mut known) =
            (plan::plan(&key.0, &self.0.target, optimize)?, self.engine().caches.pipelines.borrow_mut());
        let find = |program: &Rc<Program>| {
            known
                .get(program)
                .filter(|pipeline| !pipeline.compiled.has_failed())
                .ok_or_else(|| Rc::new(codegen::generate(program, &self.0.target)))
        };
        let found = plan.programs.iter().map(find).collect();
        Ok(Planned::New(key, cache, plan, found))
    }

    /// Compiles side by side, if there are several to compile. Hold the result until `compile` has been called.
    pub(super) async fn warm(&self, planned: &Planned) -> Vec<JsValue> {
        let Planned::New(.., found) = planned else { return Vec::new() };
        let missing: Vec<&Rc<Shader>> = found.iter().filter_map(|found| found.as_ref().err()).collect();
        let started: Vec<JsFuture> =
            missing.iter().filter(|_| missing.len() > 1).flat_map(|shader| self.engine().warm(shader)).collect();
        let mut pipelines = Vec::new();
        for pipeline in started {
            pipelines.extend(pipeline.await);
        }
        pipelines
    }

    pub(super) fn compile(&self, planned: Planned) -> Rc<Compiled> {
        let ((script, optimize), cache, plan, found) = match planned {
            Planned::Known(known) => return known,
            Planned::New(key, cache, plan, found) => (key, cache, plan, found),
        };
        let pipeline = |(found, program): (Found, &Rc<Program>)| {
            found.unwrap_or_else(|shader| self.engine().pipeline(program, shader))
        };
        let (pipelines, written) = (found.into_iter().zip(&plan.programs).map(pipeline).collect(), script.written());
        let compiled = Rc::new(Compiled { script: script.clone(), written, plan, pipelines, is_proven: false.into() });
        if let Some(cache) = cache {
            self.engine().caches.plans[cache].borrow_mut().insert((script, optimize), compiled.clone());
        }
        compiled
    }
}
