//! The parser's place among the tokens, and the steps that all rules of the grammar are made of.

use super::{
    lexer::{Class, Token},
    source::Span,
    tree::{Kind, MAX_DEPTH, Node, NodeId, Tree},
};
use crate::{Error, Result};

const KEYWORDS: &str = "alias break case const const_assert continue continuing default discard else enable false fn \
    for if let loop override requires return struct switch true var while";

pub fn among(words: &str, word: &str) -> bool {
    words.split(' ').any(|other| other == word)
}

pub struct Cursor<'a> {
    pub tree: &'a mut Tree,
    tokens: Vec<Token>,
    at: usize,
    /// Where the last token that was taken ends.
    end: u32,
    depth: u32,
}

/// A rule of the grammar.
pub type Rule = fn(&mut Cursor) -> Result<NodeId>;

impl<'a> Cursor<'a> {
    pub fn new(tree: &'a mut Tree, tokens: Vec<Token>) -> Self {
        Self { tree, tokens, at: 0, end: 0, depth: 0 }
    }

    pub fn class(&self) -> Class {
        self.tokens[self.at].class
    }

    pub fn peek(&self) -> &str {
        self.tree.source.slice(self.tokens[self.at].span)
    }

    pub fn start(&self) -> u32 {
        self.tokens[self.at].span.start
    }

    pub fn next(&mut self) -> Span {
        let span = self.tokens[self.at].span;
        self.at += 1;
        self.end = span.end;
        span
    }

    /// Takes the token's first character, and leaves the rest as a token.
    pub fn split(&mut self) -> Span {
        let start = self.start();
        self.end = start + 1;
        self.tokens[self.at].span.start = self.end;
        Span { start, end: self.end }
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        if found {
            self.next();
        }
        found
    }

    pub fn error(&self, message: std::fmt::Arguments) -> Error {
        self.tree.source.error(self.tokens[self.at].span, message)
    }

    pub fn expected(&self, what: &str) -> Error {
        // What is missing at the end of a line belongs to that line.
        let span = if what == "';'" { Span { start: self.end, end: self.end } } else { self.tokens[self.at].span };
        let found = if self.class() == Class::End { "the end".into() } else { format!("'{:.40}'", self.peek()) };
        self.tree.source.error(span, format_args!("expected {what}, found {found}"))
    }

    pub fn expect(&mut self, text: &str) -> Result {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("'{text}'"))) }
    }

    pub fn identifier(&mut self) -> Result<Span> {
        if self.class() != Class::Word || among(KEYWORDS, self.peek()) {
            return Err(self.expected("a name"));
        }
        Ok(self.next())
    }

    fn too_deep(&self) -> Error {
        self.error(format_args!("this nests more than {MAX_DEPTH} levels deep; split it up"))
    }

    /// A node from `start` to the last token taken.
    pub fn node(&mut self, kind: Kind, start: u32, word: Span, children: Vec<NodeId>) -> Result<NodeId> {
        let depth = 1 + children.iter().map(|child| self.tree[*child].depth).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            return Err(self.too_deep());
        }
        let span = Span { start: start.min(self.end), end: self.end };
        self.tree.nodes.push(Node { kind, span, word, children, declaration: None, is_global: false, depth });
        Ok(self.tree.nodes.len() - 1)
    }

    /// A node with no word.
    pub fn plain(&mut self, kind: Kind, start: u32, children: Vec<NodeId>) -> Result<NodeId> {
        self.node(kind, start, Span::default(), children)
    }

    pub fn empty(&mut self) -> Result<NodeId> {
        self.plain(Kind::Empty, self.start(), Vec::new())
    }

    pub fn when(&mut self, is_present: bool, rule: Rule) -> Result<NodeId> {
        if is_present { rule(self) } else { self.empty() }
    }

    /// The rule, if `lead` comes first.
    pub fn after(&mut self, lead: &str, rule: Rule) -> Result<NodeId> {
        let is_present = self.eat(lead);
        self.when(is_present, rule)
    }

    /// The rule, as one more level of recursion.
    pub fn nested(&mut self, rule: Rule) -> Result<NodeId> {
        self.depth += 1;
        let result = if self.depth > MAX_DEPTH { Err(self.too_deep()) } else { rule(self) };
        self.depth -= 1;
        result
    }

    /// Items with commas between them, and perhaps after the last, up to and including `close`.
    pub fn separated(&mut self, close: &str, rule: Rule) -> Result<Vec<NodeId>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(rule(self)?);
            if self.peek() != close && !self.eat(",") {
                return Err(self.expected(&format!("',' or '{close}'")));
            }
        }
        Ok(items)
    }

    pub fn template(&mut self, rule: Rule) -> Result<Vec<NodeId>> {
        if self.class() == Class::TemplateStart && self.eat("<") { self.separated(">", rule) } else { Ok(Vec::new()) }
    }

    pub fn template_list(&mut self, rule: Rule) -> Result<NodeId> {
        let start = self.start();
        let items = self.template(rule)?;
        self.plain(Kind::List, start, items)
    }
}
