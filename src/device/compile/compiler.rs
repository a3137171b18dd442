//! Plans and compiles scripts, in two steps, so that a caller who can wait may compile side by side between them.

use std::{cell::RefCell, rc::Rc};

use js_sys::futures::JsFuture;
use wasm_bindgen::JsValue;

use super::{
    pipelines::{Found, Pipelines, create_module},
    plan_cache::{CompiledPlan, PlanCache, PlanKey, PlanUse},
};
use crate::{
    Error, Optimize, Result, codegen,
    device::gpu::Gpu,
    kernel::Definition,
    plan::{self, Plan, program::Program},
    task::Script,
    util::hash_of,
};

/// A script on its way to being compiled.
pub enum Draft {
    Known(Rc<CompiledPlan>),
    New { hash: u64, key: PlanKey, plan: Box<Plan>, programs: Vec<Found> },
}

pub struct Compiler {
    gpu: Rc<Gpu>,
    pipelines: Pipelines,
    plans: RefCell<PlanCache>,
}

impl Compiler {
    pub fn new(gpu: Rc<Gpu>) -> Self {
        Self { pipelines: Pipelines::new(gpu.clone()), plans: RefCell::default(), gpu }
    }

    pub fn plan(&self, key: PlanKey) -> Result<Draft> {
        let hash = hash_of(&key);
        if let Some(known) = self.plans.borrow_mut().get(hash, &key) {
            return Ok(Draft::Known(known));
        }
        let make_plan = match key.plan_use {
            PlanUse::Eager => plan::plan_eager,
            PlanUse::Checked | PlanUse::Executable => plan::plan,
        };
        let plan = Box::new(make_plan(&key.script, self.gpu.target(), key.optimize)?);
        let programs = plan.programs.iter().map(|program| self.pipelines.find(program)).collect();
        Ok(Draft::New { hash, key, plan, programs })
    }

    /// Compiles side by side, if there are several to compile. Hold the result until `compile` has been called.
    pub async fn precompile(&self, draft: &Draft) -> Vec<JsValue> {
        let Draft::New { plan, programs, .. } = draft else { return Vec::new() };
        if programs.iter().filter(|found| matches!(found, Found::Shader(_))).count() < 2 {
            return Vec::new();
        }
        let start = |(program, found): (&Rc<Program>, &Found)| match found {
            Found::Shader(shader) => self.pipelines.precompile(program, shader).ok(),
            Found::Pipeline(_) => None,
        };
        let started: Vec<JsFuture> = plan.programs.iter().zip(programs).filter_map(start).collect();
        let mut pipelines = Vec::new();
        for pipeline in started {
            pipelines.extend(pipeline.await);
        }
        pipelines
    }

    pub fn compile(&self, draft: Draft) -> Rc<CompiledPlan> {
        match draft {
            Draft::Known(known) => known,
            Draft::New { hash, key, plan, programs } => {
                let pipeline = |(program, found): (&Rc<Program>, Found)| match found {
                    Found::Pipeline(pipeline) => pipeline,
                    Found::Shader(shader) => self.pipelines.create(program, shader),
                };
                let pipelines = plan.programs.iter().zip(programs).map(pipeline).collect();
                let compiled = Rc::new(CompiledPlan::new(key, *plan, pipelines));
                self.plans.borrow_mut().insert(hash, &compiled);
                compiled
            }
        }
    }

    /// Compiles a source once with stand-in arguments, so that its errors show before it is used. Gives the browser's
    /// answer on each shader.
    pub fn try_out(&self, definition: &Definition) -> Result<Vec<impl Future<Output = Result> + use<>>> {
        let mut answers = Vec::new();
        if let Some(instance) = definition.sole_instance()? {
            let target = self.gpu.target();
            let within = |error: Error| error.within(format_args!("kernel '{}'", definition.name()));
            target.check_features(&instance).map_err(within)?;
            for program in plan::plan(&Script::trial(instance), target, Optimize::Off)?.programs {
                answers.push(create_module(&self.gpu, Rc::new(codegen::generate(&program, target))).1);
            }
        }
        Ok(answers)
    }
}
