//! One program to WGSL.
//!
//! Everything is written as small functions that are shared by their text, and left to the driver to inline. From the
//! outside in, those are the entry point, each part, each phase, each stage, its kernel, and the kernel's accessors.
//! Buffers are bound as arrays of words, one binding for each allocation, and `memory/` writes every access to them.

mod accessor;
mod algebra;
mod area;
mod block;
mod counted;
mod entry;
mod geometry;
mod kernel;
mod memory;
mod module;
mod neighbour;
mod outlined;
mod part;
mod phase;
mod place;
mod producer;
mod product;
mod reduce;
mod register;
mod rows;
mod sequence;
mod source_map;
mod split;
mod stage;
mod state;
mod strip;
mod table;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod tile;
mod workgroup_total;

pub use source_map::Shader;

use crate::{
    plan::program::{Program, Space},
    resource::Target,
};
use module::Module;

pub fn generate(program: &Program, target: &Target) -> Shader {
    let mut module = Module::new(program, target);
    module.entry();
    module.finish_memory();
    let text = module.directives() + &module.bindings() + &module.text;
    let writable =
        (0..program.units.len() as u32).map(|binding| module.memories.demand(Space::Binding(binding)).writes).collect();
    Shader::assemble(&text, &module.instances, writable)
}
