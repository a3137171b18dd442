//! Once all demands are known: the routines, and the declarations of the arrays.

use super::{
    atomic, load,
    model::{Demand, Request, Routine, routine_name},
    store,
};
use crate::{
    codegen::{
        module::{Module, texture_name},
        state::State,
        table::TABLE,
    },
    plan::program::Space,
    util::put,
};

fn local_length(space: Space, demand: Demand) -> u32 {
    let (Space::Local { bytes, .. } | Space::Area { bytes, .. }) = space else {
        unreachable!("only local memory has a length in the code")
    };
    bytes.div_ceil(demand.unit).max(1)
}

impl Module<'_> {
    pub fn finish_memory(&mut self) {
        for (number, request) in self.memories.take_requests().into_iter().enumerate() {
            let rest = self.routine_text(request);
            put!(self.text, "fn {}{rest}\n", routine_name(number));
        }
    }

    /// From the opening parenthesis to the closing brace.
    fn routine_text(&mut self, Request { routine, array }: Request) -> String {
        match routine {
            Routine::Load { space, ty, align, skip } => {
                let body = load::aligned(&array, *self.memories.demand(space), &ty, align, skip);
                format!("(at: u32) -> {} {{ {body} }}", self.spell(&ty))
            }
            Routine::LoadUnaligned { space, ty } => {
                let body = load::unaligned(&array, *self.memories.demand(space), &ty);
                format!("(at: u32) -> {} {{ {body} }}", self.spell(&ty))
            }
            Routine::StoreWords { to, ty } => {
                let body = store::words(&array, *self.memories.demand(to.space), to, &ty);
                format!("(at: u32, value: {}) {{ {body}}}", self.spell(&ty))
            }
            Routine::StoreWithinWords { space, ty } => {
                let body = store::within_words(&array, *self.memories.demand(space), &ty);
                format!("(at: u32, value: {}) {{ {body}}}", self.spell(&ty))
            }
            Routine::Atomic { space, name: "CompareExchangeWeak", ty } => {
                let result = self.exchange_result(&ty);
                atomic::compare_exchange(&array, *self.memories.demand(space), &ty, &result)
            }
            Routine::Atomic { space, name, ty } => atomic::apply(&array, *self.memories.demand(space), name, &ty),
            Routine::Clear(space) => {
                let demand = *self.memories.demand(space);
                let clear = match demand.is_atomic {
                    true => format!("atomicStore(&{array}[k], 0);"),
                    false => format!("{array}[k] = {}();", demand.element()),
                };
                let length = local_length(space, demand);
                let threads = self.program.workgroup_size;
                format!("() {{ for (var k = {}; k < {length}; k += {threads}) {{ {clear} }} }}", State::Thread)
            }
        }
    }

    /// Declares the table, the buffers, the local memory and the textures.
    pub fn bindings(&mut self) -> String {
        let mut text = format!("@group(0) @binding(0) var<uniform> {TABLE}: array<vec4u, {}>;\n", self.program.rows);
        for (space, demand) in self.memories.demands.clone() {
            let element = demand.element();
            match space {
                Space::Binding(binding) => {
                    let name = self.array_name(space);
                    put!(text, "@group(0) @binding({}) ", binding + 1);
                    match self.program.uniform.filter(|uniform| uniform.binding == binding) {
                        Some(uniform) => put!(text, "var<uniform> {name}: array<vec4u, {}>;\n", uniform.bytes / 16),
                        None if demand.writes => put!(text, "var<storage, read_write> {name}: array<{element}>;\n"),
                        None => put!(text, "var<storage, read> {name}: array<{element}>;\n"),
                    }
                }
                Space::Local { .. } | Space::Area { .. } => {
                    let name = self.array_name(space);
                    put!(text, "var<workgroup> {name}: array<{element}, {}>;\n", local_length(space, demand));
                }
                _ => {}
            }
        }
        for (binding, texture) in self.program.textures.iter().enumerate() {
            put!(text, "@group(1) @binding({binding}) var {}: {};\n", texture_name(binding), texture.ty);
        }
        text
    }
}
