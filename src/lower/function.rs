//! Helpers, each lowered once for the types and the places in memory that it is called with.

use super::{
    lowering::{Binding, Frame, Lowering, Operand, Place, Specialization},
    signature::{texture_type, unify},
};
use crate::{
    Result, Type,
    error::ensure,
    ir::{Block, ExpressionId, Function, FunctionId, Operation, Role, Storage, ValueType, VariableId, are_alike},
    syntax::{NodeId, reject},
    util::{Map, Set},
};

const MAX_FUNCTIONS: usize = 4096;

/// What a helper is given for a parameter.
pub enum Passed {
    Value(ValueType),
    Place(Place),
}

impl Lowering<'_> {
    /// Whether a helper that is given the place reaches the memory itself, and not a copy of what it held at the call.
    fn is_passed_in_place(&self, place: &Place) -> bool {
        match self.role(place) {
            // Nothing can change it, so a helper cannot tell the two apart.
            Role::Uniform => place.ty().has_array(),
            Role::Reduce { .. } | Role::Texture(_) => place.is_root(),
            _ => !self.stated_type(place).is_sized(),
        }
    }

    pub fn call_helper(&mut self, call: NodeId, function: NodeId, arguments: &[NodeId]) -> Result<ExpressionId> {
        let mut passed = Vec::new();
        let mut operands = Vec::new();
        for &argument in arguments {
            let place = match self.operand(argument)? {
                Operand::Pointer(place) => place,
                Operand::Place(place) if self.is_passed_in_place(&place) => place,
                operand => {
                    let value = self.loaded(operand, argument)?;
                    passed.push(Passed::Value(self.kernel[value].ty.clone()));
                    operands.push(value);
                    continue;
                }
            };
            operands.extend(&place.indices);
            passed.push(Passed::Place(place));
        }
        let function = self.specialize(function, &passed, call)?;
        for (operand, parameter) in operands.iter_mut().zip(self.kernel[function].parameters.clone()) {
            if let ValueType::Concrete(ty) = self.kernel[parameter].ty.clone() {
                *operand = self.kernel.wrapped(*operand, &ty)?;
            }
        }
        self.add(Operation::Call(function), operands, call)
    }

    /// Gives the helper's type parameters their types. Places come first, as a value's type may be only a default.
    fn settle(&mut self, function: NodeId, passed: &[Passed], call: NodeId) -> Result<Vec<Type>> {
        let tree = self.tree;
        let mut settled = Map::default();
        for for_places in [true, false] {
            for (parameter, passed) in tree.parameters(function).iter().zip(passed) {
                let ty =
                    match passed {
                        Passed::Place(place) if for_places => place.ty(),
                        Passed::Value(
                            ValueType::Abstract(ty) | ValueType::Concrete(ty) | ValueType::Pointer(_, ty),
                        ) if !for_places => ty,
                        _ => continue,
                    };
                unify(tree, tree.stated_type(*parameter), ty, &mut settled);
            }
        }
        let settle = |parameter: &NodeId| {
            let Some(ty) = settled.remove(parameter) else {
                reject!(tree, call, "no argument settles '{}' of '{}'", tree.word(*parameter), tree.word(function));
            };
            self.types.insert(*parameter, ty.clone());
            Ok(ty)
        };
        tree.type_parameters(function).iter().map(settle).collect()
    }

    pub fn specialize(&mut self, function: NodeId, passed: &[Passed], call: NodeId) -> Result<FunctionId> {
        let tree = self.tree;
        let name = tree.word(function);
        let declared = tree.parameters(function);
        if declared.len() != passed.len() {
            reject!(tree, call, "'{name}' takes {} arguments, not {}", declared.len(), passed.len());
        } else if self.frames.iter().any(|frame| frame.function == function) {
            reject!(tree, call, "'{name}' calls itself, which WGSL does not allow");
        }
        let shape = |passed: &Passed| match passed {
            Passed::Place(place) => Some((place.access.clone(), place.is_wrapped)),
            Passed::Value(_) => None,
        };
        let types = self.settle(function, passed, call)?;
        let key = Specialization { function, types, places: passed.iter().map(shape).collect() };
        if let Some(known) = self.specializations.get(&key) {
            return Ok(*known);
        }
        self.open_function(function)?;
        let mut parameters = Vec::new();
        for (&parameter, passed) in declared.iter().zip(passed) {
            self.bind_parameter(parameter, passed, &mut parameters, call)?;
        }
        let lowered = self.close_function(function, parameters, Block::new())?;
        self.specializations.insert(key, lowered);
        Ok(lowered)
    }

    /// Appends the variables that stand for the parameter: itself, or the indices of its place.
    fn bind_parameter(
        &mut self,
        parameter: NodeId,
        passed: &Passed,
        variables: &mut Vec<VariableId>,
        call: NodeId,
    ) -> Result {
        let stated = self.tree.stated_type(parameter);
        let wanted = texture_type(self.tree, stated);
        let given = match passed {
            Passed::Place(place) => self.as_texture(&Operand::Place(place.clone())),
            Passed::Value(_) => None,
        };
        match (passed, wanted, given) {
            (_, None, None) => {}
            (Passed::Place(place), Some(wanted), Some((_, given))) if wanted == given => {
                self.bindings.insert(parameter, Binding::Memory(Operand::Place(place.clone())));
                return Ok(());
            }
            _ => return self.reject_argument(parameter, call),
        }
        let ty = self.resolve(stated)?;
        let space = self.pointer_space(stated);
        let is_pointer = space.is_some();
        let takes_memory = !ty.is_sized() || matches!(space, Some("storage" | "uniform" | "immediate"));
        let mut place = match passed {
            Passed::Place(place) if are_alike(&ty, place.ty()) || are_alike(&ty, &self.stated_type(place)) => {
                place.clone()
            }
            Passed::Value(_) if !takes_memory => {
                let ty = self.value_type(stated)?;
                variables.push(self.declare(parameter, Storage::Value, ty, true));
                return Ok(());
            }
            _ => return self.reject_argument(parameter, call),
        };
        for index in &mut place.indices {
            let variable = self.kernel.temporary("index", Storage::Value, self.kernel[*index].ty.widened());
            variables.push(variable);
            *index = self.kernel.variable(variable, self.tree[parameter].span)?;
        }
        let operand = if is_pointer { Operand::Pointer(place) } else { Operand::Place(place) };
        self.bindings.insert(parameter, Binding::Memory(operand));
        Ok(())
    }

    fn reject_argument(&self, parameter: NodeId, call: NodeId) -> Result {
        let tree = self.tree;
        let callee = self.frames.last().map_or("", |frame| tree.word(frame.function));
        let wanted = tree.text(tree.stated_type(parameter));
        reject!(tree, call, "'{callee}' wants {wanted:.60} for '{}'", tree.word(parameter))
    }

    pub fn open_function(&mut self, function: NodeId) -> Result {
        let result = self.tree.result_type(function).map_or(Ok(ValueType::Nothing), |ty| self.value_type(ty))?;
        self.frames.push(Frame { function, result, names: Set::default() });
        Ok(())
    }

    /// Lowers the body of the open function, whose parameters are bound, after the statements of `body`.
    pub fn close_function(
        &mut self,
        function: NodeId,
        parameters: Vec<VariableId>,
        mut body: Block,
    ) -> Result<FunctionId> {
        let tree = self.tree;
        body.extend(self.nested(function, |lowering| lowering.block(tree.body(function)))?);
        let result = self.frames.pop().map_or(ValueType::Nothing, |frame| frame.result);
        self.add_function(Function {
            name: tree.word(function).into(),
            parameters,
            result,
            body,
            span: tree[function].word,
        })
    }

    pub fn add_function(&mut self, function: Function) -> Result<FunctionId> {
        ensure!(self.kernel.functions.len() < MAX_FUNCTIONS, Limit, "a kernel may use {MAX_FUNCTIONS} functions");
        Ok(self.kernel.functions.add(function))
    }
}
