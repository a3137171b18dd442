//! Recursive descent over the tokens.

use std::ops::Range;

use super::{
    Id, Kind, MAX_DEPTH, Node, Tree,
    lexer::{Class, Token},
};
use crate::{Error, Result};

/// Binary operators, loosest first. WGSL forbids the mixes where this order would matter, and the browser says so.
const PRECEDENCE: [&str; 9] = ["||", "&&", "|", "^", "&", "== != < > <= >=", "<< >>", "+ -", "* / %"];
const ASSIGNMENTS: &str = "= += -= *= /= %= &= |= ^= <<= >>=";
const KEYWORDS: &str = "alias break case const const_assert continue continuing default discard else enable fn for if \
    let loop override requires return struct switch var while";

fn among(words: &str, word: &str) -> bool {
    words.split(' ').any(|other| other == word)
}

pub fn parse(tree: &mut Tree, tokens: &[Token]) -> Result {
    let mut parser = Parser { tree, tokens, at: 0, depth: 0 };
    while parser.class() != Class::End {
        if !parser.eat(";") {
            let declaration = parser.global()?;
            parser.tree.nodes[declaration].global = true;
            parser.tree.declarations.push(declaration);
        }
    }
    Ok(())
}

struct Parser<'a> {
    tree: &'a mut Tree,
    tokens: &'a [Token],
    at: usize,
    depth: u32,
}

type Rule<'a> = fn(&mut Parser<'a>) -> Result<Id>;

impl<'a> Parser<'a> {
    fn class(&self) -> Class {
        self.tokens[self.at].class
    }

    fn peek(&self) -> &str {
        &self.tree.code[self.tokens[self.at].span.clone()]
    }

    fn start(&self) -> usize {
        self.tokens[self.at].span.start
    }

    fn next(&mut self) -> Range<usize> {
        self.at += 1;
        self.tokens[self.at - 1].span.clone()
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.at += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> Error {
        // What is missing at the end of a line belongs to that line.
        let offset = if what == "';'" { self.tokens[self.at - 1].span.start } else { self.start() };
        let found = if self.class() == Class::End { "the end".into() } else { format!("'{}'", self.peek()) };
        self.tree.source.error_at(offset, format_args!("expected {what}, found {found}"))
    }

    fn expect(&mut self, text: &str) -> Result {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("'{text}'"))) }
    }

    fn identifier(&mut self) -> Result<Range<usize>> {
        if self.class() != Class::Word || among(KEYWORDS, self.peek()) {
            return Err(self.expected("a name"));
        }
        Ok(self.next())
    }

    fn too_deep(&self) -> Error {
        self.tree
            .source
            .error_at(self.start(), format_args!("this nests more than {MAX_DEPTH} levels deep; split it up"))
    }

    /// A node from `start` to the last token taken.
    fn node(&mut self, kind: Kind, start: usize, word: Range<usize>, children: Vec<Id>) -> Result<Id> {
        let end = self.at.checked_sub(1).map_or(0, |last| self.tokens[last].span.end);
        let depth = 1 + children.iter().map(|child| self.tree[*child].depth).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            return Err(self.too_deep());
        }
        let span = start.min(end)..end;
        self.tree.nodes.push(Node {
            kind,
            span,
            word,
            children,
            declaration: None,
            mutations: 0,
            global: false,
            is_pointer: false,
            depth,
        });
        Ok(self.tree.nodes.len() - 1)
    }

    fn plain(&mut self, kind: Kind, start: usize, children: Vec<Id>) -> Result<Id> {
        self.node(kind, start, 0..0, children)
    }

    fn when(&mut self, present: bool, rule: Rule<'a>) -> Result<Id> {
        if present { rule(self) } else { self.plain(Kind::Empty, self.start(), Vec::new()) }
    }

    fn after(&mut self, lead: &str, rule: Rule<'a>) -> Result<Id> {
        let present = self.eat(lead);
        self.when(present, rule)
    }

    fn nested(&mut self, rule: Rule<'a>) -> Result<Id> {
        self.depth += 1;
        let result = if self.depth > MAX_DEPTH { Err(self.too_deep()) } else { rule(self) };
        self.depth -= 1;
        result
    }

    fn separated(&mut self, close: &str, rule: Rule<'a>) -> Result<Vec<Id>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(rule(self)?);
            if self.peek() != close && !self.eat(",") {
                return Err(self.expected(&format!("',' or '{close}'")));
            }
        }
        Ok(items)
    }

    fn template(&mut self, rule: Rule<'a>) -> Result<Vec<Id>> {
        if self.class() == Class::TemplateStart && self.eat("<") { self.separated(">", rule) } else { Ok(Vec::new()) }
    }

    fn template_list(&mut self, rule: Rule<'a>) -> Result<Id> {
        let (start, items) = (self.start(), self.template(rule)?);
        self.plain(Kind::List, start, items)
    }

    fn attributes(&mut self) -> Result<Id> {
        let (start, mut attributes) = (self.start(), Vec::new());
        while self.peek() == "@" {
            let (start, word) = (self.next().start, self.identifier()?);
            let arguments = if self.eat("(") { self.separated(")", Self::expression)? } else { Vec::new() };
            attributes.push(self.node(Kind::Attribute, start, word, arguments)?);
        }
        self.plain(Kind::List, start, attributes)
    }

    fn global(&mut self) -> Result<Id> {
        let (start, attributes) = (self.start(), self.attributes()?);
        let declaration = match self.peek() {
            "fn" => return self.function(start, attributes),
            "struct" => {
                self.next();
                let name = self.identifier()?;
                self.expect("{")?;
                let fields = self.separated("}", |parser| parser.typed_name(Kind::Field))?;
                return self.node(Kind::Struct, start, name, fields);
            }
            "enable" | "requires" | "diagnostic" => {
                while self.peek() != ";" && self.class() != Class::End {
                    self.next();
                }
                self.plain(Kind::Directive, start, Vec::new())?
            }
            "const_assert" => self.keyword_statement(Kind::Assertion)?,
            "var" => self.declaration(Kind::Var, start, attributes)?,
            "const" => self.declaration(Kind::Const, start, attributes)?,
            "override" => self.declaration(Kind::Override, start, attributes)?,
            "alias" => self.declaration(Kind::Alias, start, attributes)?,
            _ => return Err(self.expected("a declaration")),
        };
        self.expect(";")?;
        Ok(declaration)
    }

    fn function(&mut self, start: usize, attributes: Id) -> Result<Id> {
        self.next();
        let name = self.identifier()?;
        let type_parameters = self.template_list(|parser| {
            let word = parser.identifier()?;
            parser.node(Kind::TypeParameter, word.start, word, Vec::new())
        })?;
        let list_start = self.start();
        self.expect("(")?;
        let parameters = self.separated(")", |parser| parser.typed_name(Kind::Parameter))?;
        let parameters = self.plain(Kind::List, list_start, parameters)?;
        let result = self.after("->", |parser| parser.attributes().and_then(|_| parser.name()))?;
        let body = self.block()?;
        self.node(Kind::Function, start, name, vec![attributes, type_parameters, parameters, result, body])
    }

    fn typed_name(&mut self, kind: Kind) -> Result<Id> {
        let (start, attributes) = (self.start(), self.attributes()?);
        let (name, template) = (self.identifier()?, self.when(false, Self::name)?);
        self.expect(":")?;
        let ty = self.name()?;
        self.node(kind, start, name, vec![attributes, template, ty])
    }

    fn declaration(&mut self, kind: Kind, start: usize, attributes: Id) -> Result<Id> {
        self.next();
        let (template, name) = (self.template_list(Self::name)?, self.identifier()?);
        let ty = self.after(":", Self::name)?;
        if !matches!(kind, Kind::Var | Kind::Override) && self.peek() != "=" {
            return Err(self.expected("'='"));
        }
        let value = self.after("=", Self::expression)?;
        self.node(kind, start, name, vec![attributes, template, ty, value])
    }

    fn block(&mut self) -> Result<Id> {
        self.attributes()?;
        let (start, mut statements) = (self.start(), Vec::new());
        self.expect("{")?;
        while !self.eat("}") {
            if self.class() == Class::End {
                return Err(self.expected("'}'"));
            } else if !self.eat(";") {
                statements.push(self.nested(Self::statement)?);
            }
        }
        self.plain(Kind::Block, start, statements)
    }

    fn statement(&mut self) -> Result<Id> {
        self.attributes()?;
        let start = self.start();
        if self.peek() == "{" {
            self.block()
        } else if self.eat("if") {
            let (condition, block) = (self.expression()?, self.block()?);
            let otherwise = self.after("else", |parser| parser.nested(Self::statement))?;
            self.plain(Kind::If, start, vec![condition, block, otherwise])
        } else if self.eat("for") {
            self.expect("(")?;
            let mut children = Vec::new();
            for (close, rule) in [(";", Self::simple as Rule), (";", Self::expression), (")", Self::simple)] {
                children.push(self.when(self.peek() != close, rule)?);
                self.expect(close)?;
            }
            children.push(self.block()?);
            self.plain(Kind::For, start, children)
        } else if among("while loop continuing", self.peek()) {
            let conditional = self.peek() == "while";
            self.next();
            let children = vec![self.when(conditional, Self::expression)?, self.block()?];
            self.plain(Kind::Loop, start, children)
        } else if self.eat("switch") {
            let mut children = vec![self.expression()?];
            self.expect("{")?;
            while !self.eat("}") {
                self.eat("case");
                while !among(": {", self.peek()) {
                    if !self.eat("default") && !self.eat(",") {
                        children.push(self.expression()?);
                    }
                }
                self.eat(":");
                children.push(self.block()?);
            }
            self.plain(Kind::Statement, start, children)
        } else {
            let statement = match self.peek() {
                "return" => self.keyword_statement(Kind::Return),
                "break" | "continue" | "discard" | "const_assert" => self.keyword_statement(Kind::Statement),
                _ => self.simple(),
            }?;
            self.expect(";")?;
            Ok(statement)
        }
    }

    fn keyword_statement(&mut self, kind: Kind) -> Result<Id> {
        let word = self.next();
        self.eat("if");
        let value = self.when(!among("; }", self.peek()), Self::expression)?;
        self.node(kind, word.start, word, vec![value])
    }

    /// What may stand in the head of a `for`.
    fn simple(&mut self) -> Result<Id> {
        let start = self.start();
        let kind = match self.peek() {
            "let" => Kind::Let,
            "var" => Kind::Var,
            "const" => Kind::Const,
            _ => Kind::Assign,
        };
        if kind != Kind::Assign {
            let attributes = self.plain(Kind::List, start, Vec::new())?;
            return self.declaration(kind, start, attributes);
        }
        let target = self.unary()?;
        if among("++ --", self.peek()) {
            let operator = self.next();
            self.node(kind, start, operator, vec![target])
        } else if among(ASSIGNMENTS, self.peek()) {
            let (operator, value) = (self.next(), self.expression()?);
            self.node(kind, start, operator, vec![target, value])
        } else if self.tree[target].kind == Kind::Call {
            Ok(target)
        } else {
            Err(self.expected("an assignment or a call"))
        }
    }

    fn expression(&mut self) -> Result<Id> {
        self.binary(0)
    }

    fn binary(&mut self, loosest: usize) -> Result<Id> {
        let (start, mut left) = (self.start(), self.nested(Self::unary)?);
        while self.class() == Class::Symbol
            && let Some(level) = (loosest..PRECEDENCE.len()).find(|level| among(PRECEDENCE[*level], self.peek()))
        {
            let (operator, right) = (self.next(), self.binary(level + 1)?);
            left = self.node(Kind::Binary, start, operator, vec![left, right])?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Id> {
        let start = self.start();
        if among("- ! ~ * &", self.peek()) {
            let (operator, operand) = (self.next(), self.nested(Self::unary)?);
            return self.node(Kind::Unary, start, operator, vec![operand]);
        }
        let mut value = self.primary()?;
        loop {
            value = if self.eat("[") {
                let index = self.expression()?;
                self.expect("]")?;
                self.plain(Kind::Index, start, vec![value, index])?
            } else if self.eat(".") {
                let member = self.identifier()?;
                self.node(Kind::Member, start, member, vec![value])?
            } else {
                return Ok(value);
            };
        }
    }

    fn primary(&mut self) -> Result<Id> {
        let start = self.start();
        if self.class() == Class::Number || among("true false", self.peek()) {
            let word = self.next();
            self.node(Kind::Literal, start, word, Vec::new())
        } else if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            self.plain(Kind::Paren, start, vec![inner])
        } else if self.class() == Class::Word {
            let mut children = vec![self.name()?];
            if !self.eat("(") {
                return Ok(children[0]);
            }
            children.extend(self.separated(")", Self::expression)?);
            self.plain(Kind::Call, start, children)
        } else {
            Err(self.expected("an expression"))
        }
    }

    fn name(&mut self) -> Result<Id> {
        let (word, arguments) = (self.identifier()?, self.template(Self::expression)?);
        self.node(Kind::Name, word.start, word, arguments)
    }
}
