//! Plans and compiles scripts, in two steps, so that a caller who can wait may compile side by side between them.

use std::{cell::RefCell, rc::Rc};

use js_sys::futures::JsFuture;
use wasm_bindgen::JsValue;

use super::{
    pipelines::{Found, Pipelines, create_module},
    plan_cache::{CompiledPlan, PlanCache, PlanKey, PlanUse},
};
use crate::{
    Error, Optimize, Result,
    codegen::{self, Shader},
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

impl Draft {
    pub fn plan(&self) -> &Plan {
        match self {
            Draft::Known(known) => &known.plan,
            Draft::New { plan, .. } => plan,
        }
    }

    fn new_shaders(&self) -> Vec<(&Program, &Shader)> {
        let Draft::New { plan, programs, .. } = self else { return Vec::new() };
        let mut new = Vec::new();
        for (program, found) in plan.programs.iter().zip(programs) {
            if let Found::Shader(shader) = found {
                new.push((&**program, &**shader));
            }
        }
        new
    }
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
        let target = self.gpu.target();
        let plan = Box::new(match (key.plan_use, &key.recipe) {
            (PlanUse::Eager, _) => plan::plan_eager(&key.script, target, key.optimize),
            (_, None) => plan::plan(&key.script, target, key.optimize),
            (_, Some(recipe)) => plan::plan_with_recipe(&key.script, target, recipe),
        }?);
        let programs = plan.programs.iter().map(|program| self.pipelines.find(program)).collect();
        Ok(Draft::New { hash, key, plan, programs })
    }

    /// Compiles side by side, if there are several to compile. Hold the result until `compile` has been called.
    pub async fn precompile(&self, drafts: &[&Draft]) -> Vec<JsValue> {
        let new: Vec<(&Program, &Shader)> = drafts.iter().flat_map(|draft| draft.new_shaders()).collect();
        if new.len() < 2 {
            return Vec::new();
        }
        let start = |(program, shader)| self.pipelines.precompile(program, shader).ok();
        let started: Vec<JsFuture> = new.into_iter().filter_map(start).collect();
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
