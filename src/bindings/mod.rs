//! The exports that the npm package calls. They only translate: the package has checked the types of their arguments.

mod buffers;
mod convert;
mod debug;
mod graphs;
mod handles;
mod plan;
mod runtime;
mod sources;
mod tags;
mod textures;
mod wire;

/// An eager command is mostly small allocations, which this makes faster than the default does.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
