//! A file and its imports as one text, and errors that point into it.

use std::{fmt, ops::Range, rc::Rc};

use super::file::File;
use crate::{
    Error, Location, Result,
    error::{bail, error},
};

pub const MAX_SOURCE_BYTES: usize = 1 << 20;
pub const MAX_LINES: usize = 65_000;
/// The characters of a line that an error quotes.
const QUOTED: usize = 200;

/// Bytes of a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl From<Range<usize>> for Span {
    fn from(bytes: Range<usize>) -> Self {
        Self { start: bytes.start as u32, end: bytes.end as u32 }
    }
}

#[derive(Debug)]
pub struct Source {
    /// The imports and then the main file, with a line break after each import.
    pub text: String,
    /// The bytes at its start that declare the built-in functions which are written in the kernel language.
    prelude_bytes: usize,
    parts: Vec<Part>,
    line_starts: Vec<usize>,
}

/// One file's share of the text.
#[derive(Debug)]
struct Part {
    file: Rc<File>,
    start: usize,
}

/// WGSL's list.
pub fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl Source {
    pub fn new(main: &Rc<File>) -> Result<Self> {
        let mut text = String::new();
        let mut parts = Vec::new();
        let files = || main.imports.iter().chain([main]);
        let may_use_prelude = |file: &Rc<File>| file.text.contains("random_") || file.text.contains("RandomStream");
        let prelude = files().any(may_use_prelude).then(|| File::new("<random>", include_str!("random.wgsl"), &[]));
        for file in prelude.iter().chain(files()) {
            if !parts.is_empty() {
                text.push('\n');
            }
            parts.push(Part { file: file.clone(), start: text.len() });
            text.push_str(&file.text);
        }
        let ends_line = |(offset, found): &(usize, &str)| *found != "\r" || !text[offset + 1..].starts_with('\n');
        let breaks = text.match_indices(is_line_break).filter(ends_line);
        let starts = std::iter::once(0).chain(breaks.map(|(offset, found)| offset + found.len()));
        let line_starts: Vec<usize> = starts.take(MAX_LINES + 1).collect();
        if text.len() > MAX_SOURCE_BYTES || line_starts.len() > MAX_LINES {
            bail!(Limit, "a source and its imports may have {MAX_SOURCE_BYTES} bytes in {MAX_LINES} lines; split it");
        }
        Ok(Self { text, prelude_bytes: prelude.map_or(0, |file| file.text.len()), parts, line_starts })
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    pub(super) fn is_in_prelude(&self, span: Span) -> bool {
        (span.start as usize) < self.prelude_bytes
    }

    pub fn is_imported(&self, span: Span) -> bool {
        (span.start as usize) < self.parts[self.parts.len() - 1].start
    }

    fn part_of(&self, span: Span) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.start <= span.start as usize) - 1]
    }

    /// Whether the code at `user` may refer to the declaration at `declared`. An import does not see its importer.
    pub(super) fn sees(&self, user: Span, declared: Span) -> bool {
        !self.is_imported(user) || self.part_of(user).file.sees(&self.part_of(declared).file)
    }

    /// The place in `line_starts` of the line that has this byte.
    fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset) - 1
    }

    /// Counted from one, in the span's own file.
    pub fn line_of(&self, span: Span) -> usize {
        self.line_at(span.start as usize) - self.line_at(self.part_of(span).start) + 1
    }

    pub fn locate(&self, span: Span) -> Location {
        let line_start = self.line_starts[self.line_at(span.start as usize)];
        let before = self.text[line_start..span.start as usize].trim_start_matches('\u{feff}');
        let column = before.encode_utf16().count() + 1;
        Location { file: self.part_of(span).file.name.clone(), line: self.line_of(span) as u32, column: column as u32 }
    }

    /// "line 5", or "line 5 of noise.wgsl" in a file that has a name or is imported.
    pub fn cite(&self, span: Span) -> String {
        let name = &self.part_of(span).file.name;
        let line = self.line_of(span);
        if name.starts_with('<') && !self.is_imported(span) {
            format!("line {line}")
        } else {
            format!("line {line} of {name}")
        }
    }

    /// The line on which the span starts, without its indent.
    pub fn quote(&self, span: Span) -> &str {
        let rest = &self.text[self.line_starts[self.line_at(span.start as usize)]..];
        rest.split(is_line_break).next().unwrap_or_default().trim_start_matches('\u{feff}').trim()
    }

    /// A compile error that quotes the line on which the span starts.
    pub fn error(&self, span: Span, message: fmt::Arguments) -> Error {
        error!(Compile, "{}: {message}\n    {:.QUOTED$}", self.cite(span), self.quote(span)).at(self.locate(span))
    }
}

/// The same code, whose errors read the same.
impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        let are_alike = |(a, b): (&Part, &Part)| {
            let have_same_scope =
                a.file.imports.iter().all(|import| b.file.sees(import)) && a.file.imports.len() == b.file.imports.len();
            a.start == b.start && a.file.name == b.file.name && have_same_scope
        };
        self.text == other.text
            && self.parts.len() == other.parts.len()
            && self.parts.iter().zip(&other.parts).all(are_alike)
    }
}
