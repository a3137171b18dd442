//! The syntax tree: nodes in one list, each with its kind, its text and its children.

use std::{fmt, rc::Rc};

use super::source::{Source, Span};
use crate::Error;

pub type NodeId = usize;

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
    /// Arguments.
    Attribute,
    /// Statements. That of a `loop` may end in a `Continuing`.
    Block,
    /// Target and, but for `++` and `--`, value; the word is the operator.
    Assign,
    /// Condition, block, else.
    If,
    /// The selector, then the cases.
    Switch,
    /// A list of selectors, in which `Empty` is `default`; block.
    Case,
    /// Start, condition, step, block.
    For,
    /// Condition, block. With no condition it is a `loop`.
    While,
    /// Block.
    Continuing,
    /// The condition of a `break if`.
    Break,
    Continue,
    Discard,
    /// Value.
    Return,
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
    /// Condition.
    Assertion,
    /// Names; the word is `enable` or `requires`.
    Directive,
}

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
    /// The name, operator or literal.
    pub word: Span,
    pub children: Vec<NodeId>,
    /// For a name: what it refers to, unless that is built in.
    pub declaration: Option<NodeId>,
    pub is_global: bool,
    /// The levels of nodes from this one down.
    pub depth: u32,
}

#[derive(Debug)]
pub struct Tree {
    pub source: Rc<Source>,
    pub nodes: Vec<Node>,
    /// Those at module scope, in order.
    pub declarations: Vec<NodeId>,
    /// Every `diagnostic` directive and attribute, each with a severity and a rule as its children.
    pub diagnostic_filters: Vec<NodeId>,
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Tree {
    pub fn new(source: Source) -> Self {
        Self { source: source.into(), nodes: Vec::new(), declarations: Vec::new(), diagnostic_filters: Vec::new() }
    }

    pub fn word(&self, id: NodeId) -> &str {
        self.source.slice(self[id].word)
    }

    pub fn text(&self, id: NodeId) -> &str {
        self.source.slice(self[id].span)
    }

    pub fn child(&self, id: NodeId, position: usize) -> NodeId {
        self[id].children[position]
    }

    /// The child at `position`, unless it was left out.
    pub fn optional(&self, id: NodeId, position: usize) -> Option<NodeId> {
        self[id].children.get(position).copied().filter(|child| self[*child].kind != Kind::Empty)
    }

    /// The items of the list at `position`.
    fn list(&self, id: NodeId, position: usize) -> &[NodeId] {
        &self[self.child(id, position)].children
    }

    pub fn globals(&self, kind: Kind) -> impl Iterator<Item = NodeId> {
        self.declarations.iter().copied().filter(move |id| self[*id].kind == kind)
    }

    /// Those that are not imported.
    pub fn own_globals(&self, kind: Kind) -> impl Iterator<Item = NodeId> {
        self.globals(kind).filter(|id| !self.source.is_imported(self[*id].span))
    }

    /// The main file's functions with this attribute: `kernel` or `compute`.
    pub fn entry_points(&self, marker: &str) -> Vec<NodeId> {
        self.own_globals(Kind::Function).filter(|id| self.attribute(*id, marker).is_some()).collect()
    }

    pub fn attributes(&self, declaration: NodeId) -> &[NodeId] {
        self.list(declaration, 0)
    }

    pub fn attribute(&self, declaration: NodeId, name: &str) -> Option<NodeId> {
        self.attributes(declaration).iter().copied().find(|attribute| self.word(*attribute) == name)
    }

    pub fn declared_type(&self, declaration: NodeId) -> Option<NodeId> {
        self.optional(declaration, 2)
    }

    /// The type of a parameter or a field, which always has one.
    pub fn stated_type(&self, declaration: NodeId) -> NodeId {
        self.child(declaration, 2)
    }

    pub fn declared_value(&self, declaration: NodeId) -> Option<NodeId> {
        self.optional(declaration, 3)
    }

    /// `storage` in `var<storage, read>`.
    pub fn address_space(&self, variable: NodeId) -> &str {
        self.list(variable, 1).first().map_or("", |space| self.word(*space))
    }

    /// `read` in `var<storage, read>`.
    pub fn access_mode(&self, variable: NodeId) -> &str {
        self.list(variable, 1).get(1).map_or("read", |mode| self.word(*mode))
    }

    pub fn type_parameters(&self, function: NodeId) -> &[NodeId] {
        self.list(function, 1)
    }

    pub fn parameters(&self, function: NodeId) -> &[NodeId] {
        self.list(function, 2)
    }

    pub fn result_type(&self, function: NodeId) -> Option<NodeId> {
        self.optional(function, 3)
    }

    pub fn body(&self, function: NodeId) -> NodeId {
        self.child(function, 4)
    }

    /// The word of a name that the source does not declare.
    pub fn builtin(&self, id: NodeId) -> Option<&str> {
        (self[id].kind == Kind::Name && self[id].declaration.is_none()).then(|| self.word(id))
    }

    /// The declaration of `kind` that a name refers to.
    pub fn refers_to(&self, name: NodeId, kind: Kind) -> Option<NodeId> {
        self[name].declaration.filter(|declaration| self[*declaration].kind == kind)
    }

    /// The type that a name stands for, through any aliases. A cycle of those ends at one of them.
    pub fn unaliased(&self, ty: NodeId) -> NodeId {
        let aliased = |ty: &NodeId| self.declared_value(self.refers_to(*ty, Kind::Alias)?);
        std::iter::successors(Some(ty), aliased).take(2 * MAX_DEPTH as usize).last().unwrap_or(ty)
    }

    pub fn error(&self, id: NodeId, message: fmt::Arguments) -> Error {
        self.source.error(self[id].span, message)
    }
}

/// Returns a compile error that points at a node.
macro_rules! reject {
    ($tree:expr, $id:expr, $($message:tt)+) => { return Err($tree.error($id, format_args!($($message)+))) };
}
pub(crate) use reject;
