//! The front end: source text to a syntax tree with resolved names.
//!
//! Every node keeps its span, and its children lie within it in source order. Later stages print a node by copying
//! its text and replacing only the children that they change, so what they do not understand passes through intact.

mod lexer;
mod parser;
mod resolve;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;

use std::{fmt, ops::Range};

use crate::{Error, Result, error::error};

pub type Id = usize;

pub const MAX_SOURCE_BYTES: usize = 1 << 20;
pub const MAX_LINES: usize = 65_000;
/// How deep the tree may be. Browsers refuse expressions of about this depth.
pub const MAX_DEPTH: u32 = 256;

/// What a node is. The comments list its children; one that is left out is `Empty`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Empty,
    List,
    Literal,
    /// Template arguments.
    Name,
    /// The callee, then the arguments.
    Call,
    /// Base, index.
    Index,
    /// Base; the word is the member.
    Member,
    Unary,
    Binary,
    Paren,
    Attribute,
    Block,
    /// Target and, but for `++` and `--`, value; the word is the operator.
    Assign,
    /// Condition, block, else.
    If,
    /// Start, condition, step, block.
    For,
    /// `while`, `loop` and `continuing`.
    Loop,
    Return,
    /// `switch`, its cases, and statements that only need printing.
    Statement,
    /// The declarations from here to `Alias` have attributes, template arguments, a type and a value.
    Let,
    Var,
    Const,
    Override,
    Parameter,
    Field,
    TypeParameter,
    Alias,
    /// Fields.
    Struct,
    /// Attributes, type parameters, parameters, result type, block.
    Function,
    Assertion,
    Directive,
}

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Range<usize>,
    /// The name, operator or literal.
    pub word: Range<usize>,
    pub children: Vec<Id>,
    /// For a name: what it refers to, unless that is built in.
    pub declaration: Option<Id>,
    /// For a variable: how often it is assigned or has its address taken.
    pub mutations: u32,
    pub global: bool,
    /// For an expression: it is `&…`, or names a pointer.
    pub is_pointer: bool,
    /// The levels of nodes from this one down.
    pub depth: u32,
}

/// Source text, with its lines counted.
#[derive(Debug)]
pub struct Source {
    text: String,
    line_starts: Vec<usize>,
}

/// WGSL's list.
fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl Source {
    fn new(text: &str) -> Result<Self> {
        let ends_line = |(offset, found): &(usize, &str)| *found != "\r" || !text[offset + 1..].starts_with('\n');
        let breaks = text.match_indices(is_line_break).filter(ends_line);
        let starts = std::iter::once(0).chain(breaks.map(|(offset, found)| offset + found.len()));
        let line_starts: Vec<usize> = starts.take(MAX_LINES + 1).collect();
        if text.len() > MAX_SOURCE_BYTES || line_starts.len() > MAX_LINES {
            return Err(error!(Limit, "a source may have {MAX_SOURCE_BYTES} bytes in {MAX_LINES} lines; split it"));
        }
        Ok(Self { text: text.into(), line_starts })
    }

    /// Whether this is the last byte of a line break.
    fn ends_line(&self, offset: usize) -> bool {
        self.line_starts.binary_search(&(offset + 1)).is_ok()
    }

    /// Counted from one.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    /// An error that quotes the line.
    pub fn error_on(&self, line: usize, message: fmt::Arguments) -> Error {
        let text = self.text[self.line_starts[line - 1]..].split(is_line_break).next().unwrap_or_default().trim();
        let end = text.char_indices().nth(200).map_or(text.len(), |(at, _)| at);
        let location = crate::Location { file: "<kernel>".into(), line: line as u32, column: 1 };
        error!(Compile, "line {line}: {message}\n    {}", &text[..end]).at(location)
    }

    fn error_at(&self, offset: usize, message: fmt::Arguments) -> Error {
        self.error_on(self.line_of(offset), message)
    }
}

#[derive(Debug)]
pub struct Tree {
    pub source: Source,
    /// The source with its comments blanked.
    pub code: String,
    pub nodes: Vec<Node>,
    pub declarations: Vec<Id>,
}

impl std::ops::Index<Id> for Tree {
    type Output = Node;
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Tree {
    pub fn parse(text: &str) -> Result<Tree> {
        let source = Source::new(text)?;
        let (code, tokens) = lexer::tokenize(&source)?;
        let mut tree = Tree { source, code, nodes: Vec::new(), declarations: Vec::new() };
        parser::parse(&mut tree, &tokens)?;
        resolve::resolve(&mut tree)?;
        Ok(tree)
    }

    pub fn word(&self, id: Id) -> &str {
        &self.code[self[id].word.clone()]
    }

    pub fn text(&self, id: Id) -> &str {
        &self.code[self[id].span.clone()]
    }

    pub fn child(&self, id: Id, position: usize) -> Id {
        self[id].children[position]
    }

    /// The child at `position`, unless it was left out.
    pub fn optional(&self, id: Id, position: usize) -> Option<Id> {
        self[id].children.get(position).copied().filter(|child| self[*child].kind != Kind::Empty)
    }

    /// The items of the list at `position`.
    pub fn list(&self, id: Id, position: usize) -> &[Id] {
        &self[self.child(id, position)].children
    }

    pub fn declared_type(&self, declaration: Id) -> Option<Id> {
        self.optional(declaration, 2)
    }

    pub fn declared_value(&self, declaration: Id) -> Option<Id> {
        self.optional(declaration, 3)
    }

    /// `storage` in `var<storage, read>`.
    pub fn address_space(&self, variable: Id) -> &str {
        self.list(variable, 1).first().map_or("", |space| self.word(*space))
    }

    pub fn attribute(&self, declaration: Id, name: &str) -> Option<Id> {
        self.list(declaration, 0).iter().copied().find(|attribute| self.word(*attribute) == name)
    }

    /// The word of a name that the source does not declare.
    pub fn builtin(&self, id: Id) -> Option<&str> {
        (self[id].kind == Kind::Name && self[id].declaration.is_none()).then(|| self.word(id))
    }

    /// The declaration of `kind` that a name refers to.
    pub fn refers_to(&self, name: Id, kind: Kind) -> Option<Id> {
        self[name].declaration.filter(|declaration| self[*declaration].kind == kind)
    }

    /// The built-in function that a call names. A parameter may be called `shape` or `copy` and leave it in reach.
    pub fn builtin_callee(&self, callee: Id) -> Option<&str> {
        self[callee].declaration.is_none_or(|declaration| !self[declaration].global).then(|| self.word(callee))
    }

    /// Whether a type is a pointer, by any alias.
    pub fn is_pointer_type(&self, ty: Id) -> bool {
        let aliased = |ty: &Id| self.declared_value(self.refers_to(*ty, Kind::Alias)?);
        let mut names = std::iter::successors(Some(ty), aliased).take(2 * MAX_DEPTH as usize);
        names.any(|name| self.builtin(name) == Some("ptr"))
    }

    /// Whether an expression names nothing whose value comes only when the kernel runs.
    pub fn is_constant(&self, id: Id) -> bool {
        let varies = |declaration: Id| {
            matches!(self[declaration].kind, Kind::Let | Kind::Var | Kind::Parameter | Kind::Function)
        };
        !self[id].declaration.is_some_and(varies) && self[id].children.iter().all(|child| self.is_constant(*child))
    }

    /// Whether the parts of a `for` declare a counter, compare it, and change it in the step alone.
    pub fn counts(&self, parts: &[Id]) -> bool {
        let (counter, test, step) = (parts[0], parts[1], parts[2]);
        let names_counter = |id: Id| self.optional(id, 0).is_some_and(|name| self[name].declaration == Some(counter));
        let is_counter = self[counter].kind == Kind::Var && self[counter].mutations == 1;
        is_counter && self[test].kind == Kind::Binary && names_counter(test) && names_counter(step)
    }

    pub fn error(&self, id: Id, message: fmt::Arguments) -> Error {
        self.source.error_at(self[id].span.start, message)
    }
}

/// Returns a compile error that points at a node.
macro_rules! reject {
    ($tree:expr, $id:expr, $($message:tt)+) => { return Err($tree.error($id, format_args!($($message)+))) };
}
pub(crate) use reject;
