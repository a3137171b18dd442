//! Shows a plan's decisions, and checks that their other candidates give valid plans too.

use crate::{
    Command, Graph, Optimize,
    codegen::generate,
    graph::{Flattener, Snapshotter},
    plan::{
        form::decisions::{Choice, Decision, Request, TileChoice},
        planner::explore,
    },
    testing::{PaperDevice, validate},
    util::{intern, put},
};

/// Lists the graph's decisions. Each other candidate is requested in turn: it must be granted, and the verifier and
/// naga must accept the result.
pub fn try_all(device: &PaperDevice, commands: Vec<Command>, optimize: Optimize) -> String {
    let snapshot = Snapshotter::default().graph(&Graph::list(commands).unwrap()).unwrap();
    let mut flattener = Flattener::default();
    flattener.snapshot(&snapshot).unwrap();
    let (script, _) = flattener.finish().unwrap();
    let target = device.target();
    let (plan, decisions) = explore(&script, target, optimize, &[]).unwrap();
    let mut checked = plan.programs;
    let mut text = String::new();
    for Decision { subject, candidates, chosen } in distinct(decisions) {
        let others = &candidates[1..];
        put!(text, "decided at step {}: {}, and not {}\n", subject.origin, name(&chosen), names(others));
        for &choice in others {
            let (plan, decisions) = explore(&script, target, optimize, &[Request { subject, choice }]).unwrap();
            assert!(decisions.iter().any(|made| made.subject == subject && made.chosen == choice), "{choice:?}");
            for program in plan.programs {
                let known = checked.len();
                if intern(&mut checked, program) == known {
                    validate(&generate(&checked[known], target).text, &target.info);
                }
            }
        }
    }
    text
}

/// A long graph makes the same decision for many steps.
fn distinct(decisions: Vec<Decision>) -> Vec<Decision> {
    let mut distinct = Vec::<Decision>::new();
    for decision in decisions {
        if distinct.iter().all(|known| known.candidates != decision.candidates) {
            distinct.push(decision);
        }
    }
    distinct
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
