//! Finished WGSL, and the way back from it to the user's lines.

use std::rc::Rc;

use crate::{
    Error,
    error::error,
    kernel::{Hole, Instance},
    util::Shared,
    wgsl::Tree,
};

pub struct Shader {
    pub text: Rc<str>,
    /// For each storage binding.
    pub writable: Vec<bool>,
    sources: Vec<(Rc<Tree>, String)>,
    /// From each offset on: the source, and its line or zero.
    marks: Vec<(usize, usize, usize)>,
}

/// Brackets text whose line marks refer to this instance. Its own holes are filled by now, so their characters are free.
pub fn from_source(instance: usize, text: &str) -> String {
    format!("{}{text}{}", Hole::Site(instance).char(), Hole::Line(0).char())
}

impl Shader {
    pub(super) fn assemble(marked: &str, instances: &[Shared<Instance>], writable: Vec<bool>) -> Self {
        let (mut text, mut marks, mut source) = (String::with_capacity(marked.len()), Vec::new(), 0);
        for character in marked.chars() {
            match Hole::of(character) {
                Some(Hole::Site(instance)) => source = instance,
                Some(Hole::Line(line)) => marks.push((text.len(), source, line)),
                _ => text.push(character),
            }
        }
        let sources = instances.iter().map(|instance| (instance.tree.clone(), instance.name().into())).collect();
        Self { text: text.into(), writable, sources, marks }
    }

    /// Firefox locates an error at its whole function, and draws carets under the fault in a quotation of the code.
    fn underlined(&self, message: &str) -> Option<usize> {
        let quoted = message.lines().filter_map(|line| line.split_once('│'));
        let carets = |((number, _), (_, under)): ((&str, &str), (&str, &str))| {
            let column = under
                .trim_start_matches([' ', '│'])
                .starts_with('^')
                .then(|| under.chars().take_while(|c| *c == ' ' || *c == '│').count())?;
            let start: usize = self
                .text
                .split_inclusive('\n')
                .take(number.trim().parse::<usize>().ok()?.checked_sub(1)?)
                .map(str::len)
                .sum();
            Some(start + column.saturating_sub(if under.contains('│') { 3 } else { 1 }))
        };
        quoted.clone().zip(quoted.skip(1)).filter_map(carets).last()
    }

    /// The browser's message about the text at `offset`, in the user's names and at the user's line.
    pub fn error(&self, offset: Option<usize>, message: &str) -> Error {
        let offset = self.underlined(message).or(offset);
        let message: String = message.split_inclusive('\n').filter(|line| !line.contains(['│', '┌'])).collect();
        let mut pieces = message.trim().split("kg_");
        let mut message = pieces.next().unwrap_or_default().to_owned();
        message.extend(pieces.map(|piece| {
            piece
                .split_once('_')
                .filter(|(tag, _)| tag.ends_with(|c: char| c.is_ascii_hexdigit()) && !tag.contains(' '))
                .map_or(piece, |parts| parts.1)
        }));
        // A function's first mark comes after its name.
        let past_name = |offset: usize| match self.text.get(offset..) {
            Some(rest) if rest.starts_with("fn ") => offset + rest.find('(').map_or(0, |open| open + 1),
            _ => offset,
        };
        let mark = offset
            .map(past_name)
            .and_then(|offset| self.marks[..self.marks.partition_point(|mark| mark.0 <= offset)].last());
        let (source, error) = match mark {
            Some(&(_, source, line @ 1..)) => {
                (source, self.sources[source].0.source.error_on(line, format_args!("{message}")))
            }
            _ => (0, error!(Compile, "{message}")),
        };
        error.within(format_args!("kernel '{}'", self.sources[source].1))
    }
}
