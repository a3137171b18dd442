//! Finished WGSL, and the way back from it to the user's source.
//!
//! While a shader is put together, each mark travels within the text, as characters for private use that no source
//! can hold. `Shader::assemble` takes them out.

use std::rc::Rc;

use crate::{
    Error,
    error::error,
    ir::Code,
    kernel::Instance,
    syntax::{Source, Span},
    util::Shared,
};

/// The first character of each kind of mark. An offset takes two: its high bits, then its low bits.
const KERNEL: u32 = 0xF_0000;
const HIGH_BITS: u32 = 0xF_8000;
const LOW_BITS: u32 = 0x10_0000;
const LOW_BIT_COUNT: u32 = 15;
/// What follows is generated.
const END: char = '\u{E000}';

pub struct Shader {
    pub text: Rc<str>,
    /// For each storage binding.
    pub writable: Vec<bool>,
    /// Each kernel's source and name.
    kernels: Vec<(Rc<Source>, String)>,
    marks: Vec<Mark>,
}

/// From byte `start` of the shader on, the text stands for `origin` of that kernel's source, or is generated.
struct Mark {
    start: u32,
    kernel: u32,
    origin: Option<u32>,
}

/// The code of the kernel with this number, with its marks within the text.
pub fn marked(kernel: usize, code: &Code) -> String {
    let mut text = String::with_capacity(2 * code.text.len());
    let mut copied = 0;
    text.extend(char::from_u32(KERNEL + kernel as u32));
    for (offset, span) in &code.marks {
        text.push_str(&code.text[copied..*offset]);
        let parts = [HIGH_BITS + (span.start >> LOW_BIT_COUNT), LOW_BITS + span.start % (1 << LOW_BIT_COUNT)];
        text.extend(parts.into_iter().filter_map(char::from_u32));
        copied = *offset;
    }
    text.push_str(&code.text[copied..]);
    text.push(END);
    text
}

/// A message without the prefixes of generated names, and without Firefox's quotation of the generated code.
fn in_the_users_words(message: &str) -> String {
    let unquoted: String = message.split_inclusive('\n').filter(|line| !line.contains(['│', '┌'])).collect();
    let mut pieces = unquoted.trim().split("kg_");
    let mut words = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_tag = |tag: &str| tag.ends_with(|c: char| c.is_ascii_hexdigit()) && !tag.contains(' ');
        words.push_str(piece.split_once('_').filter(|(tag, _)| is_tag(tag)).map_or(piece, |(_, name)| name));
    }
    words
}

impl Shader {
    pub(super) fn assemble(marked: &str, instances: &[Shared<Instance>], writable: Vec<bool>) -> Self {
        let mut text = String::with_capacity(marked.len());
        let mut marks = Vec::new();
        let mut kernel = 0;
        let mut high_bits = 0;
        for character in marked.chars() {
            let start = text.len() as u32;
            match character as u32 {
                code @ LOW_BITS.. => marks.push(Mark { start, kernel, origin: Some(high_bits + (code - LOW_BITS)) }),
                code @ HIGH_BITS.. => high_bits = (code - HIGH_BITS) << LOW_BIT_COUNT,
                code @ KERNEL.. => kernel = code - KERNEL,
                _ if character == END => marks.push(Mark { start, kernel, origin: None }),
                _ => text.push(character),
            }
        }
        let kernels =
            instances.iter().map(|instance| (instance.kernel.source.clone(), instance.name().into())).collect();
        Self { text: text.into(), writable, kernels, marks }
    }

    /// Firefox locates an error at its whole function, and draws carets under the fault in a quotation of the code.
    fn underlined(&self, message: &str) -> Option<usize> {
        let quoted = message.lines().filter_map(|line| line.split_once('│'));
        let carets = |((number, _), (_, under)): ((&str, &str), (&str, &str))| {
            let column = under.chars().position(|c| c == '^')?;
            let margin = if under.contains('│') { 3 } else { 1 };
            let lines_before = number.trim().parse::<usize>().ok()?.checked_sub(1)?;
            let start: usize = self.text.split_inclusive('\n').take(lines_before).map(str::len).sum();
            under.trim_start_matches([' ', '│']).starts_with('^').then_some(start + column.saturating_sub(margin))
        };
        quoted.clone().zip(quoted.skip(1)).filter_map(carets).last()
    }

    fn mark_at(&self, offset: usize) -> Option<&Mark> {
        let after = self.marks.partition_point(|mark| mark.start as usize <= offset);
        // A function's first mark comes after its name, on the same line.
        let is_on_this_line =
            |mark: &&Mark| self.text.get(offset..mark.start as usize).is_some_and(|gap| !gap.contains('\n'));
        let enclosing = self.marks[..after].last().filter(|mark| mark.origin.is_some());
        enclosing.or(self.marks.get(after).filter(is_on_this_line))
    }

    /// The browser's message about the text at `offset`, in the user's names and at the user's line.
    pub fn error(&self, offset: Option<usize>, message: &str) -> Error {
        let mark = self.underlined(message).or(offset).and_then(|offset| self.mark_at(offset));
        let message = in_the_users_words(message);
        let (source, name) = &self.kernels[mark.map_or(0, |mark| mark.kernel as usize)];
        let error = match mark.and_then(|mark| mark.origin) {
            Some(start) => source.error(Span { start, end: start }, format_args!("{message}")),
            None => error!(Compile, "{message}"),
        };
        error.within(format_args!("kernel '{name}'"))
    }
}
