//! The outline as lines of text. Entries that read the same share their lines, as the steps of a loop that was written
//! out by hand do.

use super::{data::OutlineEntry, outline::Explanation};
use crate::{
    plan::emit::plan::Plan,
    util::{Map, intern, put, sort_unique},
};

/// How many different nodes a line names, and how many reasons follow it.
const NAMED: usize = 6;
const REASONS_SHOWN: usize = 6;

/// What some entries all say.
struct Paragraph {
    /// That of the loop in which they stand, or none.
    heading: String,
    text: String,
    /// Counted from one.
    dispatches: Vec<u32>,
    count: u64,
}

impl Explanation {
    /// `nodes` counts those of the schedule.
    pub fn text(&self, plan: &Plan, nodes: usize) -> String {
        let nodes = counted(nodes, "node", "nodes");
        let dispatches = counted(plan.dispatches.len(), "dispatch", "dispatches");
        let mut text = format!("{nodes} in {dispatches}{}\n", in_brackets(&plan.passes.names()));
        if plan.is_tuned {
            text += "The plan was tuned on this device, which may have left out passes that would apply.\n";
        }
        if plan.is_rationed {
            text += "Few nodes were joined: this graph is so irregular that joining more would take long to compile.\n";
        }
        let mut last_heading = "";
        for paragraph in &self.paragraphs() {
            if paragraph.heading != last_heading {
                last_heading = &paragraph.heading;
                text += last_heading;
            }
            let indent = if last_heading.is_empty() { "" } else { "  " };
            for line in format!("{}: {}", positions(paragraph), paragraph.text).lines() {
                put!(text, "{indent}{line}\n");
            }
        }
        text
    }

    fn paragraphs(&self) -> Vec<Paragraph> {
        let mut paragraphs = Vec::<Paragraph>::new();
        let mut known = Map::<String, usize>::default();
        for entry in &self.outline {
            let heading = entry.repeat.as_ref().map_or(String::new(), |repeat| {
                let bound = if repeat.node.kind() == "loop" { "at most " } else { "" };
                format!("{}, {bound}{} passes:\n", repeat.node.name(), repeat.count)
            });
            let text = describe(entry);
            let position = *known.entry(format!("{heading}{text}")).or_insert(paragraphs.len());
            if position == paragraphs.len() {
                paragraphs.push(Paragraph { heading, text, dispatches: Vec::new(), count: 0 });
            }
            let paragraph = &mut paragraphs[position];
            paragraph.dispatches.extend(entry.dispatches.iter().map(|position| *position as u32 + 1));
            paragraph.count = paragraph.count.saturating_add(entry.count);
        }
        paragraphs.iter_mut().for_each(|paragraph| sort_unique(&mut paragraph.dispatches));
        paragraphs
    }
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn in_brackets(passes: &[&str]) -> String {
    if passes.is_empty() { String::new() } else { format!(" ({})", passes.join(", ")) }
}

/// Where the dispatches stand, and how often they run unless that shows.
fn positions(Paragraph { dispatches, count, .. }: &Paragraph) -> String {
    let (text, shown) = match dispatches[..] {
        [only] => (only.to_string(), 1),
        [first, .., last] if (last - first) as usize + 1 == dispatches.len() => {
            (format!("{first}-{last}"), dispatches.len())
        }
        [first, second] => (format!("{first}, {second}"), 2),
        [first, second, .., last] => (format!("{first}, {second} … {last}"), 0),
        [] => unreachable!("an entry has a dispatch"),
    };
    if *count == shown as u64 { text } else { format!("{text} ({count} times)") }
}

fn describe(entry: &OutlineEntry) -> String {
    let mut text = list_work(entry) + &in_brackets(&entry.passes);
    let mut notes = Vec::new();
    for note in &entry.loops {
        intern(&mut notes, note.message.clone());
    }
    let mut reasons = Vec::new();
    for reason in &entry.reasons {
        let advice = reason.advice.as_ref().map_or(String::new(), |advice| format!("\n      To join them, {advice}."));
        intern(&mut reasons, format!("{}{advice}", reason.message));
    }
    notes.iter().chain(reasons.iter().take(REASONS_SHOWN)).for_each(|line| put!(text, "\n    {line}"));
    if reasons.len() > REASONS_SHOWN {
        put!(text, "\n    `plan` has {} reasons more", reasons.len() - REASONS_SHOWN);
    }
    text
}

/// The first few names, each with how many have it.
fn list_work(entry: &OutlineEntry) -> String {
    let zeroings = entry.zeroes.iter().map(|temp| format!("the zeroing of {temp}"));
    let mut counts = Vec::<(String, usize)>::new();
    let mut unnamed = 0;
    for name in zeroings.chain(entry.nodes.iter().map(|node| node.name())) {
        match counts.iter().position(|(known, _)| *known == name) {
            Some(position) => counts[position].1 += 1,
            None if counts.len() < NAMED => counts.push((name, 1)),
            None => unnamed += 1,
        }
    }
    let with_count = |(name, count): (String, usize)| if count == 1 { name } else { format!("{count} × {name}") };
    let mut text = counts.into_iter().map(with_count).collect::<Vec<_>>().join(", ");
    if unnamed > 0 {
        put!(text, " and {unnamed} more");
    }
    text
}
