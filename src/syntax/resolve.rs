//! Links each name to its declaration.

use super::tree::{Kind, NodeId, Tree, reject};
use crate::{Result, util::Map};

/// The prelude is a scope of its own, around all others. Afterward only links lead to its declarations.
pub fn resolve(tree: &mut Tree) -> Result {
    let in_prelude = tree.declarations.partition_point(|id| tree.source.is_in_prelude(tree[*id].span));
    let prelude: Vec<NodeId> = tree.declarations.drain(..in_prelude).collect();
    let mut scopes =
        Scopes { tree, prelude: Map::default(), visible: Map::default(), hidden: Vec::new(), links: Vec::new() };
    scopes.module(&prelude)?;
    scopes.prelude = std::mem::take(&mut scopes.visible);
    scopes.module(&tree.declarations)?;
    for (name, declaration) in scopes.links {
        tree.nodes[name].declaration = Some(declaration);
    }
    Ok(())
}

struct Scopes<'a> {
    tree: &'a Tree,
    prelude: Map<&'a str, NodeId>,
    visible: Map<&'a str, NodeId>,
    /// Each name declared in an open scope, with what it meant before.
    hidden: Vec<(&'a str, Option<NodeId>)>,
    links: Vec<(NodeId, NodeId)>,
}

impl Scopes<'_> {
    fn module(&mut self, declarations: &[NodeId]) -> Result {
        for &declaration in declarations {
            if !matches!(self.tree[declaration].kind, Kind::Directive | Kind::Assertion) {
                self.declare(declaration, declarations)?;
            }
        }
        declarations.iter().try_for_each(|declaration| self.visit(*declaration))
    }

    /// `siblings` are the nodes of the same scope, ascending.
    fn declare(&mut self, declaration: NodeId, siblings: &[NodeId]) -> Result {
        let name = self.tree.word(declaration);
        let before = self.visible.insert(name, declaration);
        self.hidden.push((name, before));
        let Some(before) = before.filter(|before| siblings.binary_search(before).is_ok()) else { return Ok(()) };
        let first = self.tree[before].span;
        if self.tree.source.is_imported(first) {
            reject!(self.tree, declaration, "'{name}' is declared already, at {}", self.tree.source.cite(first));
        }
        reject!(self.tree, declaration, "'{name}' is declared twice");
    }

    fn declaration_of(&self, name: NodeId) -> Option<NodeId> {
        let tree = self.tree;
        let is_seen = |declaration: &&NodeId| tree.source.sees(tree[name].span, tree[**declaration].span);
        self.visible.get(tree.word(name)).filter(is_seen).or(self.prelude.get(tree.word(name))).copied()
    }

    fn declare_all(&mut self, declarations: &[NodeId]) -> Result {
        declarations.iter().try_for_each(|declaration| self.declare(*declaration, declarations))
    }

    fn visit(&mut self, id: NodeId) -> Result {
        let tree = self.tree;
        let node = &tree[id];
        let outer = self.hidden.len();
        if node.kind == Kind::Function {
            self.declare_all(tree.type_parameters(id))?;
        }
        for &child in &node.children {
            // Parameters are in scope in the body alone, so `@reduce(max) max: f32` means the operator.
            if node.kind == Kind::Function && child == tree.body(id) {
                self.declare_all(tree.parameters(id))?;
            }
            self.visit(child)?;
            if matches!(tree[child].kind, Kind::Let | Kind::Var | Kind::Const) {
                self.declare(child, &node.children)?;
            }
        }
        match node.kind {
            Kind::Name => self.links.extend(self.declaration_of(id).map(|declaration| (id, declaration))),
            Kind::Block | Kind::For | Kind::Function => self.close_scope(outer),
            _ => {}
        }
        Ok(())
    }

    fn close_scope(&mut self, outer: usize) {
        for (name, before) in self.hidden.drain(outer..).rev() {
            match before {
                Some(declaration) => self.visible.insert(name, declaration),
                None => self.visible.remove(name),
            };
        }
    }
}
