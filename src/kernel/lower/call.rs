//! Calls: of helpers, of constructors, and of the built-in functions that take memory.

use super::{Lowering, Typed, expression::binary_type, place::Place, statement::wrapped};
use crate::{
    Result, Scalar, Type,
    kernel::{Action, Hole, Role, types::shorthand},
    util::put,
    wgsl::{Id, Kind, reject},
};

const ATOMICS: &str = "Load Store Add Sub Max Min And Or Xor Exchange CompareExchangeWeak";

impl Lowering<'_> {
    pub(super) fn call(&mut self, id: Id) -> Result<Typed> {
        let tree = self.tree;
        let (callee, arguments) = (tree.child(id, 0), &tree[id].children[1..]);
        if let Some(function) = tree.refers_to(callee, Kind::Function) {
            return self.call_helper(id, function, arguments);
        }
        let name = tree.builtin_callee(callee).unwrap_or_default();
        let in_subgroup = name.starts_with("subgroup") || name.starts_with("quad");
        self.uses_subgroups |= in_subgroup;
        if in_subgroup || name.ends_with("Barrier") || name == "workgroupUniformLoad" {
            self.cooperates = true;
            self.has_guarded_barrier |= self.guards > 1;
        }
        if name == "copy" {
            return Ok(Typed { text: self.block_copy(id, arguments)?, ty: None });
        }
        if let Some(lowered) = self.call_on_memory(id, name, arguments)? {
            return Ok(lowered);
        }
        let mut texts = vec![self.expression(callee)?.text];
        let made = self.evaluator.resolve(callee).ok();
        let mut types = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            let value = self.expression(*argument)?;
            types.push(value.ty.clone());
            let part = match &made {
                Some(Type::Struct(structure)) => structure.members.get(position).map(|member| member.ty.clone()),
                Some(Type::Array(element, _)) => Some((**element).clone()),
                _ => None,
            };
            texts.push(wrapped(&part, value));
        }
        let text = self.splice_with(id, &texts);
        Ok(match made {
            Some(ty) => Typed { text: ty.wrap(&text), ty: Some(ty) },
            None if name == "bitcast" => {
                Typed { text, ty: tree.optional(callee, 0).and_then(|ty| self.evaluator.resolve(ty).ok()) }
            }
            None => Typed { text, ty: builtin_result(name, types) },
        })
    }

    /// Whether a helper reaches the memory itself, and not a copy of what that held at the call.
    fn is_passed_in_place(&mut self, place: &Place, argument: Id) -> bool {
        let (tree, parameter) = (self.tree, &self.parameters[place.parameter]);
        if !place.is_root() {
            return false;
        }
        // Nothing can change a uniform, so a helper cannot tell the two apart.
        if parameter.role == Role::Uniform {
            return place.ty.has_array() && !tree[argument].is_pointer;
        }
        let has_value = self.evaluator.resolve(tree.child(parameter.node, 2)).is_ok_and(|ty| ty.is_sized());
        tree[argument].is_pointer || !(tree[parameter.node].global && has_value)
    }

    fn call_helper(&mut self, id: Id, function: Id, arguments: &[Id]) -> Result<Typed> {
        let (tree, mut operands, mut values) = (self.tree, Vec::new(), Vec::new());
        for &argument in arguments {
            let mut name = argument;
            while matches!(tree[name].kind, Kind::Unary | Kind::Paren) && !matches!(tree.word(name), "-" | "!" | "~") {
                name = tree.child(name, 0);
            }
            let place = if tree[name].kind == Kind::Name { self.place(name)? } else { None };
            match place.filter(|place| self.is_passed_in_place(place, argument)) {
                Some(place) => {
                    operands.push((Some(place.parameter), Some(place.ty)));
                    values.push(None);
                }
                None => {
                    let value = self.expression(argument)?;
                    operands.push((None, value.ty.clone()));
                    values.push(Some(value));
                }
            }
        }
        let (lowered, ty) = self.specialize(function, id, &operands)?;
        let mut text = format!("{}(", Hole::Function(lowered).char());
        for ((value, parameter), argument) in values.into_iter().zip(tree.list(function, 2)).zip(arguments) {
            let declared =
                self.evaluator.resolve(tree.child(*parameter, 2)).ok().filter(|_| !tree[*argument].is_pointer);
            if let Some(value) = value {
                put!(text, "{}{}, ", self.mark(*argument), wrapped(&declared, value));
            }
        }
        Ok(Typed { text: format!("{})", text.trim_end_matches(", ")), ty })
    }

    fn call_on_memory(&mut self, id: Id, name: &str, arguments: &[Id]) -> Result<Option<Typed>> {
        let atomic = name.strip_prefix("atomic").and_then(|rest| ATOMICS.split(' ').find(|known| *known == rest));
        let (action, operand_count) = match (name, atomic) {
            ("combine", _) => (Action::Combine, 1),
            ("arrayLength", _) => (Action::Length, 0),
            ("shape", _) => (Action::Shape, 0),
            ("workgroupUniformLoad", _) => (Action::UniformLoad, 0),
            (_, Some(atomic @ "Load")) => (Action::Atomic(atomic), 0),
            (_, Some(atomic)) => (Action::Atomic(atomic), 1 + usize::from(atomic.starts_with("Compare"))),
            _ => return Ok(None),
        };
        if arguments.len() != operand_count + 1 {
            reject!(self.tree, id, "{name} takes {} arguments, not {}", operand_count + 1, arguments.len());
        }
        let measures = matches!(action, Action::Length | Action::Shape);
        let place = match self.place(arguments[0])? {
            Some(place) if !measures || matches!(place.ty, Type::Array(_, 0)) => place,
            None if !measures && action != Action::Combine => return Ok(None),
            _ => reject!(
                self.tree,
                id,
                "{name} needs a parameter that is {}",
                if measures { "a buffer" } else { "marked @reduce" }
            ),
        };
        let mut operands = Vec::new();
        for argument in &arguments[1..] {
            operands.push(place.ty.wrap(&self.expression(*argument)?.text));
        }
        let ty = match (action, &place.ty) {
            (Action::Length, _) => Some(Type::U32),
            (Action::Shape, _) => Some(Type::Vector(Scalar::U32, 3)),
            (_, Type::Atomic(scalar)) => (operand_count < 2).then_some(Type::Scalar(*scalar)),
            (_, ty) => Some(ty.clone()),
        };
        Ok(Some(Typed { text: self.access(&place, action, &operands, id)?, ty }))
    }
}

/// The result of a built-in function, or of a constructor that infers its type.
fn builtin_result(name: &str, mut arguments: Vec<Option<Type>>) -> Option<Type> {
    let count = arguments.len() as u32;
    arguments.truncate(if name == "select" { 2 } else { 4 });
    let first = arguments.first().cloned().flatten().map(|ty| ty.widened());
    let widest = arguments.into_iter().reduce(|left, right| binary_type("+", left, right, false)).flatten();
    let scalar = widest.as_ref().and_then(Type::host_scalar).map(Scalar::widened);
    Some(match (name, shorthand(name)) {
        (_, Some((0, rows, _))) => Type::Vector(scalar.unwrap_or(Scalar::I32), rows),
        (_, Some((columns, rows, _))) => Type::Matrix(Scalar::F32, columns, rows),
        ("array", _) => first?.array(count),
        ("dot" | "length" | "distance" | "determinant", _) => scalar?.into(),
        ("all" | "any", _) => Scalar::Bool.into(),
        ("modf" | "frexp" | "atomicCompareExchangeWeak", _) => return None,
        ("subgroupBallot" | "unpack4xU8", _) => Type::Vector(Scalar::U32, 4),
        ("unpack4xI8", _) => Type::Vector(Scalar::I32, 4),
        ("transpose", _) => match first? {
            Type::Matrix(scalar, columns, rows) => Type::Matrix(scalar, rows, columns),
            _ => return None,
        },
        _ if name.starts_with("unpack") => Type::Vector(Scalar::F32, if name.starts_with("unpack4") { 4 } else { 2 }),
        _ if name.starts_with("pack") => Type::U32,
        _ if name.starts_with("atomic") => first?.host_scalar()?.into(),
        _ => widest?.widened(),
    })
}
