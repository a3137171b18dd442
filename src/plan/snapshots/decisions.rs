//! Shows a plan's decisions, and checks that their other candidates give valid plans too.

use super::{Device, graphs};
use crate::{
    Command, Optimize,
    codegen::generate,
    plan::{
        Plan,
        form::decisions::{Choice, Decision, Request, TileChoice, Topic},
        planner::plan_within_budget,
        recipe::{OPTIONAL_PASSES, Recipe},
    },
    testing::{PaperDevice, flattened, validate},
    util::{intern, put},
};

/// Lists the graph's decisions. Each optional pass is left out in turn, and each other candidate is requested. That must
/// be granted, and the verifier and naga must accept the result.
pub fn try_all(device: &PaperDevice, commands: Vec<Command>, optimize: Optimize) -> String {
    let (script, _) = flattened(commands).unwrap();
    let target = device.target();
    let explore = |recipe: &Recipe| plan_within_budget(&script, target, &optimize.model(target), recipe, true).unwrap();
    let (plan, decisions) = explore(&Recipe::default());
    let mut checked = plan.programs;
    let mut check = |plan: Plan| {
        for program in plan.programs {
            let known = checked.len();
            if intern(&mut checked, program) == known {
                validate(&generate(&checked[known], target).text, &target.info);
            }
        }
    };
    for pass in OPTIONAL_PASSES {
        let mut recipe = Recipe::default();
        recipe.without.add(pass);
        let (plan, _) = explore(&recipe);
        assert!(!plan.passes.has(pass));
        check(plan);
    }
    let mut text = String::new();
    for Decision { topic, candidates, chosen } in decisions {
        let others: Vec<Choice> = candidates.iter().copied().filter(|candidate| *candidate != chosen).collect();
        put!(text, "decided at step {}: {}, and not {}\n", topic.step, name(&chosen), names(&others));
        for (candidate, choice) in candidates.into_iter().enumerate().filter(|(_, choice)| *choice != chosen) {
            let requests = vec![Request { topic: topic.clone(), candidate }];
            let (plan, decisions) = explore(&Recipe { requests, ..Recipe::default() });
            let made = decisions.iter().find(|made| made.topic == topic);
            assert!(
                made.is_none_or(|made| made.chosen == choice || made.candidates[candidate] != choice),
                "{choice:?}"
            );
            check(plan);
        }
    }
    text
}

fn name(choice: &Choice) -> String {
    match choice {
        Choice::Tile(Some(TileChoice { depth, tile })) => format!("Tile({:?}, {depth} deep)", tile.size()),
        _ => format!("{choice:?}"),
    }
}

fn names(choices: &[Choice]) -> String {
    match choices {
        [first, rest @ ..] if rest.len() > 3 || matches!(first, Choice::Schedule(_)) && !rest.is_empty() => {
            format!("{} or {} others", name(first), rest.len())
        }
        _ => choices.iter().map(name).collect::<Vec<_>>().join(" or "),
    }
}

#[test]
fn no_recipe_starts_many_more_threads_than_a_loop_has_passes() {
    let device = Device::Desktop.on_paper();
    let (script, _) = flattened(graphs::sums_of_short_rows(&device).unwrap()).unwrap();
    let target = device.target();
    let request =
        |kind: &str, operand, candidate| Request { topic: Topic { step: 0, operand, kind: kind.into() }, candidate };
    let threads_with = |chunks, loops| {
        let requests =
            vec![request("chunks", Some(0), chunks), request("loops", Some(0), loops), request("loops", None, loops)];
        let recipe = Recipe { requests, ..Recipe::default() };
        let (plan, _) = plan_within_budget(&script, target, &Optimize::On.model(target), &recipe, false).unwrap();
        let first = &plan.dispatches[0];
        first.workgroups.iter().product::<u32>() * plan.programs[first.program].workgroup_size
    };
    let most = (0..4).flat_map(|chunks| (0..20).map(move |loops| threads_with(chunks, loops))).max().unwrap();
    let passes: u32 = graphs::SHORT_ROWS.iter().product();
    assert!((passes / 2..2 * passes).contains(&most), "{most} threads for {passes} passes");
}
