//! Expressions, with the little type inference that lowering needs.

use super::{Binding, Lowering, Typed};
use crate::{
    Result, Scalar, Type,
    kernel::Action,
    wgsl::{Id, Kind, reject},
};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, id: Id) -> Result<Typed> {
        self.nested(id, Self::lower_expression)
    }

    fn lower_expression(&mut self, id: Id) -> Result<Typed> {
        let tree = self.tree;
        let (kind, word) = (tree[id].kind, tree.word(id));
        if let Some(place) = self.place(id)? {
            if tree[id].is_pointer {
                reject!(tree, id, "a pointer into a buffer cannot be passed on; pass the buffer and an index");
            }
            return Ok(Typed { text: self.access(&place, Action::Load, &[], id)?, ty: Some(place.ty) });
        }
        match kind {
            Kind::Call => return self.call(id),
            Kind::Name => return self.name(id),
            _ => {}
        }
        let (mut texts, mut types) = (Vec::new(), Vec::new());
        for child in &tree[id].children {
            let lowered = self.expression(*child)?;
            texts.push(lowered.text);
            types.push(lowered.ty);
        }
        let first = types.first().cloned().flatten();
        if kind == Kind::Index
            && let Some((_, length @ 1..)) = first.as_ref().and_then(Type::element)
            && matches!(types[1].as_ref().map(Type::widened), Some(Type::Scalar(Scalar::U32 | Scalar::I32)))
            && !tree.is_constant(tree.child(id, 1))
            && self.tunes()
        {
            texts[1] = format!("min(u32({}), {})", texts[1], length - 1);
        }
        let ty = match kind {
            Kind::Literal => Some(literal_type(word).into()),
            Kind::Index => first.and_then(|ty| ty.element()).map(|element| element.0),
            Kind::Member => first.and_then(|ty| member_type(&ty, word)),
            Kind::Binary => binary_type(word, first, types[1].take(), tree[tree.child(id, 0)].kind == Kind::Literal),
            Kind::Unary if !matches!(word, "&" | "*") => first.map(|ty| ty.widened()),
            _ => first,
        };
        Ok(Typed { text: self.predicated_logic(id, &texts).unwrap_or_else(|| self.splice_with(id, &texts)), ty })
    }

    fn name(&mut self, id: Id) -> Result<Typed> {
        let tree = self.tree;
        let text = match tree[id].declaration.map(|declaration| (declaration, tree[declaration].kind)) {
            Some((declaration, Kind::Struct | Kind::TypeParameter)) => {
                let ty = self.evaluator.declared(declaration)?;
                self.spell(&ty)
            }
            Some((_, Kind::Function)) => reject!(tree, id, "the function '{}' can only be called", tree.word(id)),
            Some((declaration, _)) if tree[declaration].global => return self.global(declaration),
            Some((declaration, _)) => {
                let ty = if let Some(Binding::Value(ty)) = self.bindings.get(&declaration) { ty.clone() } else { None };
                return Ok(Typed { text: tree.word(id).into(), ty });
            }
            None => match Scalar::named(tree.word(id)) {
                Some(scalar) => Type::Scalar(scalar).wgsl(),
                None => self.splice(id)?,
            },
        };
        Ok(Typed { text, ty: None })
    }
}

fn literal_type(text: &str) -> Scalar {
    let is_hex = text.starts_with("0x") || text.starts_with("0X");
    match text {
        "true" | "false" => Scalar::Bool,
        _ if text.ends_with('u') => Scalar::U32,
        _ if text.ends_with('h') => Scalar::F16,
        _ if text.contains(if is_hex { &['.', 'p', 'P'][..] } else { &['.', 'e', 'E', 'f'] }) => Scalar::F32,
        _ => Scalar::I32,
    }
}

fn member_type(ty: &Type, name: &str) -> Option<Type> {
    match (ty, ty.element()) {
        (Type::Struct(structure), _) => structure.members.iter().find(|m| m.name == name).map(|m| m.ty.clone()),
        (_, Some((Type::Scalar(scalar), _))) => Some(Type::of_width(scalar, name.len() as u32)),
        _ => None,
    }
}

/// The wider of the two. A literal takes its scalar from the other side.
pub(super) fn binary_type(
    operator: &str,
    left: Option<Type>,
    right: Option<Type>,
    left_is_literal: bool,
) -> Option<Type> {
    let (Some(left), Some(right)) = (left.as_ref().map(Type::widened), right.as_ref().map(Type::widened)) else {
        return left.or(right).map(|ty| ty.widened());
    };
    Some(match (&left, left.components(), &right, right.components()) {
        (Type::Matrix(scalar, _, rows), _, Type::Vector(..), _) => Type::Vector(*scalar, *rows),
        (Type::Vector(..), _, Type::Matrix(scalar, columns, _), _) => Type::Vector(*scalar, *columns),
        (Type::Matrix(scalar, _, rows), _, Type::Matrix(_, columns, _), _) => Type::Matrix(*scalar, *columns, *rows),
        (_, Some((ours, a)), _, Some((theirs, b))) => {
            let scalar = match operator {
                "==" | "!=" | "<" | ">" | "<=" | ">=" => Scalar::Bool,
                "<<" | ">>" => ours,
                _ if !ours.is_float() && (left_is_literal || theirs.is_float()) => theirs,
                _ => ours,
            };
            Type::of_width(scalar, a.max(b))
        }
        (_, Some(_), ..) => right,
        _ => left,
    })
}
