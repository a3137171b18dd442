//! Gives compiled plans the memory and bind groups that they need to run.

use std::{cell::RefCell, rc::Rc};

use super::bound_plan::{BoundPlan, TableHome};
use crate::{
    Buffer, Command, Optimize, Result, Scalar,
    device::{
        compile::{BindGroups, CompiledPlan, Compiler, PlanKey, PlanUse},
        gpu::Gpu,
        memory::{Backing, GpuBuffer, Memory, Purpose, fits_table},
    },
    graph::{
        Bindings, Entry, Flattener, Snapshot,
        debug::{Reporter, add_checks},
    },
    ops::{Interval, check_intervals},
    resource::{Life, Owner},
    task::Script,
};

pub struct Binder {
    gpu: Rc<Gpu>,
    memory: Rc<Memory>,
    compiler: Compiler,
    bind_groups: BindGroups,
    table_ring: Rc<GpuBuffer>,
    /// Set in debug mode.
    reporter: RefCell<Option<Reporter>>,
}

impl Binder {
    pub fn new(gpu: Rc<Gpu>, memory: Rc<Memory>, table_ring: Rc<GpuBuffer>) -> Self {
        Self {
            compiler: Compiler::new(gpu.clone()),
            bind_groups: BindGroups::new(gpu.clone()),
            gpu,
            memory,
            table_ring,
            reporter: RefCell::default(),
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

    pub fn start_debugging(&self, reporter: Reporter) {
        self.reporter.replace(Some(reporter));
    }

    pub fn is_debugging(&self) -> bool {
        self.reporter.borrow().is_some()
    }

    /// In debug mode, gives the script its checks and its temps their memory. An executable has no `command`.
    pub fn add_checks(
        &self,
        owner: &Owner,
        script: &mut Script,
        bindings: &mut Bindings,
        command: Option<&Command>,
    ) -> Result {
        let Some(reporter) = &*self.reporter.borrow() else { return Ok(()) };
        for temp in bindings.allocations.iter().filter(|allocation| allocation.life == Life::Temp) {
            if Backing::find(temp).is_none() {
                self.memory.give_memory(temp);
            }
        }
        let make_log = |bytes| self.memory.pooled_bytes(owner, Purpose::Log, bytes);
        add_checks(script, bindings, command, owner, reporter, &make_log)
    }

    /// For an executable.
    pub fn flatten(&self, owner: &Owner, snapshot: &Snapshot) -> Result<(Script, Bindings)> {
        let mut flattener = Flattener::default();
        flattener.snapshot(snapshot)?;
        let (mut script, mut bindings) = flattener.finish()?;
        self.add_checks(owner, &mut script, &mut bindings, None)?;
        Ok((script, bindings))
    }

    /// Plans and binds one command, with scratch from the pool.
    pub fn bind_eager(&self, owner: &Owner, entry: &Entry, optimize: Optimize) -> Result<Rc<BoundPlan>> {
        let mut flattener = Flattener::default();
        flattener.entry(entry)?;
        let (mut script, mut bindings) = flattener.finish()?;
        check_intervals(&bindings.intervals, Interval::check)?;
        self.add_checks(owner, &mut script, &mut bindings, Some(&entry.command))?;
        let key = match bindings.log {
            Some(_) => PlanKey { plan_use: PlanUse::Checked, optimize: Optimize::Off, recipe: None, script },
            None => PlanKey { plan_use: PlanUse::Eager, optimize, recipe: None, script },
        };
        let draft = self.compiler.plan(key)?;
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
