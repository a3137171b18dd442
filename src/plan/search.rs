//! The order in which tuning tries recipes. It changes one thing at a time in the best recipe so far.
//!
//! The presets come first. Then come the changes to the dearest dispatches, and of a decision's candidates those
//! nearest to the present choice.

use super::{
    emit::plan::Plan,
    form::decisions::{Decision, Request, first_alike},
    form::remarks::Passes,
    planner::decisions,
    recipe::{OPTIONAL_PASSES, Recipe},
};
use crate::{
    Result,
    resource::Target,
    task::Script,
    tuning::Preset,
    util::{intern, sort_unique},
};

const PRESETS: [Preset; 3] = [Preset::LargeGpu, Preset::SmallGpu, Preset::Software];

#[derive(Clone, PartialEq)]
pub enum Change {
    /// It starts afresh, as other changes may not suit another preset.
    Preset(Preset),
    Without(Passes),
    Request(Request),
}

impl Change {
    pub fn applied_to(&self, recipe: &Recipe) -> Recipe {
        let mut changed = recipe.clone();
        match self {
            Change::Preset(preset) => changed = Recipe { preset: Some(*preset), ..Recipe::default() },
            Change::Without(passes) => changed.without.add_all(*passes),
            Change::Request(request) => {
                changed.requests.retain(|known| known.topic != request.topic);
                changed.requests.push(request.clone());
            }
        }
        changed
    }
}

struct Prospect {
    change: Change,
    /// The time of the dispatches that it bears on, less for a change that goes far.
    promise: f64,
}

pub struct Search {
    prospects: Vec<Prospect>,
    /// What has been tried on this recipe or an earlier one waits until all else has been.
    tried: Vec<Change>,
}

impl Search {
    /// It has only the presets to offer, until `start_from` is called.
    pub fn new() -> Self {
        let prospect = |preset| Prospect { change: Change::Preset(preset), promise: 1.0 };
        Self { prospects: PRESETS.map(prospect).into(), tried: Vec::new() }
    }

    /// `times` has the time of each dispatch of the recipe's plan.
    pub fn start_from(
        &mut self,
        script: &Script,
        target: &Target,
        recipe: &Recipe,
        plan: &Plan,
        times: &[f64],
    ) -> Result {
        self.prospects.clear();
        for pass in OPTIONAL_PASSES {
            let changed = plan.dispatches.iter().zip(times).filter(|(dispatch, _)| dispatch.passes.has(pass));
            if let Some(promise) = changed.map(|(_, time)| *time).reduce(|a, b| a + b) {
                let mut passes = Passes::default();
                passes.add(pass);
                self.prospects.push(Prospect { change: Change::Without(passes), promise });
            }
        }
        let step_times = times_of_alike_steps(script, plan, times);
        for decision in decisions(script, target, recipe)? {
            self.add_candidates(&decision, step_times[decision.topic.step as usize]);
        }
        Ok(())
    }

    fn add_candidates(&mut self, Decision { topic, candidates, chosen }: &Decision, time: f64) {
        let present = candidates.iter().position(|candidate| candidate == chosen).unwrap_or(0);
        for candidate in (0..candidates.len()).filter(|candidate| candidates[*candidate] != *chosen) {
            // The first is mostly to do without, which is always worth a try.
            let distance = if candidate == 0 { 1 } else { present.abs_diff(candidate).max(1) };
            let change = Change::Request(Request { topic: topic.clone(), candidate });
            self.prospects.push(Prospect { change, promise: time / distance as f64 });
        }
    }

    pub fn next(&mut self) -> Option<Change> {
        let rank = |prospect: &Prospect| (!self.tried.contains(&prospect.change), prospect.promise);
        let positions = 0..self.prospects.len();
        let best = positions.reduce(|a, b| if rank(&self.prospects[b]) > rank(&self.prospects[a]) { b } else { a })?;
        let change = self.prospects.remove(best).change;
        intern(&mut self.tried, change.clone());
        Some(change)
    }

    /// For a change that gained, though less than another. It may add to that one's gain.
    pub fn try_again_soon(&mut self, change: &Change) {
        self.tried.retain(|tried| tried != change);
    }
}

/// For the first of each set of steps that are alike, the time of the dispatches that run any of them.
fn times_of_alike_steps(script: &Script, plan: &Plan, times: &[f64]) -> Vec<f64> {
    let first_alike = first_alike(script);
    let mut totals = vec![0.0; first_alike.len()];
    for (dispatch, time) in plan.dispatches.iter().zip(times) {
        let mut steps = dispatch.origins.iter().map(|origin| first_alike[*origin as usize]).collect();
        sort_unique(&mut steps);
        steps.into_iter().for_each(|step| totals[step as usize] += time);
    }
    totals
}
