//! From the words that a run has left in its log to reports. `library.wgsl` of the checks gives the layout.

use std::rc::Rc;

use super::{
    float_text::float_text,
    report::{Report, ReportKind},
};
use crate::{
    Buffer, Code, Error, Node, Result, Scalar, Type,
    ir::Indexing,
    syntax::Source,
    transform::checks::{Check, Site, Subject, Touch},
    util::{commas, put},
};

pub type Reporter = Rc<dyn Fn(Report)>;

/// What a report says of one parameter.
#[derive(Clone)]
pub struct Named {
    pub name: String,
    /// Its buffer's name, if that has a label.
    pub buffer: Option<String>,
    pub rank: u32,
}

/// A launch with checks.
pub struct Watched {
    pub node: Node,
    /// A built-in command has none that its user knows.
    pub source: Option<Rc<Source>>,
    pub sites: Rc<[Site]>,
    pub first_place: u32,
    pub parameters: Vec<Named>,
    /// Of its range, if its items are the command's own.
    pub rank: Option<u32>,
    pub group_size: [u32; 3],
}

pub struct Log {
    pub buffer: Buffer,
    /// Its number in the script. From that on, allocations are debug mode's own.
    pub allocation: u32,
    pub launches: Vec<Watched>,
    pub places: u32,
    pub reporter: Reporter,
}

impl Log {
    /// Hands over the cases in the order in which they came up. It fails with the first failed `assert`.
    pub fn deliver(&self, words: &[u32]) -> Result {
        let (counts, records) = words[1..].split_at(self.places as usize);
        let mut records = &records[..records.len().min(words[0] as usize)];
        let mut has_record = vec![false; counts.len()];
        let mut outcome = Ok(());
        let mut report = |place: usize, record: Option<&[u32]>| {
            let (launch, site) = self.site(place);
            let report = Case { launch, site, count: counts[place] }.report(record);
            if report.kind == ReportKind::Assert && outcome.is_ok() {
                let error = Error::new(Code::Assert, &report.message);
                outcome = Err(report.location.iter().cloned().fold(error, Error::at));
            }
            (self.reporter)(report);
        };
        while let Some(&place) = records.first().filter(|place| **place < self.places) {
            let length = Check::HEAD_WORDS + self.site(place as usize).1.check.words();
            let Some((record, rest)) = records.split_at_checked(length as usize) else { break };
            has_record[place as usize] = true;
            report(place as usize, Some(record));
            records = rest;
        }
        // The log was full.
        (0..counts.len())
            .filter(|place| counts[*place] > 0 && !has_record[*place])
            .for_each(|place| report(place, None));
        outcome
    }

    fn site(&self, place: usize) -> (&Watched, &Site) {
        let launch = &self.launches[self.launches.partition_point(|launch| launch.first_place as usize <= place) - 1];
        (launch, &launch.sites[place - launch.first_place as usize])
    }
}

struct Case<'a> {
    launch: &'a Watched,
    site: &'a Site,
    count: u32,
}

/// One number as it is, and several in brackets.
fn listed(numbers: &mut dyn Iterator<Item = i64>) -> String {
    let numbers: Vec<i64> = numbers.collect();
    let list = commas(numbers.len(), &mut |k| numbers[k].to_string());
    if numbers.len() == 1 { list } else { format!("[{list}]") }
}

fn point_of(number: u32, width: u32, height: u32) -> [u32; 3] {
    let row = number / width.max(1);
    [number % width.max(1), row % height.max(1), row / height.max(1)]
}

fn point_text(point: &[u32]) -> String {
    listed(&mut point.iter().map(|coordinate| i64::from(*coordinate)))
}

/// Takes the value's words from the front.
fn value_text(ty: &Type, words: &mut dyn Iterator<Item = u32>) -> String {
    let mut next = || words.next().unwrap_or_default();
    match ty {
        Type::Scalar(Scalar::Bool) => (next() != 0).to_string(),
        Type::Scalar(Scalar::U64) => (u64::from(next()) | u64::from(next()) << 32).to_string(),
        Type::Scalar(Scalar::I64) => (i64::from(next()) | i64::from(next()) << 32).to_string(),
        Type::Scalar(scalar) if scalar.is_float() => float_text(f32::from_bits(next())),
        Type::Scalar(scalar) if scalar.is_signed() => (next() as i32).to_string(),
        Type::Scalar(_) | Type::Atomic(_) => next().to_string(),
        Type::Struct(structure) => {
            let members = &structure.members;
            let member = &mut |k: usize| format!("{}: {}", members[k].name, value_text(&members[k].ty, words));
            format!("{{ {} }}", commas(members.len(), member))
        }
        _ => {
            let parts = ty.parts();
            format!("[{}]", commas(parts.len(), &mut |k| value_text(&parts[k].0, words)))
        }
    }
}

/// Each value takes the place of a `{}`, or else follows the text.
fn printed(text: &str, types: &[Type], words: &[u32]) -> String {
    let mut words = words.iter().copied();
    let mut line = String::new();
    let mut rest = text;
    for ty in types {
        let value = value_text(ty, &mut words);
        let (before, after) = rest.split_once("{}").unwrap_or((rest, ""));
        let follows = before.len() == rest.len();
        line += before;
        if follows && !line.is_empty() && !line.ends_with(' ') {
            line.push(' ');
        }
        line += &value;
        rest = after;
    }
    line + rest
}

impl Case<'_> {
    fn report(&self, record: Option<&[u32]>) -> Report {
        let Case { launch, site, count } = *self;
        let (kind, touch) = match &site.check {
            Check::Bounds(touch) => (ReportKind::Bounds, Some(touch)),
            Check::Race(touch) => (ReportKind::Race, Some(touch)),
            Check::Finite(touch) => (ReportKind::Nan, Some(touch)),
            Check::Assert => (ReportKind::Assert, None),
            Check::Print { .. } => (ReportKind::Print, None),
        };
        let mut report = Report {
            kind,
            message: String::new(),
            node: launch.node.clone(),
            location: launch.source.as_ref().map(|source| source.locate(site.span)),
            item: record.zip(launch.rank).map(|(record, rank)| record[1..][..rank as usize].into()),
            count,
            name: touch.map(|touch| self.name(touch)),
            index: None,
            shape: None,
            is_load: touch.map(|touch| !touch.stores),
            other_item: None,
        };
        let who = report.item.as_ref().map_or("it".into(), |item| format!("item {}", point_text(item)));
        let words = record.map(|record| &record[Check::HEAD_WORDS as usize..]);
        let mut text = match (&site.check, touch, words) {
            (Check::Print { text, types }, _, Some(words)) => {
                return Report { message: printed(text, types, words), ..report };
            }
            (Check::Assert, _, Some(_)) => format!("an assert failed for {who}"),
            (_, Some(touch), Some(words)) => format!("{who} {}", self.describe(touch, words, &mut report)),
            _ => format!("the log had no room for a report of the kind '{}'", kind.name()),
        };
        if count > 1 {
            put!(text, " ({count} cases)");
        }
        let placed = launch.source.as_ref().map(|source| source.error(site.span, format_args!("{text}")));
        Report {
            message: format!("{}: {}", launch.node.name(), placed.as_ref().map_or(&text[..], Error::message)),
            ..report
        }
    }

    fn name(&self, touch: &Touch) -> String {
        match (&touch.subject, &self.launch.source) {
            (Subject::Parameter(parameter) | Subject::Within(parameter), _) => {
                self.launch.parameters[*parameter].name.clone()
            }
            (Subject::Own(span), source) => source.as_ref().map_or("", |source| source.slice(*span)).into(),
        }
    }

    /// The other of a race, and whether that is the very item and not just the first of its group.
    fn other_item(&self, words: &[u32]) -> (Vec<u32>, bool) {
        let size = self.launch.group_size;
        let is_in_our_group = words[1] != u32::MAX;
        let group = point_of(words[0], words[2], words[3]);
        let member = point_of(if is_in_our_group { words[1] } else { 0 }, size[0], size[1]);
        let axes = 0..self.launch.rank.unwrap_or(1) as usize;
        (axes.map(|axis| group[axis] * size[axis] + member[axis]).collect(), is_in_our_group || size == [1; 3])
    }

    /// What the item did. It also gives the report the same as data.
    fn describe(&self, touch: &Touch, words: &[u32], report: &mut Report) -> String {
        let name = self.name(touch);
        let (mut whole, rank, buffer) = match touch.subject {
            Subject::Parameter(parameter) => {
                let named = &self.launch.parameters[parameter];
                (format!("'{name}'"), named.rank as usize, named.buffer.as_ref())
            }
            Subject::Within(parameter) => {
                (format!("an array in '{name}'"), 1, self.launch.parameters[parameter].buffer.as_ref())
            }
            Subject::Own(_) => (format!("'{name:.60}'"), 1, None),
        };
        buffer.iter().for_each(|buffer| put!(whole, " ({buffer})"));
        let width = match touch.indexing {
            Indexing::None => 0,
            Indexing::Linear => 1,
            Indexing::Vector if words[2] != 0 => 3,
            Indexing::Vector => rank.max(2),
        };
        let index: Vec<i32> = words[..width].iter().map(|word| *word as i32).collect();
        let part = match width {
            0 => whole,
            _ => format!("index {} of {whole}", listed(&mut index.iter().map(|coordinate| i64::from(*coordinate)))),
        };
        report.index = Some(index).filter(|_| width > 0);
        let verb = if touch.stores { "stores to" } else { "loads" };
        match self.site.check {
            Check::Bounds(_) => {
                let shape = report.shape.insert(words[4..][..rank].into());
                format!(
                    "{verb} {part}, outside its {} {}",
                    if rank == 1 { "length" } else { "shape" },
                    point_text(shape)
                )
            }
            Check::Race(_) => {
                let (other, is_exact) = self.other_item(&words[4..]);
                report.other_item = is_exact.then(|| other.clone());
                let who = if is_exact { "item" } else { "the group that starts at item" };
                let other_verb = if words[3] != 0 { "stores to" } else { "loads" };
                format!("{verb} {part}, and {who} {} {other_verb} it, in no fixed order", point_text(&other))
            }
            _ => format!("stores {} to {part}", if f32::from_bits(words[3]).is_nan() { "NaN" } else { "infinity" }),
        }
    }
}
