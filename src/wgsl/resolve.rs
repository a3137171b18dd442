//! Links each name to its declaration, and counts the changes to each variable.

use super::{Id, Kind, Tree, reject};
use crate::{Result, util::Map};

pub fn resolve(tree: &mut Tree) -> Result {
    let mut scopes = Scopes { tree, visible: Map::default(), hidden: Vec::new(), links: Vec::new() };
    for &declaration in &tree.declarations {
        if !matches!(tree[declaration].kind, Kind::Directive | Kind::Assertion) {
            scopes.declare_once(declaration, &tree.declarations)?;
        }
    }
    for &declaration in &tree.declarations {
        scopes.visit(declaration)?;
    }
    for (name, declaration) in scopes.links {
        tree.nodes[name].declaration = Some(declaration);
    }
    for id in 0..tree.nodes.len() {
        let changes = tree[id].kind == Kind::Assign || (tree[id].kind == Kind::Unary && tree.word(id) == "&");
        if changes && let Some(variable) = root(tree, id) {
            tree.nodes[variable].mutations += 1;
        }
        tree.nodes[id].is_pointer = is_pointer(tree, id);
    }
    Ok(())
}

/// Children and the values of `let`s come earlier in the tree, and so are settled.
fn is_pointer(tree: &Tree, id: Id) -> bool {
    match (tree[id].kind, tree.refers_to(id, Kind::Let), tree.refers_to(id, Kind::Parameter)) {
        (Kind::Paren, ..) => tree[tree.child(id, 0)].is_pointer,
        (_, Some(binding), _) => tree[tree.child(binding, 3)].is_pointer,
        (_, _, Some(parameter)) => tree.is_pointer_type(tree.child(parameter, 2)),
        (kind, ..) => kind == Kind::Unary && tree.word(id) == "&",
    }
}

fn root(tree: &Tree, mut id: Id) -> Option<Id> {
    while tree[id].kind != Kind::Name {
        id = *tree[id].children.first()?;
    }
    tree[id].declaration
}

struct Scopes<'a> {
    tree: &'a Tree,
    visible: Map<&'a str, Id>,
    /// Each name declared in an open scope, with what it meant before.
    hidden: Vec<(&'a str, Option<Id>)>,
    links: Vec<(Id, Id)>,
}

impl Scopes<'_> {
    fn declare(&mut self, declaration: Id) -> Option<Id> {
        let name = self.tree.word(declaration);
        let before = self.visible.insert(name, declaration);
        self.hidden.push((name, before));
        before
    }

    fn declare_once(&mut self, declaration: Id, siblings: &[Id]) -> Result {
        if self.declare(declaration).is_some_and(|before| siblings.binary_search(&before).is_ok()) {
            reject!(self.tree, declaration, "'{}' is declared twice", self.tree.word(declaration));
        }
        Ok(())
    }

    fn visit(&mut self, id: Id) -> Result {
        let (tree, outer) = (self.tree, self.hidden.len());
        let node = &tree[id];
        if node.kind == Kind::Function {
            for &parameter in tree.list(id, 1) {
                self.declare_once(parameter, tree.list(id, 1))?;
            }
        }
        for (position, &child) in node.children.iter().enumerate() {
            // Parameters are in scope in the body alone, so `@reduce(max) max: f32` means the operator.
            if node.kind == Kind::Function && position == 4 {
                for &parameter in tree.list(id, 2) {
                    self.declare_once(parameter, tree.list(id, 2))?;
                }
            }
            self.visit(child)?;
        }
        match node.kind {
            Kind::Name => self.links.extend(self.visible.get(tree.word(id)).map(|declaration| (id, *declaration))),
            Kind::Let | Kind::Var | Kind::Const if !node.global => drop(self.declare(id)),
            Kind::Block | Kind::For | Kind::Function => {
                for (name, before) in self.hidden.drain(outer..).rev() {
                    match before {
                        Some(declaration) => self.visible.insert(name, declaration),
                        None => self.visible.remove(name),
                    };
                }
            }
            _ => {}
        }
        Ok(())
    }
}
