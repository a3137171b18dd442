//! The grammar of expressions, types and attributes.

use super::{
    cursor::{Cursor, among},
    lexer::Class,
    tree::{Kind, NodeId, reject},
};
use crate::Result;

/// Binary operators, loosest first.
const PRECEDENCE: [&str; 9] = ["||", "&&", "|", "^", "&", COMPARISONS, "<< >>", "+ -", "* / %"];
const COMPARISONS: &str = "== != < > <= >=";
const SEVERITIES: &str = "error warning info off";

pub fn expression(cursor: &mut Cursor) -> Result<NodeId> {
    binary(cursor, 0)
}

/// Whether WGSL lets the result of `inner` be an operand of `outer` with no brackets.
fn may_mix(outer: &str, inner: &str) -> bool {
    match outer {
        "|" | "^" | "&" => inner == outer,
        "<<" | ">>" => false,
        "||" | "&&" => inner == outer || !among("|| && | ^ &", inner),
        _ => !among(COMPARISONS, inner),
    }
}

fn binary(cursor: &mut Cursor, loosest: usize) -> Result<NodeId> {
    let start = cursor.start();
    let mut left = cursor.nested(unary)?;
    while cursor.class() == Class::Symbol {
        // Within an expression, `a--1` subtracts -1.
        let is_double_minus = cursor.peek() == "--";
        let symbol = if is_double_minus { "-" } else { cursor.peek() };
        let Some(level) = (loosest..PRECEDENCE.len()).find(|level| among(PRECEDENCE[*level], symbol)) else { break };
        let operator = if is_double_minus { cursor.split() } else { cursor.next() };
        let right = binary(cursor, level + 1)?;
        let tree = &*cursor.tree;
        let outer = tree.source.slice(operator);
        let is_unclear = |operand: &NodeId| tree[*operand].kind == Kind::Binary && !may_mix(outer, tree.word(*operand));
        if let Some(operand) = [left, right].into_iter().find(is_unclear) {
            reject!(tree, operand, "mixing '{}' and '{outer}' needs parentheses", tree.word(operand));
        }
        left = cursor.node(Kind::Binary, start, operator, vec![left, right])?;
    }
    Ok(left)
}

pub fn unary(cursor: &mut Cursor) -> Result<NodeId> {
    let start = cursor.start();
    if among("- ! ~ * & --", cursor.peek()) {
        let is_after_operator = cursor.peek() == "--" && cursor.tree.source.text[..start as usize].ends_with('-');
        if cursor.peek() == "--" && !is_after_operator {
            return Err(cursor.error(format_args!("'--' is a statement, as in 'k--;'; to negate twice, write '- -'")));
        }
        let operator = if is_after_operator { cursor.split() } else { cursor.next() };
        let operand = cursor.nested(unary)?;
        return cursor.node(Kind::Unary, start, operator, vec![operand]);
    }
    let mut value = primary(cursor)?;
    loop {
        value = if cursor.eat("[") {
            let index = expression(cursor)?;
            cursor.expect("]")?;
            cursor.plain(Kind::Index, start, vec![value, index])?
        } else if cursor.eat(".") {
            let member = cursor.identifier()?;
            cursor.node(Kind::Member, start, member, vec![value])?
        } else {
            return Ok(value);
        };
    }
}

fn primary(cursor: &mut Cursor) -> Result<NodeId> {
    let start = cursor.start();
    if matches!(cursor.class(), Class::Number | Class::Text) || among("true false", cursor.peek()) {
        let word = cursor.next();
        cursor.node(Kind::Literal, start, word, Vec::new())
    } else if cursor.eat("(") {
        let inner = expression(cursor)?;
        cursor.expect(")")?;
        cursor.plain(Kind::Paren, start, vec![inner])
    } else if cursor.class() == Class::Word {
        let mut children = vec![name(cursor)?];
        if !cursor.eat("(") {
            return Ok(children[0]);
        }
        children.extend(cursor.separated(")", expression)?);
        cursor.plain(Kind::Call, start, children)
    } else {
        Err(cursor.expected("an expression"))
    }
}

/// A name with its template arguments, which is also the form of every type.
pub fn name(cursor: &mut Cursor) -> Result<NodeId> {
    let word = cursor.identifier()?;
    let arguments = cursor.template(expression)?;
    cursor.node(Kind::Name, word.start, word, arguments)
}

/// An attribute after its `@`. A `diagnostic` directive has the same form.
pub fn attribute(cursor: &mut Cursor, start: u32) -> Result<NodeId> {
    let word = cursor.identifier()?;
    let arguments = if cursor.eat("(") { cursor.separated(")", expression)? } else { Vec::new() };
    let attribute = cursor.node(Kind::Attribute, start, word, arguments)?;
    let tree = &mut *cursor.tree;
    if tree.word(attribute) == "diagnostic" {
        if !matches!(tree[attribute].children[..], [severity, _] if among(SEVERITIES, tree.text(severity))) {
            reject!(tree, attribute, "write diagnostic(severity, rule), with error, warning, info or off");
        }
        tree.diagnostic_filters.push(attribute);
    }
    Ok(attribute)
}

/// A list, which may be empty.
pub fn attributes(cursor: &mut Cursor) -> Result<NodeId> {
    let start = cursor.start();
    let mut attributes = Vec::new();
    while cursor.peek() == "@" {
        let start = cursor.next().start;
        attributes.push(attribute(cursor, start)?);
    }
    cursor.plain(Kind::List, start, attributes)
}
