//! The grammar of module scope.

use super::{
    cursor::Cursor,
    expressions::{attribute, attributes, name},
    lexer::Class,
    statements::{assertion, block, declaration},
    tree::{Kind, NodeId},
};
use crate::Result;

pub fn module(cursor: &mut Cursor) -> Result {
    while cursor.class() != Class::End {
        if cursor.peek() == "diagnostic" {
            attribute(cursor, cursor.start())?;
            cursor.expect(";")?;
        } else if !cursor.eat(";") {
            let declaration = global(cursor)?;
            cursor.tree.nodes[declaration].is_global = true;
            cursor.tree.declarations.push(declaration);
        }
    }
    Ok(())
}

fn global(cursor: &mut Cursor) -> Result<NodeId> {
    let start = cursor.start();
    let attributes = attributes(cursor)?;
    let declaration = match cursor.peek() {
        "fn" => return function(cursor, start, attributes),
        "struct" => return structure(cursor, start),
        "enable" | "requires" => {
            let word = cursor.next();
            let names = cursor.separated(";", name)?;
            return cursor.node(Kind::Directive, start, word, names);
        }
        "const_assert" => assertion(cursor)?,
        "var" => declaration(cursor, Kind::Var, start, attributes)?,
        "const" => declaration(cursor, Kind::Const, start, attributes)?,
        "override" => declaration(cursor, Kind::Override, start, attributes)?,
        "alias" => declaration(cursor, Kind::Alias, start, attributes)?,
        _ => return Err(cursor.expected("a declaration")),
    };
    cursor.expect(";")?;
    Ok(declaration)
}

fn structure(cursor: &mut Cursor, start: u32) -> Result<NodeId> {
    cursor.next();
    let word = cursor.identifier()?;
    cursor.expect("{")?;
    let fields = cursor.separated("}", |cursor| typed_name(cursor, Kind::Field))?;
    cursor.node(Kind::Struct, start, word, fields)
}

fn function(cursor: &mut Cursor, start: u32, attributes: NodeId) -> Result<NodeId> {
    cursor.next();
    let word = cursor.identifier()?;
    let type_parameters = cursor.template_list(|cursor| {
        let word = cursor.identifier()?;
        cursor.node(Kind::TypeParameter, word.start, word, Vec::new())
    })?;
    let list_start = cursor.start();
    cursor.expect("(")?;
    let parameters = cursor.separated(")", |cursor| typed_name(cursor, Kind::Parameter))?;
    let parameters = cursor.plain(Kind::List, list_start, parameters)?;
    let result = cursor.after("->", result_type)?;
    let body = block(cursor)?;
    cursor.node(Kind::Function, start, word, vec![attributes, type_parameters, parameters, result, body])
}

fn result_type(cursor: &mut Cursor) -> Result<NodeId> {
    attributes(cursor)?;
    name(cursor)
}

fn typed_name(cursor: &mut Cursor, kind: Kind) -> Result<NodeId> {
    let start = cursor.start();
    let attributes = attributes(cursor)?;
    let word = cursor.identifier()?;
    let template = cursor.empty()?;
    cursor.expect(":")?;
    let ty = name(cursor)?;
    cursor.node(kind, start, word, vec![attributes, template, ty])
}
