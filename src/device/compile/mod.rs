//! Scripts to plans, and programs to pipelines.
//!
//! The [`Compiler`] remembers both. It never waits for the browser: a pipeline can be used at once, and its validity
//! says later whether it compiled. What has failed is not used again, so a second try compiles afresh.

mod bind_groups;
mod compiler;
mod pipelines;
mod plan_cache;
mod textures;

pub use bind_groups::{BindGroup, BindGroups};
pub use compiler::{Compiler, Draft};
pub use pipelines::Pipeline;
pub use plan_cache::{CompiledPlan, PlanKey, PlanUse};
pub use textures::{Origin, TextureGroup, TextureSource, names_of};
