//! What an executable will run, for people and tools.

use super::executable::Executable;
use crate::{
    Node, Optimize, OutlineEntry, Reason, Result,
    device::submit::BoundPlan,
    plan::{self, Explanation},
};

/// What one run dispatches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// In order. One in a loop is listed once.
    pub dispatches: Vec<Dispatch>,
    /// It follows what tuning has found.
    pub tuned: bool,
    /// The same in short, as `explain` gives it: a loop's body is there once.
    pub outline: Vec<OutlineEntry>,
    /// The passes that changed anything.
    pub passes: Vec<&'static str>,
    /// The GPU memory held for temps and partial results.
    pub scratch_bytes: u64,
}

/// One `dispatchWorkgroups` call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dispatch {
    /// The nodes whose work it does, in whole or in part.
    pub nodes: Vec<Node>,
    /// Its shader.
    pub wgsl: std::rc::Rc<str>,
    /// The passes that shaped it.
    pub passes: Vec<&'static str>,
    /// Why its work is not in earlier dispatches.
    pub reasons: Vec<Reason>,
}

impl Executable {
    fn explanation(&self, bound: &BoundPlan) -> Result<Explanation> {
        Ok(Explanation::of(bound.plan(), bound.compiled().script(), bound.bindings(), &self.replay().table()?))
    }

    /// The nodes in run order, with subgraphs flattened. A control node comes before its bodies' nodes.
    pub fn schedule(&self) -> Result<Vec<Node>> {
        Ok(self.replay().prepare()?.bindings().schedule.clone())
    }

    /// What one run really dispatches.
    pub fn plan(&self) -> Result<Plan> {
        let bound = self.replay().prepare()?;
        let plan = bound.plan();
        let pipelines = &bound.compiled().pipelines;
        let Explanation { outline, reasons } = self.explanation(&bound)?;
        let dispatch = |(dispatch, reasons): (&plan::Dispatch, Vec<Reason>)| Dispatch {
            nodes: bound.nodes(dispatch),
            wgsl: pipelines[dispatch.program].shader.text.clone(),
            passes: dispatch.passes.names(),
            reasons,
        };
        let scratch_bytes = plan.scratch.iter().map(|bytes| u64::from(*bytes)).sum();
        Ok(Plan {
            dispatches: plan.dispatches.iter().zip(reasons).map(dispatch).collect(),
            outline,
            tuned: plan.is_tuned,
            passes: plan.passes.names(),
            scratch_bytes,
        })
    }

    /// The plan in words, with why each dispatch is not part of an earlier one.
    pub fn explain(&self) -> Result<String> {
        let bound = self.replay().prepare()?;
        let text = self.explanation(&bound)?.text(bound.plan(), bound.bindings().schedule.len());
        Ok(if self.replay().is_debugging() {
            text + "Nothing was joined, as debug mode is on.\n"
        } else if self.replay().optimize() == Optimize::Off {
            text + "Nothing was joined, as optimize is off.\n"
        } else {
            text
        })
    }
}
