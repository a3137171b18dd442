//! Tokens, with WGSL's rule for telling template brackets from comparisons.

use super::source::{Source, Span, is_line_break};
use crate::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Word,
    Number,
    /// In double quotes, for `print`.
    Text,
    Symbol,
    TemplateStart,
    TemplateEnd,
    End,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub class: Class,
    pub span: Span,
}

const LONG_SYMBOLS: &str = "<<= >>= && || -> << >> <= >= == != ++ -- += -= *= /= %= &= |= ^=";
const SHORT_SYMBOLS: &str = "&|^~!+-*/%<>=()[]{}@,.:;";

/// The last token is `Class::End`.
pub fn tokenize(source: &Source) -> Result<Vec<Token>> {
    let mut tokens = Tokens::default();
    let mut start = 0;
    while let Some(first) = source.text[start..].chars().next() {
        let rest = &source.text[start..];
        let here = Span::from(start..start);
        let (class, length) = if rest.starts_with("//") {
            (None, rest.find(is_line_break).unwrap_or(rest.len()))
        } else if rest.starts_with("/*") {
            (None, block_comment(rest).ok_or_else(|| source.error(here, format_args!("this comment has no end")))?)
        } else if is_blank(first) {
            (None, first.len_utf8())
        } else if rest.starts_with("kg_") {
            return Err(source.error(here, format_args!("names that start with 'kg_' are reserved")));
        } else if is_in_word(first) && !first.is_ascii_digit() {
            (Some(Class::Word), rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()))
        } else if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            (Some(Class::Number), number(rest.as_bytes()))
        } else if first == '"' {
            (Some(Class::Text), quoted(rest).ok_or_else(|| source.error(here, format_args!("this text has no end")))?)
        } else if first == '>' && tokens.close_template() {
            (Some(Class::TemplateEnd), 1)
        } else if SHORT_SYMBOLS.contains(first) {
            (Some(Class::Symbol), LONG_SYMBOLS.split(' ').find(|symbol| rest.starts_with(symbol)).map_or(1, str::len))
        } else if first.is_ascii_graphic() {
            return Err(source.error(here, format_args!("unexpected character '{first}'")));
        } else {
            // It may be invisible, or look like another.
            return Err(source.error(here, format_args!("unexpected character '{first}' (U+{:04X})", first as u32)));
        };
        if let Some(class) = class {
            tokens.push(Token { class, span: (start..start + length).into() }, &rest[..length]);
        }
        start += length;
    }
    let end = tokens.list.last().map_or(0, |last| last.span.end);
    tokens.list.push(Token { class: Class::End, span: Span { start: end, end } });
    Ok(tokens.list)
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200e}' | '\u{200f}')
}

/// The browser judges which letters a name may have, as Unicode's tables would add kilobytes. This leaves out the
/// signs that get pasted into code, and the characters for private use.
fn is_in_word(character: char) -> bool {
    match character {
        '_' | 'ª' | 'µ' | '·' | 'º' | '‿' | '⁀' | '⁔' | 'ⁱ' | 'ⁿ' | 'ₐ'..='ₜ' | '\u{20d0}'..'←' => {
            true
        }
        ..'À' | '×' | '÷' => character.is_ascii_alphanumeric(),
        '\u{2000}'..'\u{200c}' | '\u{200e}'..'\u{2c00}' | '\u{e000}'..'\u{f900}' | '\u{f0000}'.. => false,
        _ => !is_blank(character),
    }
}

fn block_comment(text: &str) -> Option<usize> {
    let mut at = 0;
    let mut depth = 0;
    loop {
        let change = match text.as_bytes().get(at..at + 2)? {
            b"/*" => 1,
            b"*/" => -1,
            _ => 0,
        };
        depth += change;
        at += if change == 0 { 1 } else { 2 };
        if depth == 0 {
            return Some(at);
        }
    }
}

/// It ends on its own line, at the next double quote.
fn quoted(text: &str) -> Option<usize> {
    let line = text.split(is_line_break).next()?;
    Some(line[1..].find('"')? + 2)
}

/// Only finds the end of the literal.
fn number(text: &[u8]) -> usize {
    let exponent = if text.len() > 1 && text[1] | 0x20 == b'x' { b'p' } else { b'e' };
    let continues = |at: usize| match text[at] {
        b'+' | b'-' => text[at - 1] | 0x20 == exponent,
        byte => byte == b'.' || byte.is_ascii_alphanumeric(),
    };
    (1..text.len()).find(|at| !continues(*at)).unwrap_or(text.len())
}

/// A `<` that may yet open a template.
struct Candidate {
    token: usize,
    /// Of brackets.
    depth: u32,
}

#[derive(Default)]
struct Tokens {
    list: Vec<Token>,
    candidates: Vec<Candidate>,
    depth: u32,
}

impl Tokens {
    fn close_template(&mut self) -> bool {
        let Some(start) = self.candidates.pop_if(|candidate| candidate.depth == self.depth) else { return false };
        self.list[start.token].class = Class::TemplateStart;
        true
    }

    fn push(&mut self, token: Token, text: &str) {
        match text {
            "<" if self.list.last().is_some_and(|last| last.class == Class::Word) => {
                self.candidates.push(Candidate { token: self.list.len(), depth: self.depth });
            }
            "(" | "[" => self.depth += 1,
            ")" | "]" | "&&" | "||" => {
                while self.candidates.pop_if(|candidate| candidate.depth >= self.depth).is_some() {}
                self.depth = self.depth.saturating_sub(u32::from(text.len() == 1));
            }
            "==" | "!=" | "<=" | ">=" => {}
            _ if text.ends_with(['=', ';', '{', ':']) => self.candidates.clear(),
            _ => {}
        }
        self.list.push(token);
    }
}
