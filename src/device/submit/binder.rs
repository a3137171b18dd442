//! Gives compiled plans the memory and bind groups that they need to run.

use std::rc::Rc;

use super::bound_plan::{BoundPlan, TableHome};
use crate::{
    Buffer, Optimize, Result, Scalar,
    device::{
        compile::{BindGroups, CompiledPlan, Compiler, PlanKey, PlanUse},
        gpu::Gpu,
        memory::{GpuBuffer, Memory, Purpose, fits_table},
    },
    graph::{Bindings, Entry, Flattener},
    ops::{Interval, check_intervals},
    resource::Owner,
};

pub struct Binder {
    gpu: Rc<Gpu>,
    memory: Rc<Memory>,
    compiler: Compiler,
    bind_groups: BindGroups,
    table_ring: Rc<GpuBuffer>,
}

impl Binder {
    pub fn new(gpu: Rc<Gpu>, memory: Rc<Memory>, table_ring: Rc<GpuBuffer>) -> Self {
        Self {
            compiler: Compiler::new(gpu.clone()),
            bind_groups: BindGroups::new(gpu.clone()),
            gpu,
            memory,
            table_ring,
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub fn compiler(&self) -> &Compiler {
        &self.compiler
    }

    /// Plans and binds one command, with scratch from the pool.
    pub fn bind_eager(&self, owner: &Owner, entry: &Entry, optimize: Optimize) -> Result<Rc<BoundPlan>> {
        let mut flattener = Flattener::default();
        flattener.entry(entry)?;
        let (script, bindings) = flattener.finish()?;
        check_intervals(&bindings.intervals, Interval::check)?;
        let draft = self.compiler.plan(PlanKey { plan_use: PlanUse::Eager, optimize, script })?;
        let compiled = self.compiler.compile(draft);
        let pooled = |(slot, bytes): (usize, &u32)| self.memory.pooled_bytes(owner, Purpose::Scratch(slot), *bytes);
        let scratch = compiled.plan.scratch.iter().enumerate().map(pooled).collect::<Result<_>>()?;
        BoundPlan::new(compiled, bindings, scratch, TableHome::Ring(self.table_ring.clone()), &self.bind_groups)
    }

    /// Binds with memory of the executable's own. To keep what fits of `old` also keeps its bind groups.
    pub fn bind_executable(
        &self,
        owner: &Owner,
        executable: u64,
        compiled: Rc<CompiledPlan>,
        bindings: Bindings,
        old: Option<&BoundPlan>,
    ) -> Result<Rc<BoundPlan>> {
        let table_bytes = size_of_val(&compiled.plan.table[..]) as u32;
        let is_same_plan = old.is_some_and(|old| Rc::ptr_eq(old.compiled(), &compiled));
        let buffer = match old.and_then(BoundPlan::own_table) {
            Some(kept) if is_same_plan || fits_table(kept, table_bytes) => kept.clone(),
            _ => self.memory.pooled(Purpose::Table, table_bytes),
        };
        let scratch = |(number, bytes): (usize, &u32)| match old.and_then(|old| old.scratch().get(number)) {
            Some(kept) if kept.allocation.bytes == *bytes => Ok(kept.clone()),
            _ => self.memory.allocate_internal(owner, Scalar::U8, *bytes),
        };
        let scratch: Vec<Buffer> = compiled.plan.scratch.iter().enumerate().map(scratch).collect::<Result<_>>()?;
        BoundPlan::new(compiled, bindings, scratch, TableHome::Own { buffer, executable }, &self.bind_groups)
    }
}
