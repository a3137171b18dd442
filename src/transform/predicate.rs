//! Turns the entry's branches into a flag, `active`, that stores and assignments obey.
//!
//! A tile runs a kernel for several cells in a row. With a border test in each, drivers leave the cells' loads in
//! turn; with none, they overlap them, which on an H100 is a third faster. Both sides of each `if` then run. That is
//! harmless as long as every loop ends whatever the path, and nothing but buffers and the entry's variables can change.

use crate::{
    Result,
    analysis::{first_return, has_jump},
    ir::{
        Access, Action, AddressSpace, BinaryOperator, Block, Effect, Expression, ExpressionId, FunctionId, Kernel,
        Operation, Statement, StatementKind, Storage, ValueType, VariableId, any_statement, nesting,
    },
    syntax::Span,
};

/// WGSL allows 127 levels of braces and 255 parameters. A guarded assignment adds a level, and the flag a parameter.
const DEEPEST: u32 = 120;
const MOST_PARAMETERS: usize = 254;

/// The caller must also know that each `For` ends for every item, whichever branches that takes.
pub fn can_predicate(kernel: &Kernel) -> bool {
    let has_other_effects = |expression: &Expression| match &expression.operation {
        Operation::Builtin(builtin) => builtin.effect != Effect::Pure,
        Operation::Access(access) => {
            !matches!(access.action, Action::Load | Action::Store) && !access.action.measures()
        }
        Operation::Texture(call) => call.has_effects(),
        Operation::Foreign(..) => true,
        _ => false,
    };
    let has_shared_variables =
        [AddressSpace::Private, AddressSpace::Workgroup].iter().any(|space| kernel.globals_in(*space).next().is_some());
    !has_shared_variables
        && nesting(&kernel[kernel.entry()].body) <= DEEPEST
        && kernel.functions.iter().all(|function| {
            function.parameters.len() <= MOST_PARAMETERS
                && !function.parameters.iter().any(|parameter| matches!(kernel[*parameter].ty, ValueType::Pointer(..)))
                && !any_statement(&function.body, &|statement| matches!(statement.kind, StatementKind::Loop(_)))
                && !kernel.any_expression(&function.body, &has_other_effects)
        })
}

pub fn predicate(kernel: &mut Kernel) -> Result {
    let entry = kernel.entry();
    // Each function comes after those that it calls, so their new parameter is there for its calls.
    for function in kernel.functions.handles() {
        let span = kernel[function].span;
        let mut body = std::mem::take(&mut kernel.functions[function].body);
        let mut active = add_flag(kernel, function)?;
        let mut rewritten = Block::new();
        if function == entry {
            active = kernel.bind_var("active", active, &mut rewritten)?;
        }
        kernel.rewrite_block(&mut body, &mut |kernel, id| obey(kernel, id, active))?;
        if function == entry {
            kernel.rewrite_block(&mut body, &mut without_short_circuit)?;
            Flattener { kernel, active, span, inner_variables: None }.block(body, &mut rewritten)?;
        } else {
            rewritten = body;
        }
        kernel.functions[function].body = rewritten;
    }
    Ok(())
}

fn add_flag(kernel: &mut Kernel, function: FunctionId) -> Result<ExpressionId> {
    let flag = kernel.temporary("enabled", Storage::Value, ValueType::BOOL);
    kernel.functions[function].parameters.push(flag);
    kernel.variable(flag, kernel[function].span)
}

/// Hands the flag to a store, or to a helper.
fn obey(kernel: &mut Kernel, id: ExpressionId, active: ExpressionId) -> Result<ExpressionId> {
    let operands = || [&kernel[id].operands[..], &[active]].concat();
    match &kernel[id].operation {
        Operation::Call(_) => kernel.with_operands(id, operands()),
        Operation::Access(access) if access.action == Action::Store => {
            kernel.access(Access { is_guarded: true, ..Access::clone(access) }, operands(), kernel[id].span)
        }
        _ => Ok(id),
    }
}

/// `&&` and `||` branch too. A constant on the left may spare the right side its errors, so that stays.
fn without_short_circuit(kernel: &mut Kernel, id: ExpressionId) -> Result<ExpressionId> {
    let operator = match kernel[id].operation {
        Operation::Binary(BinaryOperator::LogicalAnd) => BinaryOperator::And,
        Operation::Binary(BinaryOperator::LogicalOr) => BinaryOperator::Or,
        _ => return Ok(id),
    };
    let (left, right) = (kernel[id].operands[0], kernel[id].operands[1]);
    if kernel[right].has_effects || kernel[left].is_constant { Ok(id) } else { kernel.binary(left, operator, right) }
}

struct Flattener<'a> {
    kernel: &'a mut Kernel,
    active: ExpressionId,
    span: Span,
    /// Within a branch that has become a flag: the variables declared in it, which may change whatever the flag is.
    inner_variables: Option<Vec<VariableId>>,
}

impl Flattener<'_> {
    fn block(&mut self, block: Block, flat: &mut Block) -> Result {
        block.into_iter().try_for_each(|statement| self.statement(statement, flat))
    }

    fn set_flag(&self, value: ExpressionId, flat: &mut Block) {
        flat.push(self.kernel.assign(self.active, None, value));
    }

    fn statement(&mut self, mut statement: Statement, flat: &mut Block) -> Result {
        self.span = statement.span;
        match statement.kind {
            StatementKind::Return(_) => {
                let never = self.kernel.truth(false, self.span)?;
                self.set_flag(never, flat);
                return Ok(());
            }
            StatementKind::If { condition, accept, reject } if !has_jump(&accept) && !has_jump(&reject) => {
                return self.branch(condition, accept, reject, flat);
            }
            StatementKind::Assign { target, operator, value } if self.outlives_branch(target) => {
                return self.guarded_assignment(target, operator, value, flat);
            }
            StatementKind::Declare { variable, .. } => {
                self.inner_variables.iter_mut().for_each(|inner| inner.push(variable))
            }
            _ => {}
        }
        for inner in statement.blocks_mut() {
            self.block(std::mem::take(inner), inner)?;
        }
        flat.push(statement);
        Ok(())
    }

    /// Names are unique, so the two sides need no scopes of their own.
    fn branch(&mut self, condition: ExpressionId, accept: Block, reject: Block, flat: &mut Block) -> Result {
        let may_return = first_return(&accept).or(first_return(&reject)).is_some();
        let test = self.kernel.bind_let("test", condition, flat)?;
        let outer = self.kernel.bind_let("outer", self.active, flat)?;
        let enclosing = self.inner_variables.take();
        self.side(outer, test, accept, flat)?;
        let after_accept = if may_return { Some(self.kernel.bind_let("accepted", self.active, flat)?) } else { None };
        if may_return || !reject.is_empty() {
            let opposite = self.kernel.not(test)?;
            self.side(outer, opposite, reject, flat)?;
        }
        self.inner_variables = enclosing;
        let after =
            after_accept.map_or(Ok(outer), |accepted| self.kernel.binary(self.active, BinaryOperator::Or, accepted))?;
        self.set_flag(after, flat);
        Ok(())
    }

    fn side(&mut self, outer: ExpressionId, test: ExpressionId, side: Block, flat: &mut Block) -> Result {
        let is_taken = self.kernel.binary(outer, BinaryOperator::And, test)?;
        self.set_flag(is_taken, flat);
        self.inner_variables = Some(Vec::new());
        self.block(side, flat)
    }

    fn outlives_branch(&self, target: ExpressionId) -> bool {
        let root = self.kernel.root_variable(target);
        self.inner_variables.as_ref().is_some_and(|inner| root.is_none_or(|root| !inner.contains(&root)))
    }

    fn guarded_assignment(
        &mut self,
        target: ExpressionId,
        operator: Option<BinaryOperator>,
        value: ExpressionId,
        flat: &mut Block,
    ) -> Result {
        let kernel = &mut *self.kernel;
        let can_select = kernel[target].variable().is_some() && kernel[target].ty.width().is_some();
        if !can_select {
            let accept = vec![kernel.assign(target, operator, value)];
            flat.push(Statement::when(self.active, accept, self.span));
            return Ok(());
        }
        let changed = operator.map_or(Ok(value), |operator| kernel.binary(target, operator, value))?;
        let chosen = kernel.builtin("select", vec![target, changed, self.active])?;
        flat.push(kernel.assign(target, None, chosen));
        Ok(())
    }
}
