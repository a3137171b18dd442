//! The grammar of statements.

use super::{
    cursor::{Cursor, Rule, among},
    expressions::{attributes, expression, name, unary},
    lexer::Class,
    tree::{Kind, NodeId},
};
use crate::Result;

const ASSIGNMENTS: &str = "= += -= *= /= %= &= |= ^= <<= >>=";

/// A declaration from its keyword on, with no semicolon.
pub fn declaration(cursor: &mut Cursor, kind: Kind, start: u32, attributes: NodeId) -> Result<NodeId> {
    cursor.next();
    let template = cursor.template_list(name)?;
    let word = cursor.identifier()?;
    let ty = cursor.after(":", name)?;
    if !matches!(kind, Kind::Var | Kind::Override) && cursor.peek() != "=" {
        return Err(cursor.expected("'='"));
    }
    let value = cursor.after("=", expression)?;
    cursor.node(kind, start, word, vec![attributes, template, ty, value])
}

pub fn assertion(cursor: &mut Cursor) -> Result<NodeId> {
    let start = cursor.next().start;
    let condition = expression(cursor)?;
    cursor.plain(Kind::Assertion, start, vec![condition])
}

pub fn block(cursor: &mut Cursor) -> Result<NodeId> {
    attributes(cursor)?;
    let start = cursor.start();
    let mut statements = Vec::new();
    cursor.expect("{")?;
    while !cursor.eat("}") {
        if cursor.class() == Class::End {
            return Err(cursor.expected("'}'"));
        } else if !cursor.eat(";") {
            statements.push(cursor.nested(statement)?);
        }
    }
    cursor.plain(Kind::Block, start, statements)
}

fn statement(cursor: &mut Cursor) -> Result<NodeId> {
    attributes(cursor)?;
    match cursor.peek() {
        "{" => block(cursor),
        "if" => branch(cursor),
        "switch" => switch(cursor),
        "for" => for_loop(cursor),
        "while" | "loop" => while_loop(cursor),
        "continuing" => {
            let start = cursor.next().start;
            let body = block(cursor)?;
            cursor.plain(Kind::Continuing, start, vec![body])
        }
        word => {
            let rule: Rule = match word {
                "return" | "break" | "continue" | "discard" => jump,
                "const_assert" => assertion,
                _ => simple,
            };
            let statement = rule(cursor)?;
            cursor.expect(";")?;
            Ok(statement)
        }
    }
}

fn branch(cursor: &mut Cursor) -> Result<NodeId> {
    let start = cursor.next().start;
    let condition = expression(cursor)?;
    let accept = block(cursor)?;
    let reject = cursor.after("else", |cursor| cursor.nested(if cursor.peek() == "if" { branch } else { block }))?;
    cursor.plain(Kind::If, start, vec![condition, accept, reject])
}

fn switch(cursor: &mut Cursor) -> Result<NodeId> {
    let start = cursor.next().start;
    let mut children = vec![expression(cursor)?];
    attributes(cursor)?;
    cursor.expect("{")?;
    while !cursor.eat("}") {
        children.push(case(cursor)?);
    }
    cursor.plain(Kind::Switch, start, children)
}

fn case(cursor: &mut Cursor) -> Result<NodeId> {
    let start = cursor.start();
    if cursor.peek() != "default" && !cursor.eat("case") {
        return Err(cursor.expected("'case', 'default' or '}'"));
    }
    let mut selectors = Vec::new();
    loop {
        let is_default = cursor.eat("default");
        selectors.push(cursor.when(!is_default, expression)?);
        if !cursor.eat(",") || among(": { @", cursor.peek()) {
            break;
        }
    }
    let selectors = cursor.plain(Kind::List, start, selectors)?;
    cursor.eat(":");
    let body = block(cursor)?;
    cursor.plain(Kind::Case, start, vec![selectors, body])
}

fn for_loop(cursor: &mut Cursor) -> Result<NodeId> {
    let start = cursor.next().start;
    cursor.expect("(")?;
    let mut children = Vec::new();
    for (close, rule) in [(";", simple as Rule), (";", expression), (")", update)] {
        children.push(cursor.when(cursor.peek() != close, rule)?);
        cursor.expect(close)?;
    }
    children.push(block(cursor)?);
    cursor.plain(Kind::For, start, children)
}

fn while_loop(cursor: &mut Cursor) -> Result<NodeId> {
    let has_condition = cursor.peek() == "while";
    let start = cursor.next().start;
    let condition = cursor.when(has_condition, expression)?;
    let body = block(cursor)?;
    cursor.plain(Kind::While, start, vec![condition, body])
}

fn jump(cursor: &mut Cursor) -> Result<NodeId> {
    let kind = match cursor.peek() {
        "return" => Kind::Return,
        "break" => Kind::Break,
        "continue" => Kind::Continue,
        _ => Kind::Discard,
    };
    let start = cursor.next().start;
    let has_value = match kind {
        Kind::Return => !among("; }", cursor.peek()),
        _ => kind == Kind::Break && cursor.eat("if"),
    };
    let value = cursor.when(has_value, expression)?;
    cursor.plain(kind, start, vec![value])
}

/// What may start a `for`.
fn simple(cursor: &mut Cursor) -> Result<NodeId> {
    let kind = match cursor.peek() {
        "let" => Kind::Let,
        "var" => Kind::Var,
        "const" => Kind::Const,
        _ => return update(cursor),
    };
    let start = cursor.start();
    let attributes = cursor.plain(Kind::List, start, Vec::new())?;
    declaration(cursor, kind, start, attributes)
}

/// An assignment or a call.
fn update(cursor: &mut Cursor) -> Result<NodeId> {
    let start = cursor.start();
    let target = unary(cursor)?;
    if among("++ --", cursor.peek()) {
        let operator = cursor.next();
        cursor.node(Kind::Assign, start, operator, vec![target])
    } else if among(ASSIGNMENTS, cursor.peek()) {
        let operator = cursor.next();
        let value = expression(cursor)?;
        cursor.node(Kind::Assign, start, operator, vec![target, value])
    } else if cursor.tree[target].kind == Kind::Call {
        Ok(target)
    } else {
        Err(cursor.expected("an assignment or a call"))
    }
}
