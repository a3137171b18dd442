//! Finds the fastest recipe for a graph, within a time.
//!
//! The fastest so far is the *champion*. Challengers are compiled a few at a time, side by side, and timed in turn. The
//! best of them takes the champion's place only if it wins again in a second match, as the clock is noisy.

use std::rc::Rc;

use super::rehearsal::Rehearsal;
use crate::{
    Optimize, Result,
    device::{
        compile::Draft,
        errors::Validity,
        interop::now,
        submit::{BoundPlan, Flattened},
    },
    plan::{Change, Recipe, Search},
    tuning::Preset,
    util::Set,
};

const CHALLENGERS_AT_ONCE: usize = 6;
/// In milliseconds. Browsers may round the clock to one, and a round trip takes about as long.
const BATCH_TIME: f64 = 8.0;
const MOST_RUNS_IN_A_BATCH: u32 = 512;
/// A challenger must take less than this share of the champion's time.
const WINNING_SHARE: f64 = 0.97;
/// One whose first run takes so many times as long as the champion's is timed no further.
const HOPELESS_FACTOR: f64 = 2.0;
const MATCH_ROUNDS: usize = 2;

struct Contender {
    recipe: Rc<Recipe>,
    bound: Rc<BoundPlan>,
}

struct Challenger {
    change: Change,
    recipe: Rc<Recipe>,
    draft: Draft,
}

struct Tuner<'a> {
    graph: &'a Flattened,
    rehearsal: &'a Rehearsal,
    search: Search,
    /// The fingerprints of the plans that have been met.
    seen: Set<u64>,
    champion: Contender,
    /// Those of a batch, and the champion's times for one run by itself and for a batch.
    runs: u32,
    single_time: f64,
    batch_time: f64,
}

/// It begins with `known`, and starts no more challengers once `milliseconds` have passed since that first ran.
pub async fn tune(
    graph: &Flattened,
    rehearsal: &Rehearsal,
    known: Option<Rc<Recipe>>,
    milliseconds: f64,
) -> Result<Rc<Recipe>> {
    let mut tuner = Tuner::start(graph, rehearsal, known.unwrap_or_default()).await?;
    // A plan that suits the device badly may take all the time to compile, and needs tuning most.
    let deadline = now() + milliseconds;
    tuner.hold_round(deadline).await?;
    // That was the round of the presets, which needed no profile.
    let mut outcome = Round::Won;
    while outcome != Round::Empty && now() < deadline {
        if outcome == Round::Won {
            tuner.search_from_champion().await?;
        }
        outcome = tuner.hold_round(deadline).await?;
    }
    // This comes last, since it leaves nothing to improve on.
    if milliseconds > 0.0 {
        let as_written = tuner.challenger(Change::Preset(Preset::AsWritten))?;
        tuner.challenge(as_written.into_iter().collect()).await?;
    }
    Ok(tuner.champion.recipe)
}

#[derive(PartialEq)]
enum Round {
    Won,
    Lost,
    /// Nothing was left to try.
    Empty,
}

impl<'a> Tuner<'a> {
    async fn start(graph: &'a Flattened, rehearsal: &'a Rehearsal, recipe: Rc<Recipe>) -> Result<Self> {
        let draft = rehearsal.compiler().plan(graph.plan_key(Optimize::On, Some(recipe.clone())))?;
        let seen = [draft.plan().fingerprint()].into_iter().collect();
        let _pipelines = rehearsal.compiler().precompile(&[&draft]).await;
        let bound = rehearsal.bind(rehearsal.compiler().compile(draft), None)?;
        Validity::all(bound.made()).await?;
        let champion = Contender { recipe, bound };
        let search = Search::new();
        let mut tuner = Self { graph, rehearsal, search, seen, champion, runs: 1, single_time: 0.0, batch_time: 0.0 };
        rehearsal.time(&tuner.champion.bound, 1).await?;
        tuner.size_batches().await?;
        Ok(tuner)
    }

    async fn size_batches(&mut self) -> Result {
        self.single_time = self.rehearsal.time(&self.champion.bound, 1).await?;
        self.batch_time = self.single_time;
        self.runs = 1;
        while self.batch_time < BATCH_TIME && self.runs < MOST_RUNS_IN_A_BATCH {
            let factor = (1.25 * BATCH_TIME / self.batch_time.max(1.0)).ceil() as u32;
            self.runs = (self.runs * factor).min(MOST_RUNS_IN_A_BATCH);
            self.batch_time = self.rehearsal.time(&self.champion.bound, self.runs).await?;
        }
        Ok(())
    }

    async fn search_from_champion(&mut self) -> Result {
        let Contender { recipe, bound } = &self.champion;
        let times = self.rehearsal.profile(bound).await?;
        self.search.start_from(&self.graph.script, self.rehearsal.gpu().target(), recipe, bound.plan(), &times)
    }

    /// None if the change leads to a plan that has been met.
    fn challenger(&mut self, change: Change) -> Result<Option<Challenger>> {
        let recipe = Rc::new(change.applied_to(&self.champion.recipe));
        let draft = self.rehearsal.compiler().plan(self.graph.plan_key(Optimize::On, Some(recipe.clone())))?;
        Ok(self.seen.insert(draft.plan().fingerprint()).then_some(Challenger { change, recipe, draft }))
    }

    async fn hold_round(&mut self, deadline: f64) -> Result<Round> {
        let mut challengers = Vec::new();
        while challengers.len() < CHALLENGERS_AT_ONCE
            && now() < deadline
            && let Some(change) = self.search.next()
        {
            challengers.extend(self.challenger(change)?);
        }
        self.challenge(challengers).await
    }

    async fn challenge(&mut self, challengers: Vec<Challenger>) -> Result<Round> {
        if challengers.is_empty() {
            return Ok(Round::Empty);
        }
        let drafts: Vec<&Draft> = challengers.iter().map(|challenger| &challenger.draft).collect();
        let _pipelines = self.rehearsal.compiler().precompile(&drafts).await;
        self.batch_time = self.rehearsal.time(&self.champion.bound, self.runs).await?;

        let mut best = None;
        let mut best_time = self.batch_time;
        let mut gains = Vec::new();
        for Challenger { change, recipe, draft } in challengers {
            // One that the device refuses, or has no room for, simply loses.
            let Ok(bound) = self.bind(draft).await else { continue };
            let time = self.time_unless_hopeless(&bound).await?;
            if time < WINNING_SHARE * self.batch_time {
                gains.push(change);
                if time < best_time {
                    best = Some(Contender { recipe, bound });
                    best_time = time;
                }
            }
        }
        match best {
            Some(best) if self.wins_match(&best.bound).await? => {
                gains.iter().for_each(|change| self.search.try_again_soon(change));
                self.champion = best;
                self.size_batches().await?;
                Ok(Round::Won)
            }
            _ => Ok(Round::Lost),
        }
    }

    async fn bind(&self, draft: Draft) -> Result<Rc<BoundPlan>> {
        let bound = self.rehearsal.bind(self.rehearsal.compiler().compile(draft), Some(&self.champion.bound))?;
        Validity::all(bound.made()).await?;
        Ok(bound)
    }

    async fn time_unless_hopeless(&self, bound: &Rc<BoundPlan>) -> Result<f64> {
        let is_hopeless = |time: f64| time > HOPELESS_FACTOR * self.single_time.max(1.0);
        // A driver may finish compiling in the first run.
        if is_hopeless(self.rehearsal.time(bound, 1).await?) && is_hopeless(self.rehearsal.time(bound, 1).await?) {
            return Ok(f64::INFINITY);
        }
        self.rehearsal.time(bound, self.runs).await
    }

    /// Noise only ever adds time, so each side's shortest counts.
    async fn wins_match(&self, challenger: &Rc<BoundPlan>) -> Result<bool> {
        let mut champion_time = self.batch_time;
        let mut challenger_time = f64::INFINITY;
        for _ in 0..MATCH_ROUNDS {
            champion_time = champion_time.min(self.rehearsal.time(&self.champion.bound, self.runs).await?);
            challenger_time = challenger_time.min(self.rehearsal.time(challenger, self.runs).await?);
        }
        Ok(challenger_time < WINNING_SHARE * champion_time)
    }
}
