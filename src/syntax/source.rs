//! A source's text, and errors that point into it.

use std::{fmt, ops::Range};

use crate::{Error, Location, Result, error::error};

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
    pub text: String,
    file: &'static str,
    line_starts: Vec<usize>,
}

/// WGSL's list.
pub fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl Source {
    pub fn new(text: &str, file: &'static str) -> Result<Self> {
        let ends_line = |(offset, found): &(usize, &str)| *found != "\r" || !text[offset + 1..].starts_with('\n');
        let breaks = text.match_indices(is_line_break).filter(ends_line);
        let starts = std::iter::once(0).chain(breaks.map(|(offset, found)| offset + found.len()));
        let line_starts: Vec<usize> = starts.take(MAX_LINES + 1).collect();
        if text.len() > MAX_SOURCE_BYTES || line_starts.len() > MAX_LINES {
            return Err(error!(Limit, "a source may have {MAX_SOURCE_BYTES} bytes in {MAX_LINES} lines; split it"));
        }
        Ok(Self { text: text.into(), file, line_starts })
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// Counted from one.
    pub fn line_of(&self, span: Span) -> usize {
        self.line_starts.partition_point(|start| *start <= span.start as usize)
    }

    /// A compile error that quotes the line on which the span starts.
    pub fn error(&self, span: Span, message: fmt::Arguments) -> Error {
        let line = self.line_of(span);
        let line_start = self.line_starts[line - 1];
        let before = self.text[line_start..span.start as usize].trim_start_matches('\u{feff}');
        let column = before.encode_utf16().count() + 1;
        let quoted = self.text[line_start..].split(is_line_break).next().unwrap_or_default().trim();
        let location = Location { file: self.file.into(), line: line as u32, column: column as u32 };
        error!(Compile, "line {line}: {message}\n    {quoted:.QUOTED$}").at(location)
    }
}
