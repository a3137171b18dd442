//! Parts as text, for the verifier's reports and for looking at what a pass does.

use super::{
    part::Part,
    phase::Register,
    stage::{Stage, Work},
};
use crate::{layout::View, util::put};

pub fn dump(parts: &[&Part]) -> String {
    let mut text = String::new();
    for part in parts {
        put!(text, "part, by {:?}\n", part.passes.names());
        for mirror in part.mirrors() {
            put!(text, "  mirror of {}\n", view(&mirror.view));
        }
        text.extend(part.prologue().iter().map(stage));
        for producer in part.producers() {
            put!(text, "  producer over {}\n", producer.phase.range());
            text.extend(producer.phase.stages().iter().map(stage));
        }
        if let Some(tiling) = part.tiling() {
            put!(text, "  {:?}\n", tiling.tile);
            text.extend(tiling.registers.iter().map(register));
        }
        if let Some(in_rows) = part.in_rows() {
            put!(text, "  {:?}\n", in_rows.split);
            in_rows.held.iter().for_each(|held| put!(text, "    area {} for {}\n", held.area, view(&held.view)));
        }
        for phase in part.phases() {
            put!(text, "  phase over {}\n", phase.range());
            text.extend(phase.registers.iter().map(register));
            text.extend(phase.stages().iter().map(stage));
        }
    }
    text
}

fn view(view: &View) -> String {
    format!("#{}+{} {} × {}", view.allocation, view.offset, view.shape, view.ty)
}

fn register(register: &Register) -> String {
    let place = |place: &Option<View>| place.as_ref().map_or("nowhere".into(), view);
    format!("    register for {}, from {} to {}\n", view(&register.view), place(&register.load), place(&register.store))
}

fn stage(stage: &Stage) -> String {
    let work = if stage.work == Work::Items { "kernel" } else { "finish of" };
    let mut text = format!("    step {}: {work} '{}'\n", stage.origin, stage.task.instance.name());
    for access in &stage.accesses {
        let verb = if access.writes { "writes" } else { "reads" };
        put!(text, "      {verb} {} at {:?}\n", view(&access.view), access.reach);
    }
    text
}
