//! Takes a nest out of its kernel, as small functions from which codegen builds a loop for a block of items.
//!
//! Each function takes the entry's parameters first, so its caller chooses the item. The entry itself takes the nest's
//! result as one more parameter, and runs once for each item as before.

use super::{
    passes,
    record::{Record, combine_into, identity},
};
use crate::{
    Result, Scalar, Type,
    analysis::{
        Facts,
        dependence::Dependences,
        nest::{Fork, Level, Nest, Start},
        reuse::{Blocking, Reuse, Variety},
    },
    ir::{
        BinaryOperator, Block, ExpressionId, Function, FunctionId, Kernel, Statement, StatementKind, ValueType,
        VariableId, each_block_mut, each_statement,
    },
    syntax::Span,
    util::{Map, Set},
};

pub struct Outline {
    /// What the nest carries.
    pub record: Type,
    /// Whether the item gets to the nest.
    pub arrives: FunctionId,
    /// The record before the first pass.
    pub first: FunctionId,
    /// The next record. It also takes the record, each level's counter, and each operand.
    pub step: FunctionId,
    pub levels: Vec<OutlinedLevel>,
    /// One for each operand. Those that vary by pass also take each level's counter.
    pub operands: Vec<FunctionId>,
}

pub struct OutlinedLevel {
    pub passes: FunctionId,
    /// It also takes the number of a pass, and the passes of the block's longest item.
    pub counter: FunctionId,
}

/// `kernel` starts as a copy of the one that `facts` are about.
pub fn outline(kernel: &mut Kernel, facts: &Facts, nest: &Nest, blocking: Blocking, reuse: &Reuse) -> Result<Outline> {
    let mut entry = kernel.take_entry();
    let dependences = Dependences::new(facts, nest.counters());
    let variables = || kernel.variables.handles().filter(|variable| !kernel[*variable].is_global);
    let closed = variables().filter_map(|variable| Some((variable, dependences.closed_value(variable)?))).collect();
    let record = Record::new(kernel, nest.carried.iter().map(|carried| carried.variable).collect());
    let span = nest.levels[0].span;
    let mut outliner = Outliner { kernel, nest, blocking, closed, parameters: entry.parameters.clone(), record, span };

    let operands = reuse.operands.iter().map(|operand| {
        let counters = if operand.variety == Variety::ByItem { Vec::new() } else { nest.counters() };
        outliner.function_of("operand", counters, Block::new(), operand.expression, operand.ty.clone())
    });
    let outline = Outline {
        operands: operands.collect::<Result<_>>()?,
        record: outliner.record.ty.clone(),
        arrives: outliner.arrives()?,
        first: outliner.first()?,
        step: outliner.step(reuse)?,
        levels: nest.levels.iter().map(|level| outliner.level(level)).collect::<Result<_>>()?,
    };
    outliner.take_result(&mut entry)?;
    kernel.functions.add(entry);
    Ok(outline)
}

struct Outliner<'a> {
    kernel: &'a mut Kernel,
    nest: &'a Nest,
    blocking: Blocking,
    /// The value of each closed variable. A function declares for itself those that it needs.
    closed: Map<VariableId, ExpressionId>,
    parameters: Vec<VariableId>,
    record: Record,
    span: Span,
}

impl Outliner<'_> {
    fn function_of(
        &mut self,
        name: &str,
        more: Vec<VariableId>,
        mut code: Block,
        result: ExpressionId,
        ty: Type,
    ) -> Result<FunctionId> {
        code.push(StatementKind::Return(Some(result)).at(self.span));
        let mut body = Block::new();
        let mut declared = Set::default();
        each_statement(&code, &mut |statement| {
            statement.expressions().into_iter().for_each(|id| self.declare_closed(*id, &mut declared, &mut body));
        });
        body.append(&mut code);
        let parameters = [&self.parameters[..], &more].concat();
        Ok(self.kernel.functions.add(Function {
            name: name.into(),
            parameters,
            result: ValueType::Concrete(ty),
            body,
            span: self.span,
        }))
    }

    fn declare_closed(&self, id: ExpressionId, declared: &mut Set<VariableId>, block: &mut Block) {
        let expression = &self.kernel[id];
        expression.operands.iter().for_each(|operand| self.declare_closed(*operand, declared, block));
        if let Some(variable) = expression.variable()
            && let Some(&value) = self.closed.get(&variable)
            && declared.insert(variable)
        {
            self.declare_closed(value, declared, block);
            block.push(StatementKind::Declare { variable, value }.at(self.kernel[value].span));
        }
    }

    fn arrives(&mut self) -> Result<FunctionId> {
        let mut code = Block::new();
        let never = self.kernel.truth(false, self.span)?;
        let has_arrived = self.kernel.bind_var("arrived", never, &mut code)?;
        code.append(&mut self.forks(&self.nest.way, has_arrived)?);
        self.function_of("arrives", Vec::new(), code, has_arrived, Scalar::Bool.into())
    }

    fn forks(&mut self, forks: &[Fork], has_arrived: ExpressionId) -> Result<Block> {
        let statement = |fork: &Fork| {
            let kind = match fork {
                Fork::Arrives => StatementKind::Assign {
                    target: has_arrived,
                    operator: None,
                    value: self.kernel.truth(true, self.span)?,
                },
                Fork::Returns => StatementKind::Return(Some(has_arrived)),
                Fork::Branch { condition, accept, reject } => StatementKind::If {
                    condition: *condition,
                    accept: self.forks(accept, has_arrived)?,
                    reject: self.forks(reject, has_arrived)?,
                },
            };
            Ok(kind.at(self.span))
        };
        forks.iter().map(statement).collect()
    }

    fn first(&mut self) -> Result<FunctionId> {
        let values = self.nest.carried.iter().map(|carried| match carried.start {
            Start::Value(value) => Ok(value),
            Start::Identity(operator) => identity(self.kernel, carried.variable, operator, self.span),
        });
        let values = values.collect::<Result<_>>()?;
        let record = self.record.of_values(self.kernel, values, self.span)?;
        self.function_of("first", Vec::new(), Block::new(), record, self.record.ty.clone())
    }

    fn differs(&self, axes: u32) -> bool {
        axes & self.blocking.axes() != 0
    }

    fn level(&mut self, level: &Level) -> Result<OutlinedLevel> {
        let counted = &level.counted;
        let mut code = Block::new();
        let bounds = passes::bind_bounds(self.kernel, counted, &mut code)?;
        let count = passes::count(self.kernel, counted, bounds)?;
        let passes = self.function_of("passes", Vec::new(), code.clone(), count, Type::U32)?;

        let (pass_variable, pass) = self.kernel.parameter("pass", Type::U32, self.span)?;
        let (longest_variable, longest) = self.kernel.parameter("longest", Type::U32, self.span)?;
        let counter = if self.differs(level.start_axes) {
            // The items end together, so the first pass lies the longest one's count before that.
            let from_end = self.kernel.binary(pass, BinaryOperator::Subtract, longest)?;
            let from_end =
                self.kernel.binary_with(from_end, BinaryOperator::Add, passes::includes_end(counted).into())?;
            passes::counter(self.kernel, counted, bounds.end, from_end)?
        } else {
            passes::counter(self.kernel, counted, bounds.start, pass)?
        };
        let ty = passes::counter_type(self.kernel, counted);
        Ok(OutlinedLevel {
            passes,
            counter: self.function_of("counter", vec![pass_variable, longest_variable], code, counter, ty)?,
        })
    }

    /// The conditions under which an item makes a pass, each with the value that it must have.
    fn guards(&mut self) -> Result<Vec<(ExpressionId, bool)>> {
        let mut guards = Vec::new();
        for Level { counted, start_axes, end_axes, .. } in &self.nest.levels {
            let counter = self.kernel.variable(counted.counter, self.span)?;
            if self.differs(*start_axes) {
                guards.push((self.kernel.binary(counter, BinaryOperator::GreaterOrEqual, counted.start)?, true));
            } else if self.differs(*end_axes) {
                guards.push((self.kernel.binary(counter, counted.comparison, counted.end)?, true));
            }
        }
        guards.extend(&self.nest.guards);
        Ok(guards)
    }

    fn step(&mut self, reuse: &Reuse) -> Result<FunctionId> {
        let span = self.span;
        let (record_variable, record) = self.kernel.parameter("carried", self.record.ty.clone(), span)?;
        let mut parameters = [vec![record_variable], self.nest.counters()].concat();
        let mut operands = Vec::new();
        for operand in &reuse.operands {
            let (variable, name) = self.kernel.parameter("operand", operand.ty.clone(), span)?;
            parameters.push(variable);
            operands.push(name);
        }
        let mut code = Block::new();
        for &variable in &self.record.variables {
            code.push(
                StatementKind::Declare { variable, value: self.record.member(self.kernel, record, variable)? }.at(span),
            );
        }
        for (condition, wanted) in self.guards()? {
            let skips = if wanted { self.kernel.not(condition)? } else { condition };
            code.push(Statement::when(skips, vec![StatementKind::Continue.at(span)], span));
        }
        code.extend(self.nest.body.iter().cloned());
        let next = self.record.pack(self.kernel, span)?;
        return_at_continue(&mut code, next);

        let replacements: Map<ExpressionId, ExpressionId> =
            reuse.uses.iter().map(|(id, operand)| (*id, operands[*operand])).collect();
        each_block_mut(&mut code, &mut |block| {
            block.retain(|statement| !matches!(statement.kind, StatementKind::Declare { variable, .. } if self.closed.contains_key(&variable)));
            for id in block.iter_mut().flat_map(Statement::expressions_mut) {
                *id = self.kernel.replace(*id, &replacements)?;
            }
            Ok(())
        })?;
        let closed =
            self.closed.iter().map(|(variable, value)| Ok((*variable, self.kernel.replace(*value, &replacements)?)));
        let closed = closed.collect::<Result<_>>()?;
        let originals = std::mem::replace(&mut self.closed, closed);
        let step = self.function_of("step", parameters, code, next, self.record.ty.clone());
        self.closed = originals;
        step
    }

    /// Has the entry take the record in place of running the nest.
    fn take_result(&mut self, entry: &mut Function) -> Result {
        let (parameter, result) = self.kernel.parameter("result", self.record.ty.clone(), self.span)?;
        entry.parameters.push(parameter);
        let mut take = Block::new();
        for carried in &self.nest.carried {
            take.push(match carried.start {
                Start::Value(_) => self.record.take(self.kernel, result, carried.variable)?,
                Start::Identity(operator) => {
                    let target = self.kernel.variable(carried.variable, self.span)?;
                    let value = self.record.member(self.kernel, result, carried.variable)?;
                    combine_into(self.kernel, target, operator, value)?
                }
            });
        }
        let counter = self.nest.levels[0].counted.counter;
        each_block_mut(&mut entry.body, &mut |block| {
            let is_nest = |statement: &&mut Statement| statement.is_loop_over(counter);
            block.iter_mut().filter(is_nest).for_each(|statement| statement.kind = StatementKind::Block(take.clone()));
            Ok(())
        })
    }
}

fn return_at_continue(block: &mut Block, result: ExpressionId) {
    for statement in block.iter_mut().filter(|statement| !statement.is_loop()) {
        if matches!(statement.kind, StatementKind::Continue) {
            statement.kind = StatementKind::Return(Some(result));
        }
        statement.blocks_mut().into_iter().for_each(|inner| return_at_continue(inner, result));
    }
}
