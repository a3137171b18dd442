//! Tokens, with WGSL's rule for telling template brackets from comparisons.

use std::ops::Range;

use super::{Source, is_line_break};
use crate::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Word,
    Number,
    Symbol,
    TemplateStart,
    TemplateEnd,
    End,
}

#[derive(Clone)]
pub struct Token {
    pub class: Class,
    pub span: Range<usize>,
}

const LONG_SYMBOLS: &str = "<<= >>= && || -> << >> <= >= == != ++ -- += -= *= /= %= &= |= ^=";
const SHORT_SYMBOLS: &str = "&|^~!+-*/%<>=()[]{}@,.:;";

/// Gives the text with comments and odd spaces blanked, at the same offsets, and its tokens.
pub fn tokenize(source: &Source) -> Result<(String, Vec<Token>)> {
    let text = &source.text;
    let mut code = String::with_capacity(text.len());
    let mut tokens = Tokens::default();
    while let Some(first) = text[code.len()..].chars().next() {
        let (start, rest) = (code.len(), &text[code.len()..]);
        let blank = if rest.starts_with("//") {
            rest.find(is_line_break).unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            block_comment(rest).ok_or_else(|| source.error_at(start, format_args!("this comment has no end")))?
        } else if is_blank(first) {
            first.len_utf8()
        } else {
            0
        };
        if blank > 0 {
            code.extend((start..start + blank).map(|offset| if source.ends_line(offset) { '\n' } else { ' ' }));
            continue;
        }
        let (class, length) = if is_in_word(first) && !first.is_ascii_digit() {
            if rest.starts_with("kg_") {
                return Err(source.error_at(start, format_args!("names that start with 'kg_' are reserved")));
            }
            (Class::Word, rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()))
        } else if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            (Class::Number, number(rest.as_bytes()))
        } else if first == '>' && tokens.close_template() {
            (Class::TemplateEnd, 1)
        } else if SHORT_SYMBOLS.contains(first) {
            (Class::Symbol, LONG_SYMBOLS.split(' ').find(|symbol| rest.starts_with(symbol)).map_or(1, str::len))
        } else {
            return Err(source.error_at(start, format_args!("unexpected character '{first}'")));
        };
        tokens.push(Token { class, span: start..start + length }, &rest[..length]);
        code.push_str(&rest[..length]);
    }
    let end = code.trim_end().len();
    tokens.list.push(Token { class: Class::End, span: end..end });
    Ok((code, tokens.list))
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200e}' | '\u{200f}')
}

/// The browser judges which letters a name may have, as Unicode's tables would add kilobytes. This leaves out the
/// signs that get pasted into code, and the characters for private use, which stand for holes.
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
    let (mut at, mut depth) = (0, 0);
    loop {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (at, depth) = (at + 2, depth + 1),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
}

/// Only finds the end: the literal stays text, and the browser judges it.
fn number(text: &[u8]) -> usize {
    let exponent = if text.len() > 1 && text[1] | 0x20 == b'x' { b'p' } else { b'e' };
    let continues = |at: usize| match text[at] {
        b'+' | b'-' => text[at - 1] | 0x20 == exponent,
        byte => byte == b'.' || byte.is_ascii_alphanumeric(),
    };
    (1..text.len()).find(|at| !continues(*at)).unwrap_or(text.len())
}

#[derive(Default)]
struct Tokens {
    list: Vec<Token>,
    /// Each `<` that may yet open a template, with the bracket depth there.
    candidates: Vec<(usize, u32)>,
    depth: u32,
}

impl Tokens {
    fn close_template(&mut self) -> bool {
        let start = self.candidates.pop_if(|candidate| candidate.1 == self.depth);
        start.inspect(|start| self.list[start.0].class = Class::TemplateStart).is_some()
    }

    fn push(&mut self, token: Token, text: &str) {
        match text {
            "<" if self.list.last().is_some_and(|last| last.class == Class::Word) => {
                self.candidates.push((self.list.len(), self.depth));
            }
            "(" | "[" => self.depth += 1,
            ")" | "]" | "&&" | "||" => {
                while self.candidates.pop_if(|candidate| candidate.1 >= self.depth).is_some() {}
                self.depth = self.depth.saturating_sub(u32::from(text.len() == 1));
            }
            "==" | "!=" | "<=" | ">=" => {}
            _ if text.ends_with(['=', ';', '{', ':']) => self.candidates.clear(),
            _ => {}
        }
        self.list.push(token);
    }
}
