//! The type of each operation's result.
//!
//! An error here is sure to be one in WGSL too, and is worded for the user. Where in doubt the type is `Unknown`, and
//! the browser judges.

use super::{
    access::{Access, Action},
    builtins::{Builtin, Rule, result_struct},
    expression::{BinaryOperator, Constructor, ExpressionId, Operation, UnaryOperator, swizzle},
    kernel::{Kernel, Storage},
    value_type::{AddressSpace, Number, ValueType},
};
use crate::{Scalar, Type, util::commas};

/// The error is a message.
pub type Typed<T = ValueType> = Result<T, String>;

pub fn expect(given: &ValueType, wanted: &ValueType) -> Typed<()> {
    if given.converts_to(wanted) {
        return Ok(());
    }
    let (given, wanted) = match (given, wanted) {
        (ValueType::Concrete(given), ValueType::Concrete(wanted)) => given.told_apart(wanted),
        _ => (given.to_string(), wanted.to_string()),
    };
    Err(format!("{wanted} is wanted here, and this is {given}"))
}

/// Says what a type has instead.
pub fn no_member(ty: &Type, name: &str) -> String {
    let members = match ty {
        Type::Struct(structure) => commas(structure.members.len(), &mut |k| structure.members[k].name.clone()),
        _ => return format!("{ty} has no member '{name}'"),
    };
    format!("{ty} has no member '{name}'; it has {members:.200}")
}

impl Kernel {
    /// The address space of the variable that an expression names a part of, if it can be assigned to.
    pub fn reference_space(&self, id: ExpressionId) -> Option<AddressSpace> {
        let expression = &self[id];
        match (&expression.operation, &expression.operands[..]) {
            (Operation::Variable(variable), _) => match self[*variable].storage {
                Storage::Var(space) => Some(space),
                _ => None,
            },
            (Operation::Dereference, [pointer]) => match self[*pointer].ty {
                ValueType::Pointer(space, _) => Some(space),
                _ => Some(AddressSpace::Function),
            },
            (Operation::Index | Operation::Member(_), [base, ..]) => self.reference_space(*base),
            _ => None,
        }
    }

    /// The result's type, before an abstract one is made concrete for depending on the run.
    pub(super) fn result_type(&self, operation: &Operation, operands: &[ExpressionId]) -> Typed {
        let types: Vec<&ValueType> = operands.iter().map(|operand| &self[*operand].ty).collect();
        if types.contains(&&ValueType::Nothing) {
            return Err("this uses the result of a function that returns nothing".into());
        }
        match operation {
            Operation::Literal(literal) => Ok(literal.ty.clone()),
            Operation::Variable(variable) => Ok(self[*variable].ty.clone()),
            Operation::Construct(constructor) => construct(constructor, &types),
            Operation::Bitcast(ty) => Ok(ValueType::Concrete(ty.widened())),
            Operation::Builtin(builtin) => Ok(builtin_result(builtin, &types).unwrap_or(ValueType::Unknown)),
            Operation::Foreign(..) => Ok(ValueType::Unknown),
            Operation::Probe(_) => Ok(ValueType::Nothing),
            Operation::Call(function) => {
                let parameters = self[*function].parameters.iter().map(|parameter| &self[*parameter].ty);
                types.iter().zip(parameters).try_for_each(|(given, wanted)| expect(given, wanted))?;
                Ok(self[*function].result.clone())
            }
            Operation::Join(function) => expect(types[0], &self[*function].result).map(|()| types[0].clone()),
            Operation::Wrap(ty) => {
                let wrapped = ValueType::Concrete(ty.clone());
                expect(types[0], &wrapped).map(|()| wrapped)
            }
            Operation::Access(access) => access_result(access, &types),
            Operation::Texture(call) => Ok(call.result()),
            Operation::AddressOf => match (self.reference_space(operands[0]), types[0].value()) {
                (None, _) => Err("only a variable has an address".into()),
                (Some(space), ty) => Ok(ty.map_or(ValueType::Unknown, |ty| ValueType::Pointer(space, ty.clone()))),
            },
            _ if types.contains(&&ValueType::Unknown) => Ok(ValueType::Unknown),
            Operation::Unary(operator) => unary(*operator, types[0]),
            Operation::Binary(operator) => binary(*operator, types[0], types[1]),
            Operation::Index => index(types[0], types[1]),
            Operation::Member(name) => member(types[0], name),
            Operation::Dereference => match types[0] {
                ValueType::Pointer(_, ty) => Ok(ValueType::Concrete(ty.clone())),
                other => Err(format!("'*' needs a pointer, and this is {other}")),
            },
        }
    }
}

fn unary(operator: UnaryOperator, operand: &ValueType) -> Typed {
    let suits = |number: Number| match operator {
        UnaryOperator::Negate => !matches!(number.scalar, Scalar::Bool | Scalar::U32),
        UnaryOperator::Not => number.scalar == Scalar::Bool,
        UnaryOperator::Complement => number.is_integer(),
    };
    match operand.number().filter(|number| operand.width().is_some() && suits(*number)) {
        Some(_) => Ok(operand.widened()),
        None => Err(format!("'{}' does not apply to {operand}", operator.symbol())),
    }
}

pub fn binary(operator: BinaryOperator, left: &ValueType, right: &ValueType) -> Typed {
    if [left, right].contains(&&ValueType::Unknown) {
        return Ok(ValueType::Unknown);
    }
    binary_result(operator, left, right)
        .ok_or_else(|| format!("'{}' cannot combine {left} and {right}", operator.symbol()))
}

fn binary_result(operator: BinaryOperator, left: &ValueType, right: &ValueType) -> Option<ValueType> {
    if operator.is_shift() {
        let counts = ValueType::Concrete(Type::of_width(Scalar::U32, left.width()?));
        return (left.is_integer() && right.converts_to(&counts)).then(|| left.widened());
    }
    let number = left.number()?.unify(right.number()?)?;
    let is_bool = number.scalar == Scalar::Bool;
    if operator.is_arithmetic() {
        let shape = arithmetic_shape(operator, left.value()?.widened(), right.value()?.widened())?;
        return (!is_bool).then(|| number.in_shape_of(&shape));
    }
    let width = left.width().filter(|width| Some(*width) == right.width())?;
    let suits = match operator {
        BinaryOperator::Equal | BinaryOperator::NotEqual => true,
        _ if operator.is_logical() => is_bool && width == 1,
        _ if operator.is_bitwise() => is_bool || number.is_integer(),
        _ => !is_bool,
    };
    let number = if operator.is_comparison() { Number::concrete(Scalar::Bool) } else { number };
    suits.then(|| number.in_shape_of(&Type::of_width(number.scalar, width)))
}

fn arithmetic_shape(operator: BinaryOperator, left: Type, right: Type) -> Option<Type> {
    use Type::{Matrix, Scalar, Vector};
    let multiplies = operator == BinaryOperator::Multiply;
    match (&left, &right) {
        (Scalar(_), Scalar(_) | Vector(..)) => Some(right),
        (Vector(..), Scalar(_)) => Some(left),
        (Vector(_, a), Vector(_, b)) if a == b => Some(left),
        (Matrix(..), Scalar(_)) if multiplies => Some(left),
        (Scalar(_), Matrix(..)) if multiplies => Some(right),
        (Matrix(scalar, columns, rows), Vector(_, width)) if multiplies && columns == width => {
            Some(Vector(*scalar, *rows))
        }
        (Vector(_, width), Matrix(scalar, columns, rows)) if multiplies && rows == width => {
            Some(Vector(*scalar, *columns))
        }
        (Matrix(scalar, inner, rows), Matrix(_, columns, other)) if multiplies => {
            (inner == other).then_some(Matrix(*scalar, *columns, *rows))
        }
        (Matrix(_, a, b), Matrix(_, c, d)) if (a, b) == (c, d) => Some(left),
        _ => None,
    }
}

fn index(base: &ValueType, index: &ValueType) -> Typed {
    if !index.is_integer() || index.width() != Some(1) {
        return Err(format!("an index cannot be {index}"));
    }
    let (element, _) = base.value().and_then(Type::element).ok_or_else(|| format!("{base} cannot be indexed"))?;
    Ok(base.like(element))
}

fn member(base: &ValueType, name: &str) -> Typed {
    let ty = base.value().ok_or_else(|| format!("{base} has no member '{name}'"))?;
    let found = match (ty, ty.element()) {
        (Type::Struct(structure), _) => structure.members.iter().find(|m| m.name == name).map(|m| m.ty.clone()),
        (Type::Array(..), _) => None,
        (_, Some((Type::Scalar(scalar), width))) => {
            swizzle(name, width).map(|_| Type::of_width(scalar, name.len() as u32))
        }
        _ => None,
    };
    found.map(|ty| base.like(ty)).ok_or_else(|| no_member(ty, name))
}

/// The scalar that all of them convert to.
pub fn shared_number(types: &[&ValueType]) -> Option<Number> {
    let mut numbers = types.iter().map(|ty| ty.number());
    numbers.next()?.and_then(|first| numbers.try_fold(first, |shared, number| shared.unify(number?)))
}

fn as_float(number: Number) -> Number {
    if number.is_abstract { Number::ABSTRACT_FLOAT } else { number }
}

fn construct(constructor: &Constructor, arguments: &[&ValueType]) -> Typed {
    let inferred = match (constructor, shared_number(arguments)) {
        (Constructor::Of(ty), _) => return check_parts(ty, arguments).map(|()| ValueType::Concrete(ty.clone())),
        (Constructor::Shaped(shape), _) if arguments.is_empty() => {
            Some(Number { scalar: Scalar::I32, is_abstract: true }.in_shape_of(shape))
        }
        (Constructor::Shaped(shape @ Type::Matrix(..)), number) => number.map(|n| as_float(n).in_shape_of(shape)),
        (Constructor::Shaped(shape), number) => number.map(|number| number.in_shape_of(shape)),
        (Constructor::Array, number) => arguments.first().and_then(|first| first.value()).and_then(|first| {
            let array = first.widened().array(arguments.len() as u32);
            number
                .map(|number| number.in_shape_of(&array))
                .or(arguments[0].number().is_none().then(|| arguments[0].like(array)))
        }),
    };
    Ok(inferred.unwrap_or(ValueType::Unknown))
}

/// The arguments of a struct's or an array's constructor.
fn check_parts(ty: &Type, arguments: &[&ValueType]) -> Typed<()> {
    let count = match ty {
        Type::Struct(structure) if !arguments.is_empty() => structure.members.len(),
        Type::Array(_, length) if !arguments.is_empty() => *length as usize,
        _ => return Ok(()),
    };
    if count != arguments.len() {
        return Err(format!("{ty} takes {count} values, not {}", arguments.len()));
    }
    arguments.iter().zip(ty.parts()).try_for_each(|(given, (part, _))| expect(given, &ValueType::Concrete(part)))
}

/// The scalar in which a built-in function takes its first arguments, and how many those are.
pub fn builtin_number(builtin: &Builtin, arguments: &[&ValueType]) -> Option<(Number, usize)> {
    let (count, is_float) = match builtin.result {
        Rule::Shared(count) => (count, false),
        Rule::Float(count) => (count, true),
        Rule::Modf | Rule::Frexp | Rule::FloatScalar | Rule::Transposed => (arguments.len(), true),
        _ => (arguments.len(), false),
    };
    let number = shared_number(&arguments[..count.min(arguments.len())])?;
    Some((if is_float { as_float(number) } else { number }, count))
}

fn exchange_result(atomic: &Type) -> ValueType {
    let members = [("old_value", atomic.plain()), ("exchanged", Scalar::Bool.into())];
    ValueType::Concrete(result_struct("the result of atomicCompareExchangeWeak", members))
}

fn builtin_result(builtin: &Builtin, arguments: &[&ValueType]) -> Option<ValueType> {
    match (builtin.result, arguments.first()) {
        (Rule::Nothing, _) => return Some(ValueType::Nothing),
        (Rule::Fixed(scalar, width), _) => return Some(ValueType::Concrete(Type::of_width(scalar, width))),
        (Rule::Pointee, Some(ValueType::Pointer(_, ty))) => return Some(ValueType::Concrete(ty.plain())),
        (Rule::Exchange, Some(ValueType::Pointer(_, ty))) => return Some(exchange_result(ty)),
        _ => {}
    }
    let (number, _) = builtin_number(builtin, arguments)?;
    let shaped = number.in_shape_of(arguments[0].value()?);
    let ty = shaped.value()?.clone();
    Some(match (builtin.result, &ty) {
        (Rule::Shared(_) | Rule::Float(_), _) => shaped,
        (Rule::Scalar | Rule::FloatScalar, _) => number.in_shape_of(&Type::U32),
        (Rule::Transposed, Type::Matrix(scalar, columns, rows)) => shaped.like(Type::Matrix(*scalar, *rows, *columns)),
        (Rule::Modf, _) => shaped.like(result_struct("the result of modf", [("fract", ty.clone()), ("whole", ty)])),
        (Rule::Frexp, _) => {
            let exponent = Type::of_width(Scalar::I32, shaped.width()?);
            shaped.like(result_struct("the result of frexp", [("fract", ty), ("exp", exponent)]))
        }
        _ => return None,
    })
}

fn access_result(access: &Access, operands: &[&ValueType]) -> Typed {
    let value = ValueType::Concrete(if access.action.moves_word() { access.word_type() } else { access.ty.plain() });
    let arguments = &operands[access.index_count()..operands.len() - usize::from(access.is_guarded)];
    arguments.iter().try_for_each(|argument| expect(argument, &value))?;
    Ok(match access.action {
        Action::Length | Action::Address => ValueType::U32,
        Action::Contains => ValueType::BOOL,
        Action::Shape => ValueType::Concrete(Type::VEC3U),
        Action::Store | Action::StoreWord | Action::Combine | Action::Atomic("Store") => ValueType::Nothing,
        Action::Atomic("CompareExchangeWeak") => exchange_result(&access.ty),
        Action::Load | Action::LoadWord | Action::UniformLoad | Action::Atomic(_) => value,
    })
}
