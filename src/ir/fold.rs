//! The value of an operation on known operands: for constant expressions, and for the interpreter of the tests.

use super::{
    constant::Constant,
    expression::{BinaryOperator, Constructor, ExpressionId, Operation, UnaryOperator, swizzle},
    fold_builtins, fold_geometry, fold_packing,
    kernel::Kernel,
    typing::shared_number,
    value_type::{Number, ValueType},
};
use crate::{Scalar, Type};

impl Kernel {
    /// `values` are those of `operands`, and `result` is the operation's type. It gives none for what it cannot do.
    pub(super) fn fold(
        &self,
        operation: &Operation,
        operands: &[ExpressionId],
        values: &[Constant],
        result: &ValueType,
    ) -> Option<Constant> {
        let types: Vec<&ValueType> = operands.iter().map(|operand| &self[*operand].ty).collect();
        let computed = match operation {
            Operation::Literal(literal) => return Some(literal.value.clone()),
            Operation::Construct(constructor) => return construct(constructor, &types, values, result),
            Operation::Index => {
                return values[0].parts().get(usize::try_from(values[1].integer()?).ok()?)?.converted(types[0], result);
            }
            Operation::Member(name) => return member(types[0].value()?, &values[0], name),
            Operation::Wrap(ty) => return Some(values[0].cast(Number::concrete(ty.components()?.0))),
            Operation::Unary(operator) => Constant::zip(values, &|scalars| unary(*operator, &scalars[0]))?,
            Operation::Binary(operator) => binary(*operator, [types[0], types[1]], values)?,
            Operation::Bitcast(_) => bitcast(values.first()?, types[0].number()?, result.number()?)?,
            Operation::Builtin(builtin) => fold_builtins::call(builtin, &types, values)?,
            _ => return None,
        };
        match result.value()? {
            Type::Struct(_) => Some(computed),
            _ => Some(computed.cast(result.number()?)),
        }
    }
}

fn member(ty: &Type, base: &Constant, name: &str) -> Option<Constant> {
    let positions = match ty {
        Type::Struct(structure) => vec![structure.members.iter().position(|member| member.name == name)?],
        _ => swizzle(name, 4)?,
    };
    match positions[..] {
        [position] => base.parts().get(position).cloned(),
        _ => Constant::compose(positions.iter().map(|position| base.parts().get(*position).cloned())),
    }
}

fn construct(
    constructor: &Constructor,
    types: &[&ValueType],
    values: &[Constant],
    result: &ValueType,
) -> Option<Constant> {
    let ty = result.value()?.widened();
    if values.is_empty() {
        return Constant::zero(&ty);
    }
    if matches!(constructor, Constructor::Array | Constructor::Of(Type::Array(..) | Type::Struct(_))) {
        let parts = ty.parts().into_iter().map(|(part, _)| result.like(part));
        return Constant::compose(
            values.iter().zip(types).zip(parts).map(|((value, from), to)| value.converted(from, &to)),
        );
    }
    if types.iter().any(|ty| matches!(ty.value(), Some(Type::Array(..) | Type::Struct(_)))) {
        return None;
    }
    let number = result.number()?;
    let columns = values.iter().flat_map(Constant::parts);
    let scalars: Vec<Constant> = columns.flat_map(Constant::parts).map(|scalar| scalar.cast(number)).collect();
    match (ty, &scalars[..]) {
        (Type::Scalar(_), [scalar]) => Some(scalar.clone()),
        (Type::Vector(_, width), [scalar]) => Constant::compose((0..width).map(|_| Some(scalar.clone()))),
        (Type::Vector(_, width), _) if scalars.len() == width as usize => Some(Constant::Composite(scalars.into())),
        (Type::Matrix(_, columns, rows), _) if scalars.len() == (columns * rows) as usize => {
            Constant::compose(scalars.chunks(rows as usize).map(|column| Some(Constant::Composite(column.into()))))
        }
        _ => None,
    }
}

fn unary(operator: UnaryOperator, operand: &Constant) -> Option<Constant> {
    Some(match (operator, operand) {
        (UnaryOperator::Negate, Constant::Float(float)) => Constant::Float(-float),
        (UnaryOperator::Negate, _) => Constant::Integer(operand.integer()?.wrapping_neg()),
        (UnaryOperator::Complement, _) => Constant::Integer(!operand.integer()?),
        (UnaryOperator::Not, _) => Constant::Bool(!operand.bool()?),
    })
}

fn bitcast(value: &Constant, from: Number, to: Number) -> Option<Constant> {
    if from == to {
        return Some(value.clone());
    }
    let mut scalars = Vec::new();
    for word in value.parts().chunks(if from.scalar == Scalar::F16 { 2 } else { 1 }) {
        let bits = match word {
            [Constant::Float(float)] => (*float as f32).to_bits(),
            [scalar] => scalar.integer()? as u32,
            halves => fold_packing::pack("2x16float", &Constant::Composite(halves.into()))?.integer()? as u32,
        };
        let integer = Constant::Integer(bits.into());
        match to.scalar {
            Scalar::F16 => scalars.extend_from_slice(fold_packing::unpack("2x16float", &integer)?.parts()),
            Scalar::F32 => scalars.push(Constant::Float(f32::from_bits(bits).into())),
            _ => scalars.push(integer),
        }
    }
    if scalars.len() == 1 { scalars.pop() } else { Some(Constant::Composite(scalars.into())) }
}

/// The result is not yet wrapped or rounded to its type.
pub fn binary(operator: BinaryOperator, types: [&ValueType; 2], values: &[Constant]) -> Option<Constant> {
    let number = if operator.is_shift() { types[0].number()? } else { shared_number(&types)? };
    let left = values[0].cast(number);
    let right = if operator.is_shift() { values[1].clone() } else { values[1].cast(number) };
    match (types[0].value()?, operator, types[1].value()?) {
        (Type::Vector(..) | Type::Matrix(..), BinaryOperator::Multiply, Type::Matrix(..)) => {
            fold_geometry::times_matrix(&left, &right)
        }
        (Type::Matrix(..), BinaryOperator::Multiply, Type::Vector(..)) => fold_geometry::times_vector(&left, &right),
        _ => Constant::zip(&[left, right], &|scalars| match (&scalars[0], &scalars[1]) {
            (Constant::Integer(a), Constant::Integer(b)) => on_integers(operator, *a, *b, number),
            (Constant::Float(a), Constant::Float(b)) => on_floats(operator, *a, *b),
            (a, b) => on_bools(operator, a.bool()?, b.bool()?),
        }),
    }
}

fn compare<T: PartialOrd>(operator: BinaryOperator, a: T, b: T) -> Option<Constant> {
    Some(Constant::Bool(match operator {
        BinaryOperator::Equal => a == b,
        BinaryOperator::NotEqual => a != b,
        BinaryOperator::Less => a < b,
        BinaryOperator::LessOrEqual => a <= b,
        BinaryOperator::Greater => a > b,
        BinaryOperator::GreaterOrEqual => a >= b,
        _ => return None,
    }))
}

fn on_integers(operator: BinaryOperator, a: i64, b: i64, number: Number) -> Option<Constant> {
    let shift = b as u32 % if number.is_abstract { 64 } else { 32 };
    Some(Constant::Integer(match operator {
        BinaryOperator::Add => a.wrapping_add(b),
        BinaryOperator::Subtract => a.wrapping_sub(b),
        BinaryOperator::Multiply => a.wrapping_mul(b),
        // As WGSL defines them while a shader runs.
        BinaryOperator::Divide => a.checked_div(b).unwrap_or(a),
        BinaryOperator::Remainder => a.checked_rem(b).unwrap_or(0),
        BinaryOperator::ShiftLeft => a << shift,
        BinaryOperator::ShiftRight => a >> shift,
        BinaryOperator::And => a & b,
        BinaryOperator::Or => a | b,
        BinaryOperator::Xor => a ^ b,
        _ => return compare(operator, a, b),
    }))
}

fn on_floats(operator: BinaryOperator, a: f64, b: f64) -> Option<Constant> {
    Some(Constant::Float(match operator {
        BinaryOperator::Add => a + b,
        BinaryOperator::Subtract => a - b,
        BinaryOperator::Multiply => a * b,
        BinaryOperator::Divide => a / b,
        BinaryOperator::Remainder => a - b * (a / b).trunc(),
        _ => return compare(operator, a, b),
    }))
}

fn on_bools(operator: BinaryOperator, a: bool, b: bool) -> Option<Constant> {
    match operator {
        BinaryOperator::And | BinaryOperator::LogicalAnd => Some(Constant::Bool(a && b)),
        BinaryOperator::Or | BinaryOperator::LogicalOr => Some(Constant::Bool(a || b)),
        _ => compare(operator, a, b),
    }
}
