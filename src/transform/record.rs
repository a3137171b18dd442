//! The variables that a loop carries, packed in one struct so that they can go from thread to thread.

use crate::{
    Result, Type,
    analysis::accumulators::{Accumulator, Best},
    ir::{
        AddressSpace, BinaryOperator, Block, Constructor, ExpressionId, Kernel, Operation, Operator, Statement,
        StatementKind, Storage, ValueType, VariableId, each_block_mut,
    },
    layout::Field,
    syntax::Span,
};

pub struct Record {
    pub ty: Type,
    pub variables: Vec<VariableId>,
}

fn member_name(position: usize) -> String {
    format!("m{position}")
}

pub fn type_of(kernel: &Kernel, variable: VariableId) -> Type {
    kernel[variable].ty.value().expect("what a loop carries has a type").clone()
}

/// The struct for these types.
pub fn record_type(types: Vec<Type>) -> Type {
    let names: Vec<String> = (0..types.len()).map(member_name).collect();
    let fields = names.iter().zip(types).map(|(name, ty)| Field { name, ty, align: None, size: None });
    Type::structure("Carried", fields.collect())
}

/// That of `Partial::new`.
pub fn partial_type(kernel: &Kernel, accumulators: &[Accumulator]) -> Type {
    let variables = accumulators.iter().flat_map(Accumulator::variables).map(|variable| type_of(kernel, variable));
    let stamps =
        accumulators.iter().filter(|accumulator| matches!(accumulator, Accumulator::Best(_))).map(|_| Type::U32);
    record_type(variables.chain(stamps).collect())
}

impl Record {
    pub fn new(kernel: &Kernel, variables: Vec<VariableId>) -> Self {
        Self { ty: record_type(variables.iter().map(|variable| type_of(kernel, *variable)).collect()), variables }
    }

    pub fn of_values(&self, kernel: &mut Kernel, values: Vec<ExpressionId>, span: Span) -> Result<ExpressionId> {
        kernel.add(Operation::Construct(Constructor::Of(self.ty.clone())), values, span)
    }

    pub fn pack(&self, kernel: &mut Kernel, span: Span) -> Result<ExpressionId> {
        let values = self.variables.iter().map(|variable| kernel.variable(*variable, span)).collect::<Result<_>>()?;
        self.of_values(kernel, values, span)
    }

    /// What a record has for one of the variables.
    pub fn member(&self, kernel: &mut Kernel, record: ExpressionId, variable: VariableId) -> Result<ExpressionId> {
        let position = self.variables.iter().position(|own| *own == variable).expect("the record has the variable");
        kernel.member(record, &member_name(position))
    }

    /// `variable = record.member`
    pub fn take(&self, kernel: &mut Kernel, record: ExpressionId, variable: VariableId) -> Result<Statement> {
        let target = kernel.variable(variable, kernel[record].span)?;
        let value = self.member(kernel, record, variable)?;
        Ok(kernel.assign(target, None, value))
    }
}

/// What some of a loop's passes have made of its accumulators. Each best value has a *stamp* too, which is zero until
/// a pass has changed it.
pub struct Partial<'a> {
    pub record: Record,
    pub accumulators: &'a [Accumulator],
    stamps: Vec<(VariableId, VariableId)>,
}

impl<'a> Partial<'a> {
    /// Appends the declarations of the stamps.
    pub fn new(kernel: &mut Kernel, accumulators: &'a [Accumulator], span: Span, block: &mut Block) -> Result<Self> {
        let mut variables: Vec<VariableId> = accumulators.iter().flat_map(Accumulator::variables).collect();
        let mut stamps = Vec::new();
        for accumulator in accumulators {
            let Accumulator::Best(best) = accumulator else { continue };
            let variable = kernel.temporary("stamp", Storage::Var(AddressSpace::Function), ValueType::U32);
            block.push(StatementKind::Declare { variable, value: kernel.zero(Type::U32, span)? }.at(span));
            variables.push(variable);
            stamps.push((best.variable, variable));
        }
        Ok(Self { record: Record::new(kernel, variables), accumulators, stamps })
    }

    pub fn stamp(&self, best: &Best) -> VariableId {
        self.stamps.iter().find(|(variable, _)| *variable == best.variable).expect("each best value has a stamp").1
    }

    /// Has each change of a best value in the loop's body set its stamp to `value`.
    pub fn stamp_changes(&self, kernel: &mut Kernel, body: &mut Block, value: ExpressionId) -> Result {
        for accumulator in self.accumulators {
            let Accumulator::Best(best) = accumulator else { continue };
            let stamp = kernel.variable(self.stamp(best), kernel[value].span)?;
            each_block_mut(body, &mut |block| {
                for statement in block {
                    if let StatementKind::If { condition, accept, .. } = &mut statement.kind
                        && *condition == best.condition
                    {
                        accept.push(kernel.assign(stamp, None, value));
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Sets the totals that have an identity to that. The others give the same however often their first value counts.
    pub fn restart(&self, kernel: &mut Kernel, span: Span) -> Result<Block> {
        let mut block = Block::new();
        for accumulator in self.accumulators.iter().filter(|accumulator| accumulator.has_identity()) {
            let Accumulator::Total(variable, operator) = *accumulator else { continue };
            let target = kernel.variable(variable, span)?;
            let value = identity(kernel, variable, operator, span)?;
            block.push(kernel.assign(target, None, value));
        }
        Ok(block)
    }
}

/// For an operator that has one.
pub fn identity(kernel: &mut Kernel, variable: VariableId, operator: Operator, span: Span) -> Result<ExpressionId> {
    let ty = type_of(kernel, variable);
    if operator != Operator::Mul {
        return kernel.zero(ty, span);
    }
    let one = kernel.integer(1, span)?;
    kernel.convert(one, ty)
}

/// `target = target {operator} value`
pub fn combine_into(
    kernel: &mut Kernel,
    target: ExpressionId,
    operator: Operator,
    value: ExpressionId,
) -> Result<Statement> {
    let symbol = match operator {
        Operator::Min | Operator::Max => {
            let extreme = kernel.builtin(operator.name(), vec![target, value])?;
            return Ok(kernel.assign(target, None, extreme));
        }
        Operator::Add => BinaryOperator::Add,
        Operator::Mul => BinaryOperator::Multiply,
        Operator::And => BinaryOperator::And,
        Operator::Or => BinaryOperator::Or,
        Operator::Xor => BinaryOperator::Xor,
    };
    Ok(kernel.assign(target, Some(symbol), value))
}
