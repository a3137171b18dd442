//! Brings the functions of `library.wgsl` into a kernel.

use std::rc::Rc;

use crate::{
    Result,
    ir::{
        Access, Block, ExpressionId, Function, FunctionId, Global, Kernel, Operation, StatementKind, Variable,
        VariableId, each_block_mut,
    },
    lower::{self, Choices, Signature},
    syntax::{self, Span},
};

pub struct Library {
    functions: Vec<FunctionId>,
    /// Those that the kernel's entry must gain, and pass to `start`.
    pub entry_parameters: Vec<VariableId>,
}

impl Library {
    /// The kernel must be without its entry. All that it gains gets this span, as the library is no part of its source.
    pub fn link(kernel: &mut Kernel, span: Span) -> Result<Self> {
        let tree = syntax::parse(include_str!("library.wgsl"), "<checks>")?;
        let mut library = lower::lower(&tree, &Signature::find(&tree, None, false)?, &Choices::default())?.kernel;
        let entry = library.take_entry();
        let first_parameter = kernel.parameters.len();
        kernel.parameters = kernel.parameters.iter().chain(&*library.parameters).cloned().collect();
        kernel.parameter_types.extend(library.parameter_types.iter().cloned());

        let variables = library.variables.iter().map(|variable| {
            let name = format!("kg_v{}_{}", kernel.variables.len(), variable.name).into();
            kernel.variables.add(Variable { name, ..variable.clone() })
        });
        let variables = variables.collect();
        let mut linker = Linker { library: &library, kernel, span, first_parameter, variables, functions: Vec::new() };
        library.globals.iter().try_for_each(|global| linker.global(global))?;
        library.functions.iter().try_for_each(|function| linker.function(function))?;
        Ok(Self { entry_parameters: linker.variables(&entry.parameters), functions: linker.functions })
    }

    /// The arguments are those that are not buffers.
    pub fn call(
        &self,
        kernel: &mut Kernel,
        name: &str,
        arguments: Vec<ExpressionId>,
        span: Span,
    ) -> Result<ExpressionId> {
        let function = self.functions.iter().find(|function| kernel[**function].name == name);
        kernel.add(Operation::Call(*function.expect("the library has the function")), arguments, span)
    }
}

struct Linker<'a> {
    library: &'a Kernel,
    kernel: &'a mut Kernel,
    span: Span,
    first_parameter: usize,
    /// What each of the library's has become.
    variables: Vec<VariableId>,
    functions: Vec<FunctionId>,
}

impl Linker<'_> {
    fn variables(&self, variables: &[VariableId]) -> Vec<VariableId> {
        variables.iter().map(|variable| self.variables[variable.position()]).collect()
    }

    fn global(&mut self, global: &Global) -> Result {
        let value = global.value.map(|value| self.expression(value)).transpose()?;
        let variable = self.variables[global.variable.position()];
        self.kernel.globals.push(Global { variable, value, span: self.span });
        Ok(())
    }

    fn function(&mut self, function: &Function) -> Result {
        let mut copy =
            Function { parameters: self.variables(&function.parameters), span: self.span, ..function.clone() };
        each_block_mut(&mut copy.body, &mut |block| self.statements(block))?;
        self.functions.push(self.kernel.functions.add(copy));
        Ok(())
    }

    fn statements(&mut self, block: &mut Block) -> Result {
        for statement in block {
            statement.span = self.span;
            match &mut statement.kind {
                StatementKind::Declare { variable, .. } => *variable = self.variables[variable.position()],
                StatementKind::For(counted) => counted.counter = self.variables[counted.counter.position()],
                _ => {}
            }
            for id in statement.expressions_mut() {
                *id = self.expression(*id)?;
            }
        }
        Ok(())
    }

    fn expression(&mut self, id: ExpressionId) -> Result<ExpressionId> {
        let expression = &self.library[id];
        let operands = expression.operands.iter().map(|operand| self.expression(*operand)).collect::<Result<_>>()?;
        let operation = match &expression.operation {
            Operation::Variable(variable) => Operation::Variable(self.variables[variable.position()]),
            Operation::Call(function) => Operation::Call(self.functions[function.position()]),
            Operation::Access(access) => {
                let parameter = self.first_parameter + access.parameter;
                Operation::Access(Rc::new(Access { parameter, ..Access::clone(access) }))
            }
            other => other.clone(),
        };
        self.kernel.add(operation, operands, self.span)
    }
}
