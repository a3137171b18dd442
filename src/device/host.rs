//! What a step on the host works with: a function to call, or a canvas to draw on.

use std::{any::Any, rc::Rc};

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use super::{raw, run::Bound, signal::Task};
use crate::{Code, Result, graph::HostTask, layout::View, plan, task};

type Function = dyn Fn(Vec<Uint8Array>) -> Task<Result<Vec<Uint8Array>>>;

pub(crate) struct Host {
    /// With none, the object is a canvas.
    pub function: Option<Box<Function>>,
    /// The same for all host tasks with the same function of the user's.
    pub id: u64,
    pub object: JsValue,
    /// The object is a `WeakRef`. JavaScript's functions and canvases may refer to the graph that holds them, and the
    /// collector cannot see a cycle that passes through wasm. So the package's own objects keep them alive, and each run.
    pub is_weak: bool,
}

impl Host {
    pub fn of(erased: &Rc<dyn Any>) -> &Self {
        erased.downcast_ref().expect("only this layer makes host steps")
    }

    pub fn object(&self) -> JsValue {
        if self.is_weak {
            raw::call(&self.object, "deref", &[], Code::HostTask).unwrap_or_default()
        } else {
            self.object.clone()
        }
    }
}

/// The functions and canvases that a graph or an executable needs.
#[cfg(feature = "bindings")]
pub(crate) fn attached_to(snapshot: &crate::graph::Snapshot, found: &js_sys::Set) {
    for entry in &snapshot.entries {
        entry.command.host_side().map(|host| found.add(&Host::of(host).object()));
        entry.bodies.iter().for_each(|body| attached_to(body, found));
    }
}

/// A host step of a plan.
pub struct HostStep<'a> {
    pub task: &'a HostTask,
    /// Its buffers as the plan places them.
    pub homes: &'a [(plan::BufferId, View)],
    /// The same as the script names them.
    pub views: &'a [View],
    /// Those of them that it only reads, which come first.
    pub reads: &'a [View],
}

impl Bound {
    pub(super) fn host_step(&self, position: usize) -> HostStep<'_> {
        if let plan::Instruction::Host(origin, homes) = &self.compiled.plan.instructions[position]
            && let task::Step::Host { number, views, reads } = &self.compiled.script.steps[*origin as usize]
        {
            return HostStep { task: &self.bindings.hosts[*number], homes, views, reads: &views[..*reads] };
        }
        unreachable!("only host steps are asked for")
    }
}
