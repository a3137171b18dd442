//! A kernel, its functions and its variables.

use std::{ops::Index, rc::Rc};

use super::{
    arena::{Arena, Handle},
    constant::Constant,
    expression::{Expression, ExpressionId},
    parameter::{Parameter, Role},
    statement::Block,
    value_type::{AddressSpace, ValueType},
};
use crate::{
    Type,
    syntax::{Source, Span},
};

pub type FunctionId = Handle<Function>;
pub type VariableId = Handle<Variable>;

#[derive(Clone)]
pub struct Kernel {
    pub source: Rc<Source>,
    pub parameters: Rc<[Parameter]>,
    /// One for each parameter. For one that is indexed, the type of its elements.
    pub parameter_types: Vec<Type>,
    pub reductions: Vec<Reduction>,
    /// Each comes after those that it calls, and the last is the entry. That takes the parameters that are not memory.
    pub functions: Arena<Function>,
    pub globals: Vec<Global>,
    /// The `const_assert`s at module scope.
    pub assertions: Vec<ExpressionId>,
    pub variables: Arena<Variable>,
    pub expressions: Arena<Expression>,
}

/// The functions that a `@reduce` parameter takes from the source.
#[derive(Clone, Copy)]
pub struct Reduction {
    pub parameter: usize,
    pub operator: Option<FunctionId>,
    pub identity: Option<FunctionId>,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<VariableId>,
    pub result: ValueType,
    pub body: Block,
    pub span: Span,
}

#[derive(Clone)]
pub struct Global {
    pub variable: VariableId,
    /// Of a constant, or of a variable that takes its type from it. The entry still gives each private variable its
    /// first value, as commands may share a thread.
    pub value: Option<ExpressionId>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Variable {
    /// Unique within its function, and never that of anything predeclared.
    pub name: Rc<str>,
    pub storage: Storage,
    pub is_global: bool,
    pub ty: ValueType,
    /// Its declaration states the type, which an abstract value then takes.
    pub is_annotated: bool,
}

#[derive(Clone)]
pub enum Storage {
    /// A `let`, or a function's parameter.
    Value,
    /// A `const` or an `override`, with its value if we can work that out.
    Constant(Option<Constant>),
    Var(AddressSpace),
}

impl Kernel {
    /// With nothing in it yet.
    pub fn new(source: Rc<Source>, parameters: Rc<[Parameter]>) -> Self {
        Self {
            source,
            parameters,
            parameter_types: Vec::new(),
            reductions: Vec::new(),
            functions: Arena::default(),
            globals: Vec::new(),
            assertions: Vec::new(),
            variables: Arena::default(),
            expressions: Arena::default(),
        }
    }

    pub fn entry(&self) -> FunctionId {
        self.functions.handles().next_back().expect("a kernel has its entry")
    }

    /// Takes the entry out, so that new functions can come before it. The caller adds it again.
    pub fn take_entry(&mut self) -> Function {
        self.functions.pop().expect("a kernel has its entry")
    }

    /// The entry's own parameters, each with what it stands for.
    pub fn entry_parameters(&self) -> impl Iterator<Item = (Role, VariableId)> {
        let roles = self.parameters.iter().map(|parameter| parameter.role).filter(|role| !role.is_memory());
        roles.zip(self[self.entry()].parameters.iter().copied())
    }

    /// Those that are plain values, each with its position among the kernel's parameters.
    pub fn value_parameters(&self) -> impl Iterator<Item = (usize, VariableId)> {
        let positions = (0..self.parameters.len()).filter(|position| !self.parameters[*position].role.is_memory());
        let placed = positions.zip(self[self.entry()].parameters.iter().copied());
        placed.filter(|(position, _)| self.parameters[*position].role == Role::Value)
    }

    /// The variables at module scope in one address space, with their types.
    pub fn globals_in(&self, space: AddressSpace) -> impl Iterator<Item = (&Variable, &Type)> {
        let variables = self.globals.iter().map(|global| &self[global.variable]);
        let is_there = move |variable: &&Variable| matches!(variable.storage, Storage::Var(found) if found == space);
        variables.filter(is_there).filter_map(|variable| Some((variable, variable.ty.value()?)))
    }
}

impl Index<ExpressionId> for Kernel {
    type Output = Expression;
    fn index(&self, id: ExpressionId) -> &Expression {
        &self.expressions[id]
    }
}

impl Index<VariableId> for Kernel {
    type Output = Variable;
    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id]
    }
}

impl Index<FunctionId> for Kernel {
    type Output = Function;
    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id]
    }
}
