//! The cache of plans.
//!
//! It finds any plan that is still alive, whoever holds it, and itself holds those that were used lately. A plan keeps
//! its pipelines alive, so each has a weight, and the cache lets go of a plan once others of twice its capacity have
//! been used.

use std::{
    cell::Cell,
    rc::{Rc, Weak},
};

use super::pipelines::Pipeline;
use crate::{
    Optimize,
    plan::{Plan, Recipe},
    task::Script,
    util::Map,
};

/// In plans of short eager commands, which weigh one.
const CAPACITY: u32 = 1024;
const SHORT_GRAPH_WEIGHT: u32 = 64;
const LONG_SCRIPT_WEIGHT: u32 = 256;
const SHORT_SCRIPT_STEPS: usize = 64;
/// A longer graph's plan goes with its executables.
const HELD_GRAPH_STEPS: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PlanUse {
    Eager,
    /// An eager command in debug mode, which runs as `Optimize::Off` runs an executable.
    Checked,
    Executable,
}

/// All that a plan depends on, on one device.
#[derive(PartialEq, Eq, Hash)]
pub struct PlanKey {
    pub plan_use: PlanUse,
    pub optimize: Optimize,
    pub recipe: Option<Rc<Recipe>>,
    pub script: Script,
}

impl PlanKey {
    fn weight(&self) -> u32 {
        match self.plan_use {
            _ if self.script.steps.len() > SHORT_SCRIPT_STEPS => LONG_SCRIPT_WEIGHT,
            PlanUse::Executable => SHORT_GRAPH_WEIGHT,
            PlanUse::Eager | PlanUse::Checked => 1,
        }
    }

    fn is_worth_holding(&self) -> bool {
        self.plan_use != PlanUse::Executable || self.script.steps.len() <= HELD_GRAPH_STEPS
    }
}

/// A script with its plan, and a pipeline for each of that plan's programs.
pub struct CompiledPlan {
    pub key: PlanKey,
    pub plan: Plan,
    pub pipelines: Vec<Rc<Pipeline>>,
    /// For each allocation, whether the script writes it.
    pub written: Vec<bool>,
    has_passed: Cell<bool>,
}

impl CompiledPlan {
    pub(super) fn new(key: PlanKey, plan: Plan, pipelines: Vec<Rc<Pipeline>>) -> Self {
        Self { written: key.script.written(), key, plan, pipelines, has_passed: Cell::new(false) }
    }

    pub fn script(&self) -> &Script {
        &self.key.script
    }

    /// Whether it can be the plan for this key.
    pub fn serves(&self, key: &PlanKey) -> bool {
        self.key == *key && !self.pipelines.iter().any(|pipeline| pipeline.validity.is_invalid())
    }

    /// Whether the browser has accepted a whole run of it.
    pub fn has_passed(&self) -> bool {
        self.has_passed.get()
    }

    pub fn note_passed(&self) {
        self.has_passed.set(true);
    }
}

struct Entry {
    plan: Weak<CompiledPlan>,
    held: Option<Rc<CompiledPlan>>,
    /// That of its last use.
    generation: u64,
}

#[derive(Default)]
pub struct PlanCache {
    /// By the hash of the key, so that a dead plan's script is not kept.
    entries: Map<u64, Entry>,
    generation: u64,
    /// Of the plans used in this generation.
    weight: u32,
}

impl PlanCache {
    pub fn get(&mut self, hash: u64, key: &PlanKey) -> Option<Rc<CompiledPlan>> {
        let entry = self.entries.get(&hash)?;
        let plan = entry.plan.upgrade().filter(|plan| plan.serves(key))?;
        if entry.generation != self.generation {
            self.insert(hash, &plan);
        }
        Some(plan)
    }

    pub fn insert(&mut self, hash: u64, plan: &Rc<CompiledPlan>) {
        if self.weight >= CAPACITY {
            self.start_generation();
        }
        self.weight += plan.key.weight();
        let held = plan.key.is_worth_holding().then(|| plan.clone());
        self.entries.insert(hash, Entry { plan: Rc::downgrade(plan), held, generation: self.generation });
    }

    fn start_generation(&mut self) {
        self.entries.retain(|_, entry| {
            if entry.generation != self.generation {
                entry.held = None;
            }
            entry.plan.strong_count() > 0
        });
        self.generation += 1;
        self.weight = 0;
    }
}
