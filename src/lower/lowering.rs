//! The state of lowering: the kernel so far, and what each declaration of the source has become.

use super::signature::Signature;
use crate::{
    Result, Scalar, Type, Value,
    ir::{
        Access, Builtin, ExpressionId, FunctionId, Kernel, Operation, Storage, ValueType, Variable, VariableId,
        shorthand,
    },
    syntax::{MAX_DEPTH, NodeId, Tree, reject},
    util::{Map, Set},
};

/// What settles a kernel: a type for each type parameter, and the overrides that were set.
#[derive(Clone, Default)]
pub struct Choices {
    pub types: Vec<(NodeId, Type)>,
    /// In the order of their declarations.
    pub constants: Vec<(NodeId, Value)>,
}

impl PartialEq for Choices {
    fn eq(&self, other: &Self) -> bool {
        // The two zeros are equal as numbers.
        let is_negative = |(_, value): &(NodeId, Value)| matches!(value, Value::Number(n) if n.is_sign_negative());
        self.types == other.types
            && self.constants == other.constants
            && self.constants.iter().map(is_negative).eq(other.constants.iter().map(is_negative))
    }
}

/// A parameter that is memory, or a part of one.
#[derive(Clone)]
pub struct Place {
    /// A load of it. Before an index picks an element, its type is an array with no length.
    pub access: Access,
    pub indices: Vec<ExpressionId>,
    /// Still outside the struct that a plain shader has put around its array.
    pub is_wrapped: bool,
}

/// What an expression of the source stands for.
#[derive(Clone)]
pub enum Operand {
    Value(ExpressionId),
    Place(Place),
    Pointer(Place),
}

#[derive(Clone)]
pub enum Binding {
    Variable(VariableId),
    /// A place or a pointer to one, whose indices do not change.
    Memory(Operand),
}

/// A helper for certain types and places. The places' indices are further parameters.
#[derive(PartialEq, Eq, Hash)]
pub struct Specialization {
    pub function: NodeId,
    pub types: Vec<Type>,
    /// For each parameter: the access, and whether the place is wrapped.
    pub places: Vec<Option<(Access, bool)>>,
}

/// A function that is being lowered.
pub struct Frame<'a> {
    pub function: NodeId,
    pub result: ValueType,
    /// Those of its variables so far.
    pub names: Set<&'a str>,
}

pub struct Lowering<'a> {
    pub tree: &'a Tree,
    pub signature: Option<&'a Signature>,
    pub choices: &'a Choices,
    pub kernel: Kernel,
    /// For each parameter, its type as the source states it.
    pub stated_types: Vec<Type>,
    pub bindings: Map<NodeId, Binding>,
    /// Of structs, aliases and type parameters.
    pub types: Map<NodeId, Type>,
    pub specializations: Map<Specialization, FunctionId>,
    pub frames: Vec<Frame<'a>>,
    /// Each private variable, and its first value.
    pub resets: Vec<(VariableId, ExpressionId)>,
    depth: u32,
}

fn is_predeclared(name: &str) -> bool {
    let words = ["array", "atomic", "bitcast", "ptr", "function", "private", "workgroup"];
    words.contains(&name)
        || Scalar::named(name).is_some()
        || shorthand(name).is_some()
        || Builtin::named(name).is_some()
}

impl<'a> Lowering<'a> {
    /// With no signature, it can only resolve types.
    pub fn new(tree: &'a Tree, signature: Option<&'a Signature>, choices: &'a Choices) -> Self {
        let parameters = signature.map(|signature| signature.parameters.clone()).unwrap_or_default();
        Self {
            tree,
            signature,
            choices,
            kernel: Kernel::new(tree.source.clone(), parameters),
            stated_types: Vec::new(),
            bindings: Map::default(),
            types: choices.types.iter().cloned().collect(),
            specializations: Map::default(),
            frames: Vec::new(),
            resets: Vec::new(),
            depth: 0,
        }
    }

    /// Counts depth across declarations too, as each is lowered where it is first used.
    pub fn nested<T>(&mut self, id: NodeId, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= 2 * MAX_DEPTH {
            reject!(self.tree, id, "this refers to itself, or its calls, constants and types nest too deeply");
        }
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        result
    }

    /// An expression with the span of node `at`.
    pub fn add(&mut self, operation: Operation, operands: Vec<ExpressionId>, at: NodeId) -> Result<ExpressionId> {
        self.kernel.add(operation, operands, self.tree[at].span)
    }

    /// Makes the variable that a declaration's name refers to from now on.
    pub fn declare(&mut self, declaration: NodeId, storage: Storage, ty: ValueType, is_annotated: bool) -> VariableId {
        let word = self.tree.word(declaration);
        let is_global = self.tree[declaration].is_global;
        // Transforms move statements between scopes, and call built-in functions.
        let is_new = |frame: &mut Frame<'a>| frame.names.insert(word);
        let keeps_name = is_global || (!is_predeclared(word) && self.frames.last_mut().is_some_and(is_new));
        let name = if keeps_name { word.into() } else { format!("kg_v{}_{word}", self.kernel.variables.len()).into() };
        let variable = self.kernel.variables.add(Variable { name, storage, is_global, ty, is_annotated });
        self.bindings.insert(declaration, Binding::Variable(variable));
        variable
    }
}
