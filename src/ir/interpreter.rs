//! Runs one item of a kernel on the CPU, so that tests can compare a kernel before and after a transform.
//!
//! It has no atomics or reductions. An index outside one of the kernel's own variables ends the run.

use super::{
    access::{Access, Action, Indexing, PathStep},
    builtins::Effect,
    constant::Constant,
    expression::{BinaryOperator, Expression, ExpressionId, Operation, swizzle},
    fold,
    kernel::{FunctionId, Kernel, VariableId},
    statement::{BlockCopy, CopyEnd, For, Loop, Statement, StatementKind},
    value_type::ValueType,
};
use crate::{Type, util::Map};

const MAX_STEPS: u32 = 100_000;
/// That of every buffer, for an index with coordinates.
pub const ROW_LENGTH: u32 = 5;

#[derive(Debug, PartialEq)]
pub enum Trap {
    OutOfBounds,
    Endless,
}

type Outcome<T = ()> = Result<T, Trap>;

/// The elements of each parameter that is a buffer.
pub type Buffers = Vec<Vec<Constant>>;

/// A part of a variable. No function is active twice, so each variable has one home.
#[derive(Clone)]
struct Reference {
    variable: VariableId,
    path: Vec<usize>,
}

#[derive(Clone)]
enum Held {
    Value(Constant),
    Pointer(Reference),
    Nothing,
}

enum Flow {
    Next,
    Break,
    Continue,
    Return(Held),
}

struct Interpreter<'a> {
    kernel: &'a Kernel,
    buffers: &'a mut Buffers,
    variables: Map<VariableId, Held>,
    steps: u32,
}

/// `arguments` are those of the entry.
pub fn run(kernel: &Kernel, arguments: &[Constant], buffers: &mut Buffers) -> Outcome {
    call(kernel, kernel.entry(), arguments, buffers).map(drop)
}

/// Gives the function's result, if it has one.
pub fn call(
    kernel: &Kernel,
    function: FunctionId,
    arguments: &[Constant],
    buffers: &mut Buffers,
) -> Outcome<Option<Constant>> {
    let mut interpreter = Interpreter { kernel, buffers, variables: globals(kernel), steps: 0 };
    let result = interpreter.call(function, arguments.iter().cloned().map(Held::Value).collect())?;
    Ok(if let Held::Value(value) = result { Some(value) } else { None })
}

/// Runs the threads that share one item, each with its own arguments. They meet only at the barriers and joins of the
/// entry's own block. Between those, each runs to the next before another starts, and the last goes first.
pub fn run_together(kernel: &Kernel, threads: &[Vec<Constant>], buffers: &mut Buffers) -> Outcome {
    let entry = &kernel[kernel.entry()];
    let own = |arguments: &Vec<Constant>| {
        let parameters = entry.parameters.iter().copied().zip(arguments.iter().cloned().map(Held::Value));
        globals(kernel).into_iter().chain(parameters).collect()
    };
    let mut variables: Vec<Map<VariableId, Held>> = threads.iter().map(own).collect();
    let mut interpreter = Interpreter { kernel, buffers, variables: Map::default(), steps: 0 };
    let is_meeting = |expression: &Expression| match expression.operation {
        Operation::Builtin(builtin) => builtin.effect == Effect::Barrier,
        ref operation => matches!(operation, Operation::Join(_)),
    };
    for stretch in
        entry.body.split_inclusive(|statement| kernel.any_expression(std::slice::from_ref(statement), &is_meeting))
    {
        let join = match stretch[stretch.len() - 1].kind {
            StatementKind::Declare { variable, value } if is_meeting(&kernel[value]) => {
                Some((variable, &kernel[value]))
            }
            _ => None,
        };
        let mut total = None;
        for thread in variables.iter_mut().rev() {
            std::mem::swap(&mut interpreter.variables, thread);
            interpreter.block(&stretch[..stretch.len() - usize::from(join.is_some())])?;
            if let Some((_, Expression { operation: Operation::Join(function), operands, .. })) = join {
                let own = interpreter.evaluate(operands[0])?;
                total = Some(total.map_or(Ok(own.clone()), |others| interpreter.call(*function, vec![others, own]))?);
            }
            std::mem::swap(&mut interpreter.variables, thread);
        }
        if let Some(((variable, _), total)) = join.zip(total) {
            variables.iter_mut().for_each(|thread| _ = thread.insert(variable, total.clone()));
        }
    }
    Ok(())
}

fn globals(kernel: &Kernel) -> Map<VariableId, Held> {
    let zero =
        |variable: VariableId| kernel[variable].ty.value().and_then(Constant::zero).map_or(Held::Nothing, Held::Value);
    kernel.globals.iter().map(|global| (global.variable, zero(global.variable))).collect()
}

fn part<'a>(value: &'a Constant, path: &[usize]) -> Option<&'a Constant> {
    path.iter().try_fold(value, |value, position| value.parts().get(*position))
}

fn with_part(whole: &Constant, path: &[usize], part: Constant) -> Constant {
    let Some((first, rest)) = path.split_first() else { return part };
    let mut parts = whole.parts().to_vec();
    parts[*first] = with_part(&parts[*first], rest, part);
    Constant::Composite(parts.into())
}

fn position(ty: &Type, name: &str) -> usize {
    match ty {
        Type::Struct(structure) => structure.members.iter().position(|member| member.name == name).unwrap(),
        _ => swizzle(name, 4).unwrap()[0],
    }
}

impl Interpreter<'_> {
    fn call(&mut self, function: FunctionId, arguments: Vec<Held>) -> Outcome<Held> {
        let function = &self.kernel[function];
        assert_eq!(function.parameters.len(), arguments.len());
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            self.bind(*parameter, argument);
        }
        Ok(match self.block(&function.body)? {
            Flow::Return(Held::Value(value)) => Held::Value(as_type(value, &function.result)),
            _ => Held::Nothing,
        })
    }

    fn bind(&mut self, variable: VariableId, held: Held) {
        let held =
            if let Held::Value(value) = held { Held::Value(as_type(value, &self.kernel[variable].ty)) } else { held };
        self.variables.insert(variable, held);
    }

    fn block(&mut self, block: &[Statement]) -> Outcome<Flow> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(Trap::Endless);
        }
        for statement in block {
            match self.statement(&statement.kind)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, kind: &StatementKind) -> Outcome<Flow> {
        match kind {
            StatementKind::Declare { variable, value } => {
                let held = self.evaluate(*value)?;
                self.bind(*variable, held);
            }
            StatementKind::Assign { target, operator, value } => {
                let reference = self.reference(*target)?;
                self.assign(&reference, &self.kernel[*target].ty, *operator, *value)?;
            }
            StatementKind::Evaluate(value) => drop(self.evaluate(*value)?),
            StatementKind::Block(block) => return self.block(block),
            StatementKind::If { condition, accept, reject } => {
                let taken = if self.truth(*condition)? { accept } else { reject };
                return self.block(taken);
            }
            StatementKind::Switch { selector, cases } => {
                let selector = self.value(*selector)?.integer();
                let listed =
                    cases.iter().find(|case| case.selectors.iter().any(|id| self.kernel[*id].integer() == selector));
                let flow = self.block(&listed.or(cases.iter().find(|case| case.is_default)).unwrap().body)?;
                return Ok(if matches!(flow, Flow::Break) { Flow::Next } else { flow });
            }
            StatementKind::For(counted) => return self.counted_loop(counted),
            StatementKind::Loop(general) => return self.general_loop(general),
            StatementKind::Break => return Ok(Flow::Break),
            StatementKind::Continue => return Ok(Flow::Continue),
            StatementKind::Return(value) => {
                return Ok(Flow::Return(value.map_or(Ok(Held::Nothing), |value| self.evaluate(value))?));
            }
            StatementKind::Assert(_) => {}
            StatementKind::Copy(copy) => self.copy(copy)?,
        }
        Ok(Flow::Next)
    }

    fn assign(
        &mut self,
        reference: &Reference,
        ty: &ValueType,
        operator: Option<BinaryOperator>,
        value: ExpressionId,
    ) -> Outcome {
        let old = self.load(reference);
        let mut new = self.value(value)?;
        if let Some(operator) = operator {
            new = fold::binary(operator, [ty, &self.kernel[value].ty], &[old, new]).unwrap();
        }
        self.store(reference, as_type(new, ty));
        Ok(())
    }

    /// One pass of a loop's body. It gives how the loop ends, if it does.
    fn pass(&mut self, body: &[Statement]) -> Outcome<Option<Flow>> {
        Ok(match self.block(body)? {
            Flow::Next | Flow::Continue => None,
            Flow::Break => Some(Flow::Next),
            returned => Some(returned),
        })
    }

    fn counted_loop(&mut self, counted: &For) -> Outcome<Flow> {
        let counter = Reference { variable: counted.counter, path: Vec::new() };
        let ty = &self.kernel[counted.counter].ty;
        let start = self.evaluate(counted.start)?;
        self.bind(counted.counter, start);
        loop {
            let operands = [self.load(&counter), self.value(counted.end)?];
            if fold::binary(counted.comparison, [ty, ty], &operands) == Some(Constant::Bool(false)) {
                return Ok(Flow::Next);
            } else if let Some(flow) = self.pass(&counted.body)? {
                return Ok(flow);
            }
            self.assign(&counter, ty, Some(counted.direction), counted.step)?;
        }
    }

    fn general_loop(&mut self, general: &Loop) -> Outcome<Flow> {
        while general.condition.map_or(Ok(true), |condition| self.truth(condition))? {
            if let Some(flow) = self.pass(&general.body)? {
                return Ok(flow);
            }
            self.block(&general.continuing)?;
            if general.break_if.map_or(Ok(false), |condition| self.truth(condition))? {
                break;
            }
        }
        Ok(Flow::Next)
    }

    /// All is read before anything is written.
    fn copy(&mut self, copy: &BlockCopy) -> Outcome {
        let mut number = |id| self.value(id).map(|number| number.integer().unwrap() as u32);
        let [from_start, to_start, count] = [number(copy.from_start)?, number(copy.to_start)?, number(copy.count)?];
        let source = match copy.from {
            CopyEnd::Parameter(parameter) => self.buffers[parameter].clone(),
            CopyEnd::Array(array) => self.value(array)?.parts().to_vec(),
        };
        for offset in 0..count {
            let element = source
                .get(from_start.wrapping_add(offset) as usize)
                .cloned()
                .or(Constant::zero(&copy.element))
                .unwrap();
            let to = to_start.wrapping_add(offset) as usize;
            match copy.to {
                CopyEnd::Parameter(parameter) => {
                    self.buffers[parameter].get_mut(to).into_iter().for_each(|old| *old = element.clone())
                }
                CopyEnd::Array(array) => {
                    let mut reference = self.reference(array)?;
                    if to < self.load(&reference).parts().len() {
                        reference.path.push(to);
                        self.store(&reference, element);
                    }
                }
            }
        }
        Ok(())
    }

    fn load(&self, reference: &Reference) -> Constant {
        let Held::Value(whole) = &self.variables[&reference.variable] else { panic!("a variable holds a value") };
        part(whole, &reference.path).unwrap().clone()
    }

    fn store(&mut self, reference: &Reference, value: Constant) {
        let whole = self.load(&Reference { path: Vec::new(), ..*reference });
        self.variables.insert(reference.variable, Held::Value(with_part(&whole, &reference.path, value)));
    }

    fn reference(&mut self, id: ExpressionId) -> Outcome<Reference> {
        let expression = &self.kernel[id];
        match (&expression.operation, &expression.operands[..]) {
            (Operation::Variable(variable), _) => Ok(Reference { variable: *variable, path: Vec::new() }),
            (Operation::Dereference, &[pointer]) => match self.evaluate(pointer)? {
                Held::Pointer(reference) => Ok(reference),
                _ => panic!("only a pointer can be followed"),
            },
            (operation, &[base, ..]) => {
                let mut reference = self.reference(base)?;
                let step = match operation {
                    Operation::Member(name) => position(self.kernel[base].ty.value().unwrap(), name),
                    _ => self.value(expression.operands[1])?.integer().unwrap() as usize,
                };
                if step >= self.load(&reference).parts().len() {
                    return Err(Trap::OutOfBounds);
                }
                reference.path.push(step);
                Ok(reference)
            }
            _ => panic!("this is no reference"),
        }
    }

    fn truth(&mut self, id: ExpressionId) -> Outcome<bool> {
        self.value(id).map(|value| value.bool().unwrap())
    }

    fn value(&mut self, id: ExpressionId) -> Outcome<Constant> {
        let Held::Value(value) = self.evaluate(id)? else { panic!("this has no value") };
        Ok(value)
    }

    fn evaluate(&mut self, id: ExpressionId) -> Outcome<Held> {
        let kernel = self.kernel;
        let expression = &kernel[id];
        let operands = &expression.operands[..];
        if let Some(constant) = &expression.constant {
            return Ok(Held::Value(constant.clone()));
        }
        let value = match &expression.operation {
            Operation::Variable(variable) => return Ok(self.variables[variable].clone()),
            Operation::Builtin(builtin) if builtin.effect == Effect::Barrier => return Ok(Held::Nothing),
            Operation::AddressOf => return self.reference(operands[0]).map(Held::Pointer),
            Operation::Dereference => self.reference(id).map(|reference| self.load(&reference))?,
            Operation::Call(function) => {
                let arguments = operands.iter().map(|operand| self.evaluate(*operand)).collect::<Outcome<_>>()?;
                return self.call(*function, arguments);
            }
            Operation::Binary(BinaryOperator::LogicalAnd) => {
                Constant::Bool(self.truth(operands[0])? && self.truth(operands[1])?)
            }
            Operation::Binary(BinaryOperator::LogicalOr) => {
                Constant::Bool(self.truth(operands[0])? || self.truth(operands[1])?)
            }
            operation => {
                let values: Vec<Constant> =
                    operands.iter().map(|operand| self.value(*operand)).collect::<Outcome<_>>()?;
                match (operation, kernel.fold(operation, operands, &values, &expression.ty)) {
                    (Operation::Access(access), _) => return Ok(self.access(access, &values)),
                    (Operation::Index, None) => return Err(Trap::OutOfBounds),
                    (_, value) => value.expect("the interpreter knows the operation"),
                }
            }
        };
        Ok(Held::Value(value))
    }

    fn access(&mut self, access: &Access, operands: &[Constant]) -> Held {
        let elements = &mut self.buffers[access.parameter];
        if access.action == Action::Length {
            return Held::Value(Constant::Integer(elements.len() as i64));
        }
        if access.action == Action::Shape {
            let extents = [ROW_LENGTH, elements.len() as u32 / ROW_LENGTH, 1];
            return Held::Value(Constant::Composite(extents.map(|extent| Constant::Integer(extent.into())).into()));
        }
        assert_ne!(access.index, Indexing::None);
        let number = |index: &Constant| {
            index.parts().iter().rev().fold(0, |rows, part| rows * ROW_LENGTH + part.integer().unwrap() as u32)
        };
        let mut indices = operands.iter().map(number);
        let first = indices.next().unwrap();
        let mut ty = self.kernel.parameter_types[access.parameter].clone();
        let mut path = Vec::new();
        for step in &access.path {
            path.push(if let PathStep::Member { name, .. } = step {
                position(&ty, name)
            } else {
                indices.next().unwrap() as usize
            });
            ty = ty.parts().get(path[path.len() - 1]).map_or(ty, |(part, _)| part.clone());
        }
        let count = if access.action.moves_word() { 4 / access.ty.stride() } else { 1 };
        let places = (0..count).map(|offset| first.wrapping_add(offset) as usize);
        let load = |place: usize| {
            elements.get(place).and_then(|element| part(element, &path)).cloned().or(Constant::zero(&access.ty))
        };
        assert!(access.is_checked || (first as usize) < elements.len(), "an unchecked index is outside");
        match access.action {
            Action::Contains => Held::Value(Constant::Bool((first as usize) < elements.len())),
            Action::Address => Held::Value(Constant::Integer(first.wrapping_mul(access.ty.stride()).into())),
            Action::Load => Held::Value(load(first as usize).unwrap()),
            Action::LoadWord => Held::Value(Constant::compose(places.map(load)).unwrap()),
            Action::Store | Action::StoreWord => {
                let value = &operands[access.index_count()];
                let values = if count == 1 { std::slice::from_ref(value) } else { value.parts() };
                let is_enabled = !access.is_guarded || operands.last() == Some(&Constant::Bool(true));
                for (place, value) in places.zip(values).filter(|_| is_enabled) {
                    if let Some(element) = elements.get_mut(place).filter(|element| part(element, &path).is_some()) {
                        *element =
                            with_part(element, &path, as_type(value.clone(), &ValueType::Concrete(access.ty.clone())));
                    }
                }
                Held::Nothing
            }
            other => panic!("the interpreter does not do {other:?}"),
        }
    }
}

/// An abstract value, or a sum that is not yet wrapped, as a `ty` holds it.
fn as_type(value: Constant, ty: &ValueType) -> Constant {
    ty.number().map(|number| value.cast(number)).unwrap_or(value)
}
